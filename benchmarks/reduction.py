"""Operators that combine the elements along some axes."""

from __future__ import annotations

import math
from typing import Any

from .core import Case, Category, Operator, Tensor, Via
from .core.shapes import CUBE, FEATURE_MAP, MATRIX, TALL, VECTOR, WIDE
from .core.tensor import Shape


def some_nan(rng: Any, shape: Shape) -> Any:
    """Values near 1, of which one in a hundred is NaN."""
    values = rng.uniform(0.99, 1.01, shape)
    values[rng.random(shape) < 0.01] = math.nan
    return values


HALF_MATRIX = Tensor(256, 512)
HALF_FEATURE_MAP = Tensor(2, 64, 28, 28)
# A long product stays in range only if its factors are near 1.
FACTORS = HALF_MATRIX.but(range=(0.99, 1.01))
WITH_NAN = HALF_MATRIX.but(fill=some_nan)
# Quantiles sort their input.
SAMPLES = Tensor(128, 128)


def _each_axis(data: Tensor, **kwargs: Any) -> list[Case]:
    """The last axis of a matrix, then the first axis and both, which are timed forward only."""
    return [
        Case(data, axis=1, **kwargs),
        Case(data, axis=0, **kwargs).forward_only(),
        Case(data, **kwargs).forward_only(),
    ]


def _nd_forward(*cases: Case) -> list[Case]:
    return [case.only_in("nd").forward_only() for case in cases]


LAYOUTS = [
    Case(MATRIX, axis=1),
    Case(MATRIX, axis=0),
    Case(MATRIX),
    # Each channel's statistic, as in batch normalisation.
    Case(FEATURE_MAP, axis=(0, 2, 3)),
    Case(FEATURE_MAP, axis=1),
    # Global pooling.
    Case(FEATURE_MAP, axis=(2, 3), keepdims=True),
    Case(TALL, axis=1).forward_only(),
    Case(TALL, axis=0).forward_only(),
    Case(WIDE, axis=1).forward_only(),
    Case(WIDE, axis=0).forward_only(),
    *_nd_forward(
        Case(FEATURE_MAP, axis=0),
        Case(FEATURE_MAP, axis=3),
        Case(FEATURE_MAP),
        Case(MATRIX.but(dtype="float64"), axis=1),
    ),
]
FLOAT16 = Case(Tensor(64, 512, dtype="float16", range=(0, 1)), axis=1).forward_only()
INT32 = Case(MATRIX.but(dtype="int32"), axis=1)


def _norm(data: Any, ord: int = 2, axis: Any = None, keepdims: bool = False) -> Any:
    return (abs(data.astype("float64")) ** ord).sum(axis, keepdims=keepdims) ** (1 / ord)


def _moments(data: Any, axes: tuple[int, ...], keepdims: bool = False) -> Any:
    return data.mean(axes, keepdims=keepdims), data.var(axes, keepdims=keepdims)


def _all_finite(data: Any) -> Any:
    return (abs(data) < math.inf).all()


