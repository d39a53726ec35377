"""Checks the settings that a user asks for, and spells each in one way."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from ..errors import UsageError
from ..suite.core.worker.settings import FLOAT_TYPES, Settings
from .environment import variables_in_force

# Each `NAME=VALUE`, or the names with their values.
Variables = Sequence[str] | Mapping[str, str] | None

_MOST_VALUE_CHARACTERS = 1000
# mxbench sets these itself, to choose the build.
_RESERVED = re.compile(r"MXBENCH_\w*|(ASV_)?PYTHONPATH|PYTHONHOME")


def make_settings(
    threads: int = 1,
    dtype: str = "float32",
    ctx: str = "cpu",
    cuda: str = "",
    env: Variables = None,
    *,
    on_cluster: bool = False,
) -> Settings:
    """Variables of this process that change speed are added to those of `env`."""
    cores = len(os.sched_getaffinity(0))
    # On a cluster, it is the workers that need the cores.
    if threads < 1 or (threads > cores and not on_cluster):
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
    variables = variables_in_force(os.environ, named_variables(env), threads, ctx)
    return Settings(threads, dtype.lower(), ctx, flavour, variables)


def named_variables(env: Variables) -> dict[str, str]:
    if isinstance(env, Mapping):
        env = [f"{name}={value}" for name, value in env.items()]
    found: dict[str, str] = {}
    for text in [env] if isinstance(env, str) else env or ():
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (equals and name.isascii() and name.isidentifier() and value.isprintable()):
            raise UsageError(f"{text[:80]!r} is not NAME=VALUE, such as MXNET_ONEDNN_ENABLED=0")
        if len(value) > _MOST_VALUE_CHARACTERS:
            raise UsageError(f"{name} is over the limit of {_MOST_VALUE_CHARACTERS} characters")
        if _RESERVED.fullmatch(name):
            raise UsageError(f"{name} can't be set for a target: mxbench sets it itself")
        if found.setdefault(name, value) != value:
            raise UsageError(f"{name} is given twice, as {found[name]!r} and as {value!r}")
    return found


def settings_from_environment(variables: Mapping[str, str], env: Variables = None) -> Settings:
    """For asv's commands, which have no options: the `MXBENCH_` variables stand for those."""
    try:
        asked = Settings.from_environment(variables)
    except ValueError:
        raise UsageError("MXBENCH_THREADS must be a whole number") from None
    return make_settings(asked.threads, asked.dtype, asked.ctx, asked.cuda, env)
