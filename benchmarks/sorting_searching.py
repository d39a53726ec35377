"""Operators that order elements, or find them by their order."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor
from .core.shapes import CUBE, MATRIX, TALL, WIDE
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
]
SEARCH_CASES = [
    *(Case(data, axis=axis) for data in (MATRIX, TALL, WIDE) for axis in (1, 0)),
    Case(CUBE, axis=1),
]


def _top(data: Any, k: int, axis: int, ret_typ: str, is_ascend: bool = False) -> Any:
    import numpy

    order = numpy.argsort(data if is_ascend else -data, axis=axis).take(range(k), axis=axis)
    values = numpy.take_along_axis(data, order, axis)
    return {"value": values, "indices": order, "both": (values, order)}[ret_typ]


class SortingSearching(Category):
    """Sorting, selection and search."""

    sort = Operator(nd="sort", np="sort", cases=SORT_CASES)
    argsort = Operator(nd="argsort", np="argsort", cases=SORT_CASES)
    topk = Operator(
        nd="topk",
        npx="topk",
        expect=_top,
        cases=[
            # The five best classes of an ImageNet batch.
            Case(Tensor(64, 1000, fill=distinct), k=5, axis=-1, ret_typ="indices"),
            Case(SORT_SQUARE, k=64, axis=0, ret_typ="value", is_ascend=True),
            Case(SORT_TALL, k=1, axis=-1, ret_typ="both").only_in("nd"),
            Case(SORT_WIDE, k=16, axis=-1, ret_typ="both").only_in("nd"),
        ],
    )
    argmax = Operator(nd="argmax", np="argmax", cases=SEARCH_CASES)
    argmin = Operator(nd="argmin", np="argmin", cases=SEARCH_CASES)
