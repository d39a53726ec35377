"""Tensors of just over 2^31 elements, which need 64-bit indices.

Elements are one byte each, so a tensor takes 2 GiB. Only small outputs are checked against NumPy:
the check of a large one would hold six such tensors at once.
"""

from __future__ import annotations

from .core import Case, Category, Operator, Same, Tensor

ROWS, COLUMNS = (1 << 25) + 2, 64
# Small values, so that sums fit the type.
LARGE = Tensor(ROWS, COLUMNS, dtype="int8", range=(-1, 2))
HALF = LARGE.but(shape=(ROWS // 2, COLUMNS))
ROW = LARGE.but(shape=(1, COLUMNS))


class Large(Category, large=True):
    """Operators that MXNet supports on large tensors."""

    ones = Operator(nd="ones", cases=[Case((ROWS, COLUMNS), dtype="int8")])
    cast = Operator(nd="cast", cases=[Case(LARGE.but(range=(0, 100)), dtype="uint8")])
    add = Operator(nd="elemwise_add", np="add", numpy=False, cases=[Case(LARGE, Same(0))])
    broadcast_mul = Operator(nd="broadcast_mul", cases=[Case(LARGE, ROW)])
    relu = Operator(nd="relu", cases=[Case(LARGE)])
    clip = Operator(nd="clip", cases=[Case(LARGE, a_min=0, a_max=1)])
    sum = Operator(
        nd="sum",
        expect=lambda data, axis: data.sum(axis, dtype=data.dtype),
        cases=[Case(LARGE, axis=1)],
    )
    argmax = Operator(
        nd="argmax",
        expect=lambda data, axis: data.argmax(axis),
        cases=[Case(LARGE.but(range=(0, 100)), axis=1)],
    )
    transpose = Operator(nd="transpose", cases=[Case(LARGE)])
    flip = Operator(nd="flip", cases=[Case(LARGE, axis=0)])
    take = Operator(
        nd="take",
        expect=lambda data, indices: data[indices],
        # The last rows, some of which lie beyond element 2^31.
        cases=[Case(LARGE, Tensor(65536, dtype="int64", range=(ROWS - 1024, ROWS)))],
    )
    pick = Operator(
        nd="pick",
        expect=lambda data, indices, axis: data[indices, range(COLUMNS)],
        cases=[Case(LARGE, Tensor(COLUMNS, dtype="int64", range=(ROWS - 4, ROWS)), axis=0)],
    )
    slice = Operator(
        nd="slice",
        expect=lambda data, begin, end: data[begin[0] : end[0], begin[1] : end[1]],
        cases=[Case(LARGE, begin=(0, 8), end=(ROWS, 12))],
    )
    concat = Operator(nd="concat", cases=[Case(HALF, HALF, dim=0)])
    broadcast_to = Operator(nd="broadcast_to", cases=[Case(ROW, shape=(ROWS, COLUMNS))])
