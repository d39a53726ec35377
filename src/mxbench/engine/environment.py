"""The environment variables of a process that measures a build.

Those that change speed reach it only through its `Settings`, and so never without a trace.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from pathlib import Path

from ..builds.build import Build
from ..builds.privacy import inherited_variables
from ..suite.core.worker.settings import Settings
from ..util.console import notice

# Any other variable may hold a secret, so a worker gets it only if it is asked for by name.
_KNOWN = Path(__file__).with_name("known_settings.txt").read_text(encoding="utf-8")
_SETTINGS = frozenset(re.sub("#.*", "", _KNOWN).split())
_MAY_BE_A_SETTING = re.compile(r"(MXNET|NNVM|DNNL|ONEDNN|OMP|MKL)_\w+(?<!_HOME)(?<!_PATH)")
_CHOOSES_A_GPU = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_MODULE_LOADING")
CPU_VARIABLE = "OPENBLAS_CORETYPE"
_AMD_ZEN_3_AND_4 = "25"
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
    return re.sub("^DNNL|MKLDNN", "ONEDNN", name) in _SETTINGS


def variables_for_this_cpu(cpuinfo: str) -> dict[str, str]:
    """OpenBLAS as old as NumPy 1.23's multiplies wrongly with its kernels for AVX-512 BF16.

    It takes those on Intel's CPUs that have it, and AMD's after Zen 4 are unknown to it.
    """
    is_known = re.search(rf"cpu family\s*: {_AMD_ZEN_3_AND_4}\b", cpuinfo)
    return {CPU_VARIABLE: "Haswell"} if "avx512_bf16" in cpuinfo and not is_known else {}


def variables_in_force(
    inherited: Mapping[str, str], asked: Mapping[str, str], threads: int, ctx: str = "cpu"
) -> tuple[tuple[str, str], ...]:
    """The settings that this CPU needs, the inherited ones, and all that were asked for by name."""
    found = _needed_here() | {
        name: value
        for name, value in inherited.items()
        if value and (changes_speed(name) or name in _OVERRIDDEN)
        if ctx != "cpu" or name not in _CHOOSES_A_GPU
    }
    passed = inherited_variables().keys() | found.keys() | asked.keys()
    for name in sorted(filter(_MAY_BE_A_SETTING.fullmatch, inherited.keys() - passed)):
        _tell_once(f"{name} is no known setting, so MXNet does not get it. Give it with --env.")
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
    variables |= _needed_here() | dict.fromkeys(_THREAD_COUNTS, str(settings.threads))
    # LLVM's and Intel's OpenMP would move MXNet's threads back to all cores, off the pinned ones.
    variables["KMP_AFFINITY"] = "disabled"
    for name, value in settings.variables:
        variables |= {re.sub(*rule, name): value for rule in _OTHER_NAMES}
    return variables | settings.to_environment()


@functools.cache
def _needed_here() -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo")
    return variables_for_this_cpu(cpuinfo.read_text() if cpuinfo.exists() else "")


@functools.cache
def _tell_once(text: str) -> None:
    notice(text)
