"""The environment variables of a process that measures a build.

Those that change speed reach it only through its `Settings`, and so never without a trace.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping

from ..builds.build import Build
from ..suite.core.worker.settings import Settings
from ..util.console import notice

_CHANGES_SPEED = re.compile(
    r"(MXNET|DMLC|DNNL|ONEDNN|MKLDNN|OMP|GOMP|KMP|OPENBLAS|GOTO|MKL|BLIS|CUDNN|CUBLAS)_\w+"
    r"|(TC|MI)?MALLOC_\w+|NPY_(DIS|EN)ABLE_CPU_FEATURES|NUMPY_MADVISE_HUGEPAGE"
    r"|LD_PRELOAD|GLIBC_TUNABLES|PYTHONMALLOC|CUDA_LAUNCH_BLOCKING|NVIDIA_TF32_OVERRIDE"
)
# These say where something is installed, or which version.
_DESCRIBES_A_PLACE = re.compile(r"\w+_(HOME|ROOT|DIR|PATH|REPO|VERSION)")
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Why each of these never reaches a measuring process.
_OVERRIDDEN = {
    "MXNET_LIBRARY_PATH": "each build loads its own library",
    "PYTHONHASHSEED": "processes with one seed would share a bias",
}
# Builds know oneDNN's variables under one name or the other, according to their age.
_OTHER_NAMES = (
    (r"^(MXNET_\w*)MKLDNN", r"\1ONEDNN"),
    (r"^(MXNET_\w*)ONEDNN", r"\1MKLDNN"),
    (r"^(ONEDNN|MKLDNN)_", "DNNL_"),
)


def changes_speed(name: str) -> bool:
    return bool(_CHANGES_SPEED.fullmatch(name) and not _DESCRIBES_A_PLACE.fullmatch(name))


def variables_in_force(
    inherited: Mapping[str, str], asked: Mapping[str, str], threads: int
) -> tuple[tuple[str, str], ...]:
    """The inherited variables that change speed, and all that were asked for by name."""
    found = {n: v for n, v in inherited.items() if v and (changes_speed(n) or n in _OVERRIDDEN)}
    found |= asked
    for name in sorted(found.keys() & _OVERRIDDEN):
        _tell_once(f"{name}={found.pop(name)} is overridden: {_OVERRIDDEN[name]}.")
    for name in sorted(found.keys() & _THREAD_COUNTS):
        # One library may be given fewer threads than there are cores, but never more.
        if name in asked and asked[name] in map(str, range(1, threads)):
            continue
        if (value := found.pop(name)) != str(threads):
            how = "Choose the threads with --threads or MXBENCH_THREADS"
            _tell_once(f"{name}={value} is overridden with {threads}. {how}.")
    return tuple(sorted(found.items()))


def process_environment(build: Build, settings: Settings) -> dict[str, str]:
    variables = {
        name: value
        for name, value in build.environment().items()
        if not changes_speed(name) and name not in _OVERRIDDEN
    }
    variables |= dict.fromkeys(_THREAD_COUNTS, str(settings.threads))
    if settings.threads > 1:
        # MXNet would time its operators at import, and by that luck keep some on one thread.
        variables["MXNET_USE_OPERATOR_TUNING"] = "0"
    for name, value in settings.variables:
        variables |= {re.sub(*rule, name): value for rule in _OTHER_NAMES}
    return variables | settings.to_environment()


@functools.cache
def _tell_once(text: str) -> None:
    notice(text)
