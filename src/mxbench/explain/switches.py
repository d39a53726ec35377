"""The switches that are tried, and which of them could matter to a case."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from ..builds import differences
from ..engine.target import Target
from ..suite.core.declare.workload import Workload
from .readings import Pair, Readings, Switch


def _both_names(pattern: str, value: str) -> dict[str, str]:
    return {pattern.format(name): value for name in ("MKLDNN", "ONEDNN")}


ONEDNN = Switch(
    "onednn",
    "oneDNN off",
    _both_names("MXNET_{}_ENABLED", "0"),
    "It holds for the whole process, so convolutions lose oneDNN too.",
)
ONEDNN_RNN = Switch(
    "onednn_rnn",
    "oneDNN off for RNN alone",
    _both_names("MXNET_USE_{}_RNN", "0"),
    "It holds for every RNN layer of the process.",
)
ONEDNN_DENSE_LAYOUT = Switch(
    "onednn_weight_layout",
    "plain weights in oneDNN's FullyConnected",
    _both_names("MXNET_{}_FORCE_FC_AB_FORMAT", "1"),
    "It holds for every FullyConnected layer of the process.",
)
OF_ONEDNN = (ONEDNN, ONEDNN_RNN, ONEDNN_DENSE_LAYOUT)
SAFE_ACCUMULATION = Switch(
    "safe_accumulation",
    "safe accumulation off",
    {"MXNET_SAFE_ACCUMULATION": "0"},
    "Sums are then kept in the input's own type, which loses precision in float16.",
)
BLAS_KERNELS = Switch(
    "blas_kernels",
    "OpenBLAS held to its AVX2 kernels",
    {"OPENBLAS_CORETYPE": "Haswell"},
    "It needs a CPU with AVX2, and gives up AVX-512.",
)
MEMORY_POOL = Switch(
    "memory_pool",
    "the memory pool off",
    {"MXNET_CPU_MEM_POOL_TYPE": "Unpooled"},
    "Large outputs are then mapped anew on every call.",
)
BULKING = Switch(
    "bulking",
    "bulk execution off",
    {"MXNET_EXEC_BULK_EXEC_INFERENCE": "0", "MXNET_EXEC_BULK_EXEC_TRAIN": "0"},
    "Each operator of a graph then goes through the engine by itself.",
)
ENGINE = Switch(
    "engine",
    "the engine's threads off",
    {"MXNET_ENGINE_TYPE": "NaiveEngine"},
    "Operators then run one at a time, and never while Python does.",
)

# Kernels, by the names that the profiler gives them.
_ACCUMULATING = re.compile("norm|softm|sum|mean|loss", re.IGNORECASE)
USING_BLAS = re.compile("dot|matmul|linalg|einsum|fully_?connected|conv|rnn|svd|solve|inv", re.I)
# The engine costs tens of microseconds for each kernel, which a longer step would dwarf.
_MOST_ENGINE_SECONDS_PER_CALL = 0.0002


@dataclass(frozen=True)
class Circumstances:
    """What decides, beside the readings, whether a switch could matter."""

    # True also where a build does not tell.
    has_onednn: Pair[bool]
    has_memory_pool: Pair[bool]
    is_model: bool
    has_avx2: bool
    # The variables that the user has set for both builds.
    variables: Mapping[str, str]


def circumstances(targets: Pair[Target], workload: Workload) -> Circumstances:
    builds = [target.build for target in targets]
    return Circumstances(
        has_onednn=Pair(*(differences.has_onednn(b.description) is not False for b in builds)),
        has_memory_pool=Pair(*(Version(build.version).major >= 2 for build in builds)),
        is_model=workload.has_operator_profile,
        has_avx2="avx2" in Path("/proc/cpuinfo").read_text().split(),
        variables=dict(targets.new.settings.variables),
    )


def worth_trying(readings: Readings, given: Circumstances) -> dict[Switch, Pair[bool]]:
    """Each switch that could matter, the widest first, and the builds that it acts on."""
    primitives = {item.kind for side in readings.inspections for item in side.primitives}
    is_short = readings.step_of(readings.seconds) < _MOST_ENGINE_SECONDS_PER_CALL
    both = Pair(True, True)
    candidates = [
        (ENGINE, both, is_short or given.is_model),
        # Even where oneDNN runs nothing, a build that has it dispatches in another way.
        (ONEDNN, given.has_onednn, True),
        (MEMORY_POOL, given.has_memory_pool, len(set(given.has_memory_pool)) > 1),
        (BULKING, both, given.is_model),
        (BLAS_KERNELS, both, given.has_avx2 and USING_BLAS.search(readings.kernels)),
        (SAFE_ACCUMULATION, both, _ACCUMULATING.search(readings.kernels)),
        (ONEDNN_RNN, given.has_onednn, "rnn" in primitives),
        (ONEDNN_DENSE_LAYOUT, given.has_onednn, "inner_product" in primitives),
    ]
    return {
        switch: sides
        for switch, sides, could_matter in candidates
        if could_matter and any(sides) and not switch.variables.items() & given.variables.items()
    }
