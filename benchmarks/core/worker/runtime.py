"""Loads MXNet into this process, in the state that every measurement assumes."""

from __future__ import annotations

import contextlib
import functools
import gc
import importlib
import os
from pathlib import Path
from typing import Any

from . import topology
from .settings import Settings


class Unsupported(NotImplementedError):
    """The build lacks what a case needs. asv takes a NotImplementedError in setup as a skip."""


@functools.cache
def settings() -> Settings:
    return Settings.from_environment(
        {name: value for name, value in os.environ.items() if name.startswith("MXBENCH_")}
    )


@functools.cache
def mxnet() -> Any:
    build = os.environ.get("MXBENCH_BUILD")
    if not build:
        return importlib.import_module("mxnet")
    gc.disable()
    module = importlib.import_module("mxnet")
    gc.freeze()  # or every collection would walk all of MXNet, and a fork copy those pages
    gc.enable()
    _check_origin(module, build)
    return module


@functools.cache
def enter_device() -> None:
    """Make the chosen device the default, for inputs and for operators that have none."""
    ctx = settings().ctx
    if ctx == "cpu":
        return
    mx, index = mxnet(), int(ctx[4:-1])
    count = mx.context.num_gpus()
    if index >= count:
        raise RuntimeError(f"can't run on {ctx}: this build sees {count} GPUs")
    mx.gpu(index).__enter__()


def preload_for_forkserver() -> None:
    """Import MXNet once for all of asv's forks. No operator may run yet: a fork could deadlock."""
    if os.environ.get("MXBENCH_PRELOAD"):
        mxnet()
    elif os.environ.get("MXBENCH_BUILD"):
        enter_device()  # or an ordinary asv benchmark would time the CPU in the GPU's series


def version() -> str:
    """The wheel's version where there is one: `mxnet.__version__` says 2.0.0 for 2.0.0a0."""
    return os.environ.get("MXBENCH_BUILD_VERSION") or str(mxnet().__version__)


def features() -> list[str] | None:
    """The compile-time features that are on, or None before 1.5, which does not tell."""
    mxnet()
    try:
        listing = importlib.import_module("mxnet.runtime")
    except ImportError:
        return None
    return sorted(feature.name for feature in listing.feature_list() if feature.enabled)


def resolve(path: str) -> Any:
    """The function at a path such as "nd.contrib.index_copy", or "numpy.sum" for host NumPy."""
    api, *names = path.split(".")
    found = importlib.import_module("numpy") if api == "numpy" else getattr(mxnet(), api, None)
    for name in names:
        found = getattr(found, name, None)
    if found is None:
        raise Unsupported(f"this build has no {path}")
    return found


def use_api(api: str) -> None:
    """Set the process-wide NumPy mode. It changes how `mx.nd` behaves; 2.0 starts with it on."""
    npx = getattr(mxnet(), "npx", None)
    if npx is None:
        return
    if api == "nd":
        npx.reset_np()
    else:
        npx.set_np()


def empty_pool() -> None:
    """Free the buffers that MXNet keeps for later arrays. On the CPU, only 2.x keeps any."""
    mxnet().nd.waitall()
    getattr(mxnet().context.current_context(), "empty_cache", lambda: None)()


def pin(cores: list[int] | None = None) -> None:
    """Keep every thread on these cores, or on the last ones allowed. A GPU's threads stay free."""
    if not cores and settings().ctx != "cpu":
        return
    cores = (
        cores
        or topology.real_cores_first(sorted(os.sched_getaffinity(0))[::-1])[: settings().threads]
    )
    for thread in os.listdir("/proc/self/task"):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), cores)


def _check_origin(module: Any, expected: str) -> None:
    for loaded in (module.__file__, module.base._LIB._name):
        if not Path(os.path.abspath(loaded)).is_relative_to(expected):
            raise ImportError(f"asked for the MXNet in {expected}, but {loaded} was loaded")
