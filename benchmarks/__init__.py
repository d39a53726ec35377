"""MXNet's operator benchmarks: one module for each group of categories, on top of `core`."""

from .core.worker import runtime

runtime.preload_for_forkserver()