class Reduction(Category):
    """Sums, extremes, norms, statistics and running totals."""

    sum = Operator(
        nd="sum",
        np="sum",
        aliases=["nd.sum_axis"],
        backward=True,
        cases=[
            *LAYOUTS,
            Case(CUBE, axis=1),
            Case(CUBE, axis=(0, 2)).forward_only(),
            FLOAT16,
            INT32,
            Case(MATRIX.but(dtype="bool"), axis=1).only_in("np"),
            Case(MATRIX, axis=1, dtype="float64").only_in("np").forward_only(),
        ],
    )
    mean = Operator(nd="mean", np="mean", backward=True, cases=[*LAYOUTS, FLOAT16])
    max = Operator(
        nd="max",
        np="max",
        aliases=["nd.max_axis", "np.amax"],
        backward=True,
        cases=[*LAYOUTS, FLOAT16.only_in("nd"), INT32],
    )
    min = Operator(
        nd="min",
        np="min",
        aliases=["nd.min_axis", "np.amin"],
        backward=True,
        cases=[*_each_axis(MATRIX), *_nd_forward(Case(FEATURE_MAP, axis=(0, 2, 3)))],
    )
    prod = Operator(
        nd="prod", np="prod", aliases=["np.product"], backward=True, cases=_each_axis(FACTORS)
    )
    nansum = Operator(nd="nansum", numpy="nansum", backward=True, cases=_each_axis(WITH_NAN))
    nanprod = Operator(nd="nanprod", numpy="nanprod", backward=True, cases=_each_axis(WITH_NAN))

    # Over several axes this is the norm of all their elements, where NumPy's is a matrix norm.
    norm = Operator(
        nd="norm",
        npx="norm",
        expect=_norm,
        backward=True,
        cases=[
            *LAYOUTS[:3],
            *(case.only_in("nd") for case in LAYOUTS[3:]),
            Case(MATRIX, ord=1, axis=1).only_in("nd"),
            *_nd_forward(Case(MATRIX, ord=1, axis=0), Case(MATRIX, ord=1), FLOAT16),
        ],
    )
    linalg_norm = Operator(
        np="linalg.norm",
        backward=True,
        cases=[
            *_each_axis(HALF_MATRIX),
            Case(Tensor(32, 64, 64), ord="fro", axis=(1, 2)),
            Case(HALF_MATRIX, ord=1, axis=1).only_on(">=1.7", "ord=1").forward_only(),
            Case(Tensor(64, 64), ord="nuc", axis=(0, 1))
            .only_on(">=1.7", "the nuclear norm")
            .forward_only(),
        ],
    )
    vector_norm = Operator(
        np="linalg.vector_norm",
        numpy="linalg.norm",
        backward=True,
        cases=[Case(HALF_MATRIX, axis=1)],
    )
    matrix_norm = Operator(
        np="linalg.matrix_norm",
        numpy=Via("linalg.norm", lambda data: Case(data, axis=(-2, -1))),
        backward=True,
        cases=[Case(Tensor(32, 64, 64))],
    )

    moments = Operator(
        nd="moments",
        expect=_moments,
        backward=True,
        cases=[
            Case(HALF_MATRIX, axes=(1,)),
            Case(HALF_MATRIX, axes=(0,)).forward_only(),
            Case(HALF_FEATURE_MAP, axes=(0, 2, 3), keepdims=True),
        ],
    )
    # MXNet defines the gradients of var and std as zero.
    var = Operator(
        np="var", cases=[*_each_axis(HALF_MATRIX), Case(HALF_FEATURE_MAP, axis=(0, 2, 3))]
    )
    std = Operator(np="std", cases=_each_axis(HALF_MATRIX))
    average = Operator(
        np="average",
        backward=True,
        cases=[
            Case(HALF_MATRIX, axis=1, weights=Tensor(512, range=(0.5, 2))),
            Case(HALF_MATRIX, axis=0, weights=HALF_MATRIX.but(range=(0.5, 2))),
            Case(HALF_MATRIX, axis=1).forward_only(),
        ],
    )
    median = Operator(np="median", cases=_each_axis(SAMPLES))
    quantile = Operator(
        np="quantile",
        cases=[
            Case(SAMPLES, Tensor(4, range=(0, 1)), axis=1),
            Case(SAMPLES, Tensor(4, range=(0, 1)), interpolation="lower"),
        ],
    )
    percentile = Operator(np="percentile", cases=[Case(SAMPLES, Tensor(4, range=(0, 100)), axis=0)])

    cumsum = Operator(
        nd="cumsum",
        np="cumsum",
        backward=True,
        cases=[
            Case(MATRIX, axis=1),
            Case(MATRIX, axis=0),
            Case(CUBE, axis=1).forward_only(),
            Case(VECTOR.but(range=(0, 1))).forward_only(),
            INT32.only_in("np"),
        ],
    )
    diff = Operator(
        np="diff",
        backward=True,
        cases=[Case(HALF_MATRIX), Case(HALF_MATRIX, n=2, axis=0)],
    )
    ediff1d = Operator(
        np="ediff1d",
        backward=True,
        cases=[Case(VECTOR), Case(VECTOR, to_begin=0.0, to_end=1.0).forward_only()],
    )

    # No element settles the answer early, so all must be read.
    all = Operator(np="all", cases=_each_axis(MATRIX.but(dtype="bool", range=(1, 2))))
    any = Operator(
        np="any", aliases=["np.sometrue"], cases=_each_axis(MATRIX.but(dtype="bool", range=(0, 1)))
    )
    all_finite = Operator(
        nd="all_finite",
        expect=_all_finite,
        cases=[Case(MATRIX), Case(HALF_MATRIX.but(dtype="float16"))],
    )
    allclose = Operator(
        nd="contrib.allclose", numpy="allclose", cases=[Case(FACTORS, FACTORS, rtol=0.1)]
    )
    constraint_check = Operator(
        npx="constraint_check",
        expect=lambda condition, message: condition.all(),
        cases=[Case(MATRIX.but(dtype="bool", range=(1, 2)), "violated")],
    )
