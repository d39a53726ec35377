"""The operators of `mx.nd.contrib` that belong to no other category."""

from __future__ import annotations

from .core import Case, Category, Operator
from .core.shapes import MATRIX


class Contrib(Category):
    """Gradient kernels that can be called by themselves."""

    backward_gradientmultiplier = Operator(
        nd="contrib.backward_gradientmultiplier",
        expect=lambda gradient, scalar: gradient * scalar,
        cases=[Case(MATRIX, scalar=-2)],
    )
