"""Whether two results agree: MXNet's and NumPy's, or two builds'."""

from __future__ import annotations

from typing import Any

# As a share of each value, or of a typical one near zero. Sums in another order differ this much.
_TOLERANCE = {"float16": 2e-2, "float32": 1e-3, "float64": 1e-6}


def value_difference(
    actual: Any, expected: Any, tolerance: float | None, ctx: str = "cpu"
) -> str | None:
    """How two NumPy arrays of one shape differ beyond the tolerance, or None."""
    import numpy

    if tolerance is None:
        tolerance = max(_TOLERANCE.get(array.dtype.name, 0) for array in (actual, expected))
    if ctx != "cpu" and tolerance and actual.dtype.name == "float32":
        # GPUs multiply float32 as TF32, which has the precision of float16.
        tolerance = max(tolerance, _TOLERANCE["float16"])
    if not tolerance:
        wrong = actual != expected
    else:
        with numpy.errstate(invalid="ignore"):  # a signalling NaN
            actual, expected = actual.astype("float64"), expected.astype("float64")
        finite = numpy.abs(expected[numpy.isfinite(expected)])
        # A few huge values, as near a pole, must not excuse errors in all the others.
        floor = tolerance * numpy.median(finite[finite > 0][:4096]) if finite.any() else tolerance
        wrong = ~numpy.isclose(actual, expected, rtol=tolerance, atol=floor, equal_nan=True)
    count = int(numpy.count_nonzero(wrong))
    if not count:
        return None
    first = int(numpy.argmax(wrong))
    return (
        f"{count} of {actual.size} values differ, "
        f"such as {actual.flat[first]:.6g} for {expected.flat[first]:.6g}"
    )
