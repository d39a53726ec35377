"""Checks the settings that a user asks for, and spells each in one way."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace

from ..errors import UsageError
from ..suite.core.settings import FLOAT_TYPES, Settings


def make_settings(
    threads: int = 1, dtype: str = "float32", ctx: str = "cpu", cuda: str = ""
) -> Settings:
    cores = len(os.sched_getaffinity(0))
    if not 1 <= threads <= cores:
        raise UsageError(f"Can't use {threads} threads: this process may run on {cores} cores")
    if dtype.lower() not in FLOAT_TYPES:
        raise UsageError(f"The dtype {dtype!r} is none of {', '.join(FLOAT_TYPES)}")
    device = re.fullmatch(r"cpu(?:\(0\))?|gpu(?:\((\d+)\)|:?(\d+))?", ctx.strip().lower())
    if not device:
        raise UsageError(f"The ctx {ctx!r} is neither cpu nor gpu(N)")
    ctx = "cpu" if device[0].startswith("cpu") else f"gpu({int(device[1] or device[2] or 0)})"
    flavour = cuda.lower().removeprefix("mxnet-").removeprefix("cu").replace(".", "")
    if cuda and not re.fullmatch(r"\d{2,3}(mkl)?", flavour):
        raise UsageError(f"--cuda {cuda} names no CUDA version; 112 stands for mxnet-cu112")
    return Settings(threads, dtype.lower(), ctx, flavour)


def settings_on(scheduler: str | None, threads: int, dtype: str, ctx: str, cuda: str) -> Settings:
    """On a cluster, it is the workers that need the cores."""
    here = threads if scheduler is None else min(threads, 1)
    return replace(make_settings(here, dtype, ctx, cuda), threads=threads)


def settings_from_environment(variables: Mapping[str, str]) -> Settings:
    try:
        return make_settings(**vars(Settings.from_environment(variables)))
    except ValueError:
        raise UsageError("MXBENCH_THREADS must be a whole number") from None
