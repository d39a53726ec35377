"""Operators that join several arrays into one, or split one into several."""

from __future__ import annotations

from .core import Case, Category, Operator, Tensor, Via
from .core.shapes import CUBE, FEATURE_MAP, MATRIX

HALF = Tensor(256, 512)
COLUMN = Tensor(32768)


def _listed(path: str) -> Via:
    """A function that takes its arrays as one list."""
    return Via(path, lambda *arrays, **options: Case(list(arrays), **options))


class JoinSplit(Category):
    """Joining and splitting. `nd.split` and `np.split` are in `array_manipulation.Shape`."""

    concat = Operator(
        nd="concat",
        np=Via("concatenate", lambda *arrays, dim: Case(list(arrays), axis=dim)),
        aliases=["nd.Concat", "np.concat"],
        backward=True,
        cases=[
            Case(HALF, HALF, dim=1),
            Case(HALF, HALF, dim=0),
            # The branches of an Inception block.
            Case(*(Tensor(2, channels, 28, 28) for channels in (64, 128, 32, 32)), dim=1),
            Case(*[Tensor(32, 64, 64)] * 2, dim=2),
            # Coordinates into boxes.
            Case(*[Tensor(4, 8192, 1)] * 4, dim=2),
            # One more token for a decoder's cache.
            Case(Tensor(4, 12, 127, 64), Tensor(4, 12, 1, 64), dim=2).forward_only(),
            Case(*[Tensor(16, 512)] * 32, dim=0),
            Case(*[Tensor(131072)] * 2, dim=0).forward_only(),
            *(
                Case(*[HALF.but(dtype=dtype)] * 2, dim=1).forward_only()
                for dtype in ("float64", "float16", "int32", "uint8")
            ),
        ],
    )
    # Not `nd.concat`: it assigns each array to a slice of the result.
    concatenate = Operator(
        nd="concatenate",
        numpy="concatenate",
        cases=[Case([HALF, HALF]), Case([HALF, HALF], axis=1)],
    )
    stack = Operator(
        nd="stack",
        np=_listed("stack"),
        backward=True,
        cases=[
            Case(HALF, HALF, axis=0),
            Case(HALF, HALF, axis=1),
            Case(*[Tensor(256, 256)] * 2, axis=2),
            # Time steps into a sequence, and images into a batch.
            Case(*[Tensor(32, 200)] * 35, axis=1),
            Case(*[Tensor(3, 112, 112)] * 8, axis=0).forward_only(),
            Case(*[HALF.but(dtype="float64")] * 2, axis=0).forward_only(),
        ],
    )
    append = Operator(
        np="append", backward=True, cases=[Case(HALF, HALF, axis=1), Case(HALF, HALF)]
    )
    vstack = Operator(
        np="vstack",
        aliases=["np.row_stack"],
        backward=True,
        cases=[Case([HALF, HALF]), Case([COLUMN] * 8).forward_only()],
    )
    hstack = Operator(np="hstack", backward=True, cases=[Case([HALF, HALF])])
    dstack = Operator(np="dstack", backward=True, cases=[Case([Tensor(224, 224)] * 3)])
    column_stack = Operator(np="column_stack", backward=True, cases=[Case([COLUMN] * 4)])
    split_v2 = Operator(
        nd="split_v2",
        numpy="split",
        backward=True,
        cases=[
            Case(MATRIX, indices_or_sections=4, axis=1),
            Case(MATRIX, indices_or_sections=4, axis=0),
            Case(FEATURE_MAP, indices_or_sections=(16, 48), axis=1),
        ],
    )
    array_split = Operator(
        np="array_split",
        backward=True,
        cases=[
            Case(MATRIX, indices_or_sections=3),
            Case(MATRIX, indices_or_sections=3, axis=1).forward_only(),
        ],
    )
    hsplit = Operator(np="hsplit", backward=True, cases=[Case(MATRIX, indices_or_sections=4)])
    vsplit = Operator(np="vsplit", backward=True, cases=[Case(MATRIX, indices_or_sections=4)])
    dsplit = Operator(np="dsplit", backward=True, cases=[Case(CUBE, indices_or_sections=4)])
