"""Operators that order elements, or find them by their order."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Indices, Operator, Tensor, Via
from .core.shapes import CUBE, MATRIX, TALL, VECTOR, WIDE
from .core.tensor import Shape


def distinct(rng: Any, shape: Shape) -> Any:
    """No ties, so that every correct sort gives the same indices."""
    return rng.permutation(Tensor(*shape).size).reshape(shape)


# Sorting costs far more for each element than a search does.
SORT_SQUARE = Tensor(128, 128, fill=distinct)
SORT_TALL = Tensor(2048, 8, fill=distinct)
SORT_WIDE = Tensor(8, 2048, fill=distinct)
SORT_CASES = [
    *(Case(data, axis=axis) for data in (SORT_SQUARE, SORT_TALL, SORT_WIDE) for axis in (-1, 0)),
    Case(Tensor(16, 32, 32, fill=distinct), axis=1).only_in("nd"),
    Case(Tensor(16384, fill=distinct), axis=-1),
    Case(SORT_SQUARE, axis=-1, is_ascend=False).only_in("nd"),
    *(
        Case(SORT_SQUARE.but(dtype=dtype), axis=-1).only_in("nd").forward_only()
        for dtype in ("float64", "int32")
    ),
]
SEARCH_CASES = [
    *(Case(data, axis=axis) for data in (MATRIX, TALL, WIDE) for axis in (1, 0)),
    Case(CUBE, axis=1),
    Case(VECTOR, axis=0),
    # The class of each pixel of a segmentation.
    Case(Tensor(2, 21, 64, 64), axis=1, keepdims=True).only_in("nd"),
    Case(MATRIX.but(dtype="float64"), axis=1).only_in("nd"),
    Case(MATRIX.but(dtype="int32", fill=distinct), axis=1).only_in("nd").only_on(">=1.7", "int32"),
    Case(MATRIX).only_in("np"),
]
LABELS = Indices(16384, below=1000)
MASK = Indices(256, 256, below=2)


def edges(rng: Any, shape: Shape) -> Any:
    """Bins of equal width from -1 to 1."""
    import numpy

    return numpy.linspace(-1, 1, shape[0])


def off_edges(rng: Any, shape: Shape) -> Any:
    """Values in (-1, 1) that rounding can't move to another of 64 or 256 bins."""
    return (rng.integers(-128, 128, shape) + 0.5) / 128


def _sort(data: Any, axis: int, is_ascend: bool = True) -> Any:
    return _top(data, data.shape[axis], axis, "value", is_ascend)


def _argsort(data: Any, axis: int, is_ascend: bool = True) -> Any:
    return _top(data, data.shape[axis], axis, "indices", is_ascend)


def _top(data: Any, k: int, axis: int, ret_typ: str, is_ascend: bool = False) -> Any:
    import numpy

    order = numpy.argsort(data if is_ascend else -data, axis=axis).take(range(k), axis=axis)
    if ret_typ == "mask":
        mask = numpy.zeros_like(data)
        numpy.put_along_axis(mask, order, 1, axis)
        return mask
    values = numpy.take_along_axis(data, order, axis)
    return {"value": values, "indices": order, "both": (values, order)}[ret_typ]


class SortingSearching(Category):
    """Sorting, selection and search."""

    sort = Operator(nd="sort", np="sort", expect=_sort, backward=True, cases=SORT_CASES)
    argsort = Operator(nd="argsort", np="argsort", expect=_argsort, cases=SORT_CASES)
    topk = Operator(
        nd="topk",
        npx="topk",
        expect=_top,
        backward=True,
        cases=[
            # The five best classes of an ImageNet batch.
            Case(Tensor(64, 1000, fill=distinct), k=5, axis=-1, ret_typ="indices").forward_only(),
            Case(SORT_SQUARE, k=64, axis=0, ret_typ="value", is_ascend=True),
            Case(SORT_TALL, k=1, axis=-1, ret_typ="both").only_in("nd").forward_only(),
            Case(SORT_WIDE, k=16, axis=-1, ret_typ="both").only_in("nd").forward_only(),
            # One step of a beam search.
            Case(Tensor(4, 32000, fill=distinct), k=4, axis=-1, ret_typ="value").only_in("nd"),
            Case(Tensor(16, 32, 32, fill=distinct), k=4, axis=1, ret_typ="indices")
            .only_in("nd")
            .forward_only(),
            Case(SORT_SQUARE, k=8, axis=-1, ret_typ="mask").only_in("nd").forward_only(),
        ],
    )
    argmax = Operator(nd="argmax", np="argmax", cases=SEARCH_CASES)
    argmin = Operator(nd="argmin", np="argmin", cases=SEARCH_CASES)
    argmax_channel = Operator(
        nd="argmax_channel",
        expect=lambda data: data.argmax(axis=1),
        cases=[Case(MATRIX), Case(TALL)],
    )
    nonzero = Operator(np="nonzero", cases=[Case(MASK), Case(Indices(65536, below=2))])
    # Unlike `np.nonzero`, it gives one row for each element found.
    argwhere = Operator(npx="nonzero", numpy="argwhere", cases=[Case(MASK)])
    flatnonzero = Operator(np="flatnonzero", cases=[Case(MASK)])


class Counting(Category):
    """Which values occur, and how often."""

    unique = Operator(
        np="unique",
        cases=[
            Case(LABELS),
            Case(LABELS.but(dtype="int32"), return_counts=True),
            Case(Indices(2048, 4, below=4), axis=0),
        ],
    )
    unique_values = Operator(np="unique_values", numpy="unique", cases=[Case(LABELS)])
    unique_inverse = Operator(
        np="unique_inverse",
        numpy=Via("unique", lambda data: Case(data, return_inverse=True)),
        cases=[Case(LABELS)],
    )
    unique_all = Operator(
        np="unique_all",
        numpy=Via(
            "unique",
            lambda data: Case(data, return_index=True, return_inverse=True, return_counts=True),
        ),
        cases=[Case(LABELS)],
    )
    histogram = Operator(
        nd="histogram",
        np="histogram",
        cases=[
            Case(Tensor(131072, fill=off_edges), bins=256, range=(-1.0, 1.0)),
            Case(Tensor(32768, fill=off_edges), bins=Tensor(65, fill=edges)),
        ],
    )
    bincount = Operator(
        np="bincount",
        cases=[
            Case(Indices(131072, below=1000, dtype="int32")),
            Case(Indices(131072, below=1000, dtype="int64"), weights=Tensor(131072)),
        ],
    )
