"""Operators that round each element."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor
from .core.shapes import FEATURE_MAP, MATRIX
from .core.tensor import Shape


def no_ties(rng: Any, shape: Shape) -> Any:
    """Odd eighths: exact even in float16, and never halfway, where rounding rules differ."""
    return (2 * rng.integers(-400, 400, shape) + 1) / 8


FRACTIONS = MATRIX.but(fill=no_ties)
CASES = [
    Case(FRACTIONS),
    Case(FEATURE_MAP.but(fill=no_ties)).only_in("nd"),
    Case(FRACTIONS.but(dtype="float64")),
    Case(Tensor(256, 512, dtype="float16", fill=no_ties)).only_in("nd"),
]


class Rounding(Category):
    """Rounding to whole numbers, or to decimal places."""

    round = Operator(
        nd="round",
        np="around",
        aliases=["np.round", "np.round_"],
        cases=[*CASES, *(Case(FRACTIONS, decimals=places).only_in("np") for places in (1, -1))],
    )
    rint = Operator(nd="rint", np="rint", cases=CASES)
    fix = Operator(nd="fix", np="fix", cases=CASES)
    floor = Operator(nd="floor", np="floor", cases=CASES)
    ceil = Operator(nd="ceil", np="ceil", cases=CASES)
    trunc = Operator(nd="trunc", np="trunc", cases=CASES)
