"""Operators that add, remove or keep part of an array."""

from __future__ import annotations

from .core import Case, Category, Indices, Operator, Tensor
from .core.shapes import MATRIX

SMALL_MATRIX = Tensor(256, 256)
BATCH = Tensor(16, 64, 64)
POSITIONS = Indices(32, below=256, dtype="int64")


class Editing(Category):
    """Insertion and deletion. A number, a slice and an array of positions each have a kernel."""

    insert = Operator(
        np="insert",
        cases=[
            Case(SMALL_MATRIX, 100, Tensor(256), axis=0),
            Case(Tensor(65536), 100, 1.0),
            Case(SMALL_MATRIX, slice(0, 256, 8), Tensor(32, 256), axis=0),
            Case(SMALL_MATRIX, POSITIONS, Tensor(256, 32), axis=1),
        ],
    )
    delete = Operator(
        np="delete",
        cases=[
            Case(SMALL_MATRIX, 100, axis=0),
            Case(SMALL_MATRIX, slice(0, 256, 8), axis=0),
            Case(SMALL_MATRIX, POSITIONS, axis=1),
        ],
    )


class Diagonals(Category):
    """Diagonals and triangles. `diag` is in `array_manipulation.Shape`."""

    tril = Operator(np="tril", backward=True, cases=[Case(MATRIX), Case(BATCH, k=-1)])
    triu = Operator(np="triu", backward=True, cases=[Case(MATRIX), Case(BATCH, k=1)])
    diagonal = Operator(
        np="diagonal",
        backward=True,
        cases=[Case(Tensor(1024, 16, 16), axis1=1, axis2=2), Case(Tensor(1024, 1024), offset=3)],
    )
    diag_indices_from = Operator(np="diag_indices_from", cases=[Case(Tensor(1024, 1024))])
    diagflat = Operator(np="diagflat", backward=True, cases=[Case(Tensor(16, 32))])
    fill_diagonal = Operator(
        np="fill_diagonal",
        cases=[Case(Tensor(1024, 1024), val=1.0), Case(Tensor(65536, 4), val=1.0, wrap=True)],
    )
