"""The lines of a script that make a case's input arrays."""

from __future__ import annotations

from ...suite.core.tensor import Tensor
from .python_source import Definitions, literal


def array_lines(
    name: str, tensor: Tensor, module: str, default_dtype: str, definitions: Definitions
) -> list[str]:
    """Values of the same kind as the suite's, from the script's `rng`. `module` makes the array."""
    dtype = literal(tensor.dtype or ("float32" if tensor.integer else default_dtype))
    values, lines = _values(tensor, definitions), []
    if tensor.density < 1:
        rows = tensor.shape[:1] + (1,) * (len(tensor.shape) - 1)
        units = rows if tensor.storage == "row_sparse" else tensor.shape
        lines = [f"{name} = {values} * (rng.random({literal(units)}) < {literal(tensor.density)})"]
        values = name
    module = "numpy" if tensor.storage == "host" else module
    sparse = f".tostype({literal(tensor.storage)})" if tensor.storage and module == "mx.nd" else ""
    return [*lines, f"{name} = {module}.array({values}, dtype={dtype}){sparse}"]


def _values(tensor: Tensor, definitions: Definitions) -> str:
    shape = literal(tuple(tensor.shape))
    if tensor.fill:
        return f"numpy.asarray({definitions.name_of(tensor.fill)}(rng, {shape}))"
    if tensor.is_float and not tensor.integer:
        draw, (low, high) = "uniform", tensor.range or (-1, 1)
    else:
        draw, (low, high) = "integers", tensor.range or (0, 2 if tensor.dtype == "bool" else 100)
    return f"rng.{draw}({literal(low)}, {literal(high)}, {shape})"
