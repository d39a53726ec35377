"""Tensors of just over 2^31 elements, which need 64-bit indices.

Elements are one byte each, so a tensor takes 2 GiB. Only small outputs are checked against NumPy:
the check of a large one would hold six such tensors at once.
"""

from __future__ import annotations

import functools

from .core import Case, Category, Operator, Same, Tensor

ROWS, COLUMNS = (1 << 25) + 2, 64
# Small values, so that sums fit the type.
LARGE = Tensor(ROWS, COLUMNS, dtype="int8", range=(-1, 2))
HALF = LARGE.but(shape=(ROWS // 2, COLUMNS))
ROW = LARGE.but(shape=(1, COLUMNS))
# Version 1 kept freed blocks of any size, which hid the page faults of outputs from 32 MiB.
_with_large_output = functools.partial(Operator, version=2)


class Large(Category, large=True):
    """Operators that MXNet supports on large tensors."""

    ones = _with_large_output(nd="ones", cases=[Case((ROWS, COLUMNS), dtype="int8")])
    cast = _with_large_output(nd="cast", cases=[Case(LARGE.but(range=(0, 100)), dtype="uint8")])
    add = _with_large_output(nd="elemwise_add", np="add", numpy=False, cases=[Case(LARGE, Same(0))])
    broadcast_mul = _with_large_output(nd="broadcast_mul", cases=[Case(LARGE, ROW)])
    relu = _with_large_output(nd="relu", cases=[Case(LARGE)])
    clip = _with_large_output(nd="clip", cases=[Case(LARGE, a_min=0, a_max=1)])
    sum = _with_large_output(
        nd="sum",
        expect=lambda data, axis: data.sum(axis, dtype=data.dtype),
        cases=[Case(LARGE, axis=1)],
    )
    argmax = _with_large_output(
        nd="argmax",
        expect=lambda data, axis: data.argmax(axis),
        cases=[Case(LARGE.but(range=(0, 100)), axis=1)],
    )
    transpose = _with_large_output(nd="transpose", cases=[Case(LARGE)])
    flip = _with_large_output(nd="flip", cases=[Case(LARGE, axis=0)])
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
    slice = _with_large_output(
        nd="slice",
        expect=lambda data, begin, end: data[begin[0] : end[0], begin[1] : end[1]],
        cases=[Case(LARGE, begin=(0, 8), end=(ROWS, 12))],
    )
    concat = _with_large_output(nd="concat", cases=[Case(HALF, HALF, dim=0)])
    broadcast_to = _with_large_output(nd="broadcast_to", cases=[Case(ROW, shape=(ROWS, COLUMNS))])
