"""Square brackets on an array, and copies to and from NumPy."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Indices, Operator, Tensor
from .core.shapes import CUBE, MATRIX

ALL = slice(None)
ROWS = Indices(256, below=512, dtype="int32")
PICKS = Indices(4096, below=512, dtype="int32")
HOST = MATRIX.but(storage="host")


def distinct(rng: Any, shape: tuple[int, ...]) -> Any:
    """Rows of `MATRIX`. If one were assigned twice, either value could win."""
    return rng.permutation(MATRIX.shape[0])[: shape[0]]


def one_in_ten(rng: Any, shape: tuple[int, ...]) -> Any:
    return rng.random(shape) < 0.1


DISTINCT_ROWS = Tensor(256, dtype="int32", fill=distinct)
MASK = Tensor(128, 128, dtype="bool", fill=one_in_ten)


class ArrayAccess(Category):
    """`m[key]` and `m[key] = value`, in their usual forms."""

    get = Operator(
        nd="NDArray.__getitem__",
        np="ndarray.__getitem__",
        cases=[
            Case(MATRIX, ROWS),
            Case(MATRIX, ROWS.but(storage="host")),
            Case(MATRIX, [3, 1, 4, 15, 92, 65]),
            Case(MATRIX, (PICKS, PICKS)),
            Case(MATRIX, (ALL, ROWS)),
            Case(MATRIX, 7),
            Case(MATRIX, (7, 9)),
            Case(MATRIX, slice(128, 384)),
            Case(MATRIX, (ALL, slice(128, 384))),
            Case(MATRIX, (ALL, 7)),
            Case(MATRIX, slice(None, None, 2)),
            Case(CUBE, (..., 0)).only_on(">=1.6", "Ellipsis"),
            Case(Tensor(128, 128), MASK).only_in("np"),
        ],
    )
    set = Operator(
        nd="NDArray.__setitem__",
        np="ndarray.__setitem__",
        cases=[
            Case(MATRIX, ALL, MATRIX),
            Case(MATRIX, ALL, 0.5),
            Case(MATRIX, ALL, HOST),
            Case(MATRIX, 7, Tensor(512)),
            Case(MATRIX, (7, 9), 0.5),
            Case(MATRIX, (ALL, slice(128, 384)), Tensor(512, 256)),
            Case(MATRIX, (ALL, 7), 0.5),
            Case(MATRIX, DISTINCT_ROWS, Tensor(256, 512)),
            Case(MATRIX, (PICKS, PICKS), 0.5),
            Case(Tensor(128, 128), MASK, 0.5)
            .only_in("np")
            .only_on(">=1.7", "assignment by a mask"),
        ],
    )


class HostCopies(Category):
    """Copies between MXNet and NumPy. `Creation` and `ArrayAccess` have more of them."""

    asnumpy = Operator(
        nd="NDArray.asnumpy",
        np="ndarray.asnumpy",
        numpy="ndarray.copy",
        cases=[
            Case(MATRIX),
            Case(Tensor(2, 2)),
            Case(Tensor(224, 224, 3, dtype="uint8")),
            Case(MATRIX.but(storage="csr", density=0.01)).only_in("nd"),
        ],
    )
    scalar = Operator(nd="NDArray.asscalar", np="ndarray.item", cases=[Case(Tensor(1))])
    array = Operator(
        nd="array",
        np="array",
        cases=[
            Case(Tensor(224, 224, 3, dtype="uint8", storage="host"), dtype="uint8"),
            Case(Tensor(224, 224, 3, dtype="uint8", storage="host"), dtype="float32"),
            Case(Tensor(2, 2, storage="host")),
        ],
    )
