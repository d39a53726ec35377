"""Operators that make new arrays, or change an array's type."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Same, Tensor, Via
from .core.shapes import FEATURE_MAP, MATRIX

SHAPE = (1024, 1024)
SQUARE = Tensor(*SHAPE)
HOST = MATRIX.but(storage="host")
FILL_CASES = [
    Case(SHAPE),
    *(Case(SHAPE, dtype=dtype) for dtype in ("float16", "int8")),
    Case(MATRIX.shape, dtype="float64"),
]
LIKE_CASES = [Case(SQUARE), Case(SQUARE.but(dtype="float16")), Case(SQUARE.but(dtype="int32"))]
OVERLAP_CASES = [Case(MATRIX, MATRIX), Case(MATRIX, Same(0))]


def _window(name: str) -> Operator:
    return Operator(np=name, cases=[Case(65536)])


def _arange(start: float, stop: float, step: float = 1, repeat: int = 1, dtype: Any = None) -> Any:
    import numpy

    return numpy.arange(start, stop, step, dtype=dtype).repeat(repeat)


def _arange_like(data: Any, start: float = 0, step: float = 1, axis: int | None = None) -> Any:
    import numpy

    if axis is None:
        return start + step * numpy.arange(data.size).reshape(data.shape)
    return start + step * numpy.arange(data.shape[axis])


class Creation(Category):
    """Constant arrays, ranges, index grids, windows and copies."""

    zeros = Operator(nd="zeros", np="zeros", cases=FILL_CASES)
    ones = Operator(nd="ones", np="ones", cases=FILL_CASES)
    full = Operator(nd="full", np="full", cases=[Case(SHAPE, 2.5), Case(SHAPE, 7, dtype="int32")])
    empty = Operator(nd="empty", np="empty", output="undefined", cases=[Case(SHAPE)])

    zeros_like = Operator(nd="zeros_like", np="zeros_like", cases=LIKE_CASES)
    ones_like = Operator(nd="ones_like", np="ones_like", cases=LIKE_CASES)
    full_like = Operator(np="full_like", cases=[Case(SQUARE, 2.5), Case(SQUARE, 7, dtype="int32")])
    empty_like = Operator(np="empty_like", output="undefined", cases=[Case(MATRIX)])

    arange = Operator(
        nd="arange",
        np="arange",
        expect=_arange,
        cases=[
            Case(0, 262144),
            Case(0, 524288, step=2, dtype="int32"),
            Case(0, 65536, repeat=4).only_in("nd"),
        ],
    )
    arange_like = Operator(
        nd="contrib.arange_like",
        npx="arange_like",
        expect=_arange_like,
        cases=[Case(MATRIX), Case(Tensor(2, 131072), start=1, step=0.5, axis=1)],
    )
    linspace = Operator(
        nd="linspace",
        np="linspace",
        cases=[Case(1, 2, 262144), Case(1, 2, 262144, endpoint=False, dtype="float64")],
    )
    logspace = Operator(np="logspace", cases=[Case(0, 3, 32768), Case(0, 8, 32768, base=2)])

    eye = Operator(nd="eye", np="eye", cases=[Case(1024), Case(16384, 16, k=-2)])
    identity = Operator(np="identity", cases=[Case(512)])
    tri = Operator(np="tri", cases=[Case(512), Case(16384, 16, k=-2)])
    indices = Operator(np="indices", cases=[Case((256, 256)), Case((32, 32, 32))])
    tril_indices = Operator(np="tril_indices", cases=[Case(512), Case(4096, k=-1, m=32)])
    triu_indices = Operator(np="triu_indices", cases=[Case(256), Case(32, k=1, m=2048)])
    triu_indices_from = Operator(
        np="triu_indices_from", cases=[Case(Tensor(256, 256)).only_on(">=2", "a native version")]
    )
    meshgrid = Operator(
        np="meshgrid",
        cases=[Case(Tensor(256), Tensor(256)), Case(*[Tensor(32)] * 3, indexing="ij")],
    )

    blackman = _window("blackman")
    hamming = _window("hamming")
    hanning = _window("hanning")

    array = Operator(
        nd="array",
        np="array",
        cases=[
            Case(HOST),
            Case(HOST.but(dtype="float64"), dtype="float32"),
            Case(MATRIX),
        ],
    )
    asarray = Operator(np="asarray", cases=[Case(HOST), Case(MATRIX, dtype="float64")])
    copy = Operator(
        # The kernel behind NDArray.copy and NDArray.copyto.
        nd=Via("_internal._copyto", lambda data: Case(data, out=data), backward=False),
        np="copy",
        backward=True,
        cases=[Case(MATRIX), Case(SQUARE.but(dtype="uint8"))],
    )
    may_share_memory = Operator(np="may_share_memory", cases=OVERLAP_CASES[:1])
    shares_memory = Operator(np="shares_memory", cases=OVERLAP_CASES)


HALF = MATRIX.but(dtype="float16")
NO_HALF_CAST = (">=1.7, !=1.9, <2.0.0b1", "the oneDNN kernel rejects float16")


def _cast(data: Any, dtype: str) -> Any:
    return data.astype(dtype)


def _cast_to_common(*arrays: Any, num_outputs: int) -> Any:
    dtype = max((array.dtype for array in arrays), key=lambda dtype: dtype.itemsize)
    return [array.astype(dtype) for array in arrays]


class Casting(Category):
    """Conversions between element types."""

    cast = Operator(
        nd="cast",
        npx="cast",
        aliases=["nd.Cast"],
        expect=_cast,
        backward=True,
        cases=[
            Case(MATRIX, dtype="float16"),
            Case(HALF, dtype="float32"),
            Case(MATRIX, dtype="float64").only_in("nd"),
            Case(MATRIX.but(dtype="float64"), dtype="float32").only_in("nd").forward_only(),
            Case(MATRIX, dtype="float32").only_in("nd").forward_only(),
            Case(MATRIX.but(range=(-100, 100)), dtype="int32").forward_only(),
            Case(MATRIX.but(range=(-100, 100)), dtype="int8").only_in("nd").forward_only(),
            Case(MATRIX.but(range=(0, 255)), dtype="uint8").only_in("nd").forward_only(),
            Case(Tensor(4, 224, 224, 3, dtype="uint8"), dtype="float32"),
            Case(MATRIX.but(dtype="int64"), dtype="float32").only_in("nd"),
            Case(MATRIX.but(dtype="int32"), dtype="int64").only_in("nd"),
            Case(MATRIX.but(dtype="bool"), dtype="float32").only_in("npx"),
        ],
    )
    amp_cast = Operator(
        nd="amp_cast",
        expect=_cast,
        backward=True,
        cases=[
            Case(FEATURE_MAP, dtype="float16").fault(*NO_HALF_CAST),
            Case(FEATURE_MAP.but(dtype="float16"), dtype="float32").fault(*NO_HALF_CAST),
            Case(FEATURE_MAP, dtype="float32"),
        ],
    )
    amp_multicast = Operator(
        nd="amp_multicast",
        expect=_cast_to_common,
        backward=True,
        cases=[
            Case(MATRIX, MATRIX, num_outputs=2),
            Case(MATRIX, HALF, num_outputs=2).fault(">=1.7", "the oneDNN kernel rejects float16"),
        ],
    )
