"""Reads what oneDNN and MXNet print about a call when they are asked to be verbose."""

from __future__ import annotations

import re
from collections import defaultdict

from .readings import Primitive

# Each of oneDNN's three names has its own variable. MXNet warns of a fallback unless told not to.
VERBOSE = {
    "MKLDNN_VERBOSE": "1",
    "DNNL_VERBOSE": "1",
    "ONEDNN_VERBOSE": "1",
    "MXNET_STORAGE_FALLBACK_LOG_VERBOSE": "1",
}
# The kind, the implementation and, last, the milliseconds. Before 1.0 no engine is named.
_EXECUTION = re.compile(
    r"^(?:mkldnn|dnnl|onednn)_verbose,(?:v\d+,)?(?:primitive,)?exec,(?:cpu,)?"
    r"(\w+?)(?:_v\d)?,([^,\n]+),.*,(\d[\d.]*(?:e[+-]\d+)?)$",
    re.MULTILINE,
)
_FALLBACK = re.compile(
    r"Storage type fallback detected:\noperator = (\S+)\n(input storage .*\noutput storage .*)"
)


def primitives(log: str, seconds: float) -> tuple[Primitive, ...]:
    """What oneDNN ran during calls that took `seconds` in all, the longest first."""
    spent: dict[tuple[str, str], float] = defaultdict(float)
    for kind, implementation, milliseconds in _EXECUTION.findall(log):
        spent[kind, implementation] += float(milliseconds) / 1000
    longest = sorted(spent, key=spent.__getitem__, reverse=True)
    return tuple(Primitive(*names, min(1.0, spent[names] / seconds)) for names in longest)


def dense_fallbacks(log: str) -> set[str]:
    """The operators that got dense copies of sparse arrays.

    MXNet prints the same warning when it only converts from oneDNN's layout.
    """
    return {name for name, types in _FALLBACK.findall(log) if re.search("csr|row_sparse", types)}
