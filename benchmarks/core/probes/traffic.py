"""The size of the arrays that one call of an operator reads and writes."""

from __future__ import annotations

import math
from typing import Any

from ..declare.workload import TimedCall
from ..operators.call import Call


def array_sizes(call: TimedCall) -> dict[str, Any]:
    """Ask before the warm-up, which drops the outputs. An array that is both counts twice."""
    import numpy

    if not isinstance(call, Call):
        return {}
    inputs = {id(array) for array in call.arrays}
    # A call that returns nothing gives all its inputs as outputs, and changes only the first.
    outputs = call.outputs[:1] if call.outputs is call.arrays else call.outputs
    arrays = [output for output in outputs if hasattr(output, "shape")]
    new = [a for a in arrays if id(a) not in inputs and not isinstance(a, numpy.ndarray)]
    return {
        "array_bytes": sum(map(_byte_count, [*call.arrays, *arrays])),
        "makes_arrays": bool(new) and call.workload.pass_ == "forward" and not call.on_host,
    }


def _byte_count(array: Any) -> int:
    import numpy

    if getattr(array, "stype", "default") != "default":
        parts = ("data", "indices", "indptr") if array.stype == "csr" else ("data", "indices")
        return sum(_byte_count(getattr(array, part)) for part in parts)
    return int(math.prod(array.shape) * numpy.dtype(array.dtype).itemsize)
