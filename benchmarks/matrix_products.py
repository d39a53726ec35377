"""Products of vectors, matrices and tensors."""

from __future__ import annotations

import functools
from typing import Any

from .core import Case, Category, Operator, Tensor, Via
from .core.shapes import MATRIX, VECTOR

SQUARE = Tensor(256, 256)
DOUBLE = Tensor(192, 192, dtype="float64")
# BERT-base's attention for one sentence: heads, tokens, head size.
QUERIES = Tensor(12, 128, 64)
KEYS = Tensor(12, 64, 128)
SCORES = Tensor(12, 128, 128)
# So small that the cost of each matrix outweighs its arithmetic.
TINY_MATRICES = Tensor(1024, 8, 8)
BLOCK = Tensor(32, 32, 32)
POINTS = Tensor(32768, 3)


def _dot(a: Any, b: Any, transpose_a: bool = False, transpose_b: bool = False) -> Any:
    import numpy

    return numpy.tensordot(a.T if transpose_a else a, b.T if transpose_b else b, 1)


def _batch_dot(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    alpha: float = 1,
    axis: int = -2,
) -> Any:
    a, b = a.swapaxes(axis, -2), b.swapaxes(axis, -2)
    a = a.swapaxes(-1, -2) if transpose_a else a
    b = b.swapaxes(-1, -2) if transpose_b else b
    return alpha * (a @ b).swapaxes(axis, -2)


def _gemm(a: Any, b: Any, c: Any, beta: float = 1, **options: Any) -> Any:
    return _batch_dot(a, b, **options) + beta * c


def _syrk(a: Any, transpose: bool = False) -> Any:
    return _batch_dot(a, a, transpose_a=transpose, transpose_b=not transpose)


def _khatri_rao(*matrices: Any) -> Any:
    return functools.reduce(lambda a, b: (a[:, None] * b).reshape(-1, b.shape[1]), matrices)


class MatrixProducts(Category):
    """Dense products, from dot to einsum."""

    dot = Operator(
        nd="dot",
        np="dot",
        expect=_dot,
        backward=True,
        cases=[
            Case(SQUARE, SQUARE),
            # A few tokens through a BERT-base projection.
            Case(Tensor(16, 768), Tensor(768, 768)),
            Case(Tensor(8192, 16), Tensor(16, 16)).forward_only(),
            Case(Tensor(16, 8192), Tensor(8192, 16)).forward_only(),
            Case(Tensor(384, 384), Tensor(384, 384)).forward_only(),
            Case(Tensor(512, 8), Tensor(8, 512)).forward_only(),
            Case(MATRIX, Tensor(512)),
            Case(VECTOR, VECTOR),
            Case(Tensor(8, 64, 128), Tensor(128, 128)).forward_only(),
            Case(DOUBLE, DOUBLE).forward_only(),
            Case(Tensor(32, 32), Tensor(32, 32)).forward_only(),
            Case(Tensor(1, 1024), Tensor(1024, 1000)).only_in("nd").forward_only(),
            Case(SQUARE, SQUARE, transpose_a=True).only_in("nd").forward_only(),
            Case(SQUARE, SQUARE, transpose_b=True).only_in("nd"),
        ],
    )
    batch_dot = Operator(
        nd="batch_dot",
        npx="batch_dot",
        expect=_batch_dot,
        backward=True,
        cases=[
            Case(SCORES, QUERIES),
            Case(QUERIES, QUERIES, transpose_b=True),
            Case(QUERIES, QUERIES, transpose_a=True).only_in("nd").forward_only(),
            Case(TINY_MATRICES, TINY_MATRICES).only_in("nd"),
            # One step of a decoder: a single query for each head.
            Case(Tensor(96, 1, 64), Tensor(96, 64, 128)).forward_only(),
            Case(Tensor(2, 12, 64, 64), Tensor(2, 12, 64, 64))
            .only_on(">=1.6", "a second batch axis")
            .forward_only(),
            Case(QUERIES.but(dtype="float64"), KEYS.but(dtype="float64"))
            .only_in("nd")
            .forward_only(),
        ],
    )
    matmul = Operator(
        np="matmul",
        backward=True,
        cases=[
            Case(SQUARE, SQUARE),
            Case(QUERIES, KEYS),
            Case(Tensor(8, 64, 128), Tensor(128, 128)),
            Case(Tensor(4, 1, 64, 64), Tensor(1, 6, 64, 64)),
            Case(TINY_MATRICES, TINY_MATRICES).forward_only(),
            Case(MATRIX, Tensor(512)).forward_only(),
            Case(Tensor(512), MATRIX).forward_only(),
            Case(DOUBLE, DOUBLE).forward_only(),
        ],
    )
    gemm = Operator(
        nd="linalg.gemm",
        aliases=["nd.linalg_gemm"],
        expect=_gemm,
        backward=True,
        cases=[
            Case(SQUARE, SQUARE, SQUARE),
            Case(QUERIES, QUERIES, SCORES, transpose_b=True, alpha=0.125, beta=0.5),
        ],
    )
    gemm2 = Operator(
        nd="linalg.gemm2",
        aliases=["nd.linalg_gemm2"],
        expect=_batch_dot,
        backward=True,
        cases=[
            Case(SQUARE, SQUARE),
            Case(QUERIES, QUERIES, transpose_b=True, alpha=0.125),
            Case(TINY_MATRICES, TINY_MATRICES).forward_only(),
            Case(Tensor(2, 64, 12, 64), Tensor(2, 64, 12, 64), axis=1).forward_only(),
            Case(DOUBLE, DOUBLE, transpose_a=True).forward_only(),
        ],
    )
    syrk = Operator(
        nd="linalg.syrk",
        aliases=["nd.linalg_syrk"],
        expect=_syrk,
        backward=True,
        cases=[Case(SQUARE), Case(QUERIES, transpose=True)],
    )
    tensordot = Operator(
        np="tensordot",
        aliases=["np.linalg.tensordot"],
        backward=True,
        cases=[
            Case(Tensor(128, 16, 32), Tensor(16, 32, 128)),
            # Both inputs have to be transposed first.
            Case(BLOCK, BLOCK, axes=((0, 2), (2, 1))),
            Case(SQUARE, SQUARE, axes=((1,), (1,))).forward_only(),
            Case(Tensor(32, 16), Tensor(16, 32), axes=0).forward_only(),
            Case(MATRIX, MATRIX).forward_only(),
        ],
    )
    einsum = Operator(
        np="einsum",
        backward=True,
        cases=[
            Case("ij,jk->ik", Tensor(48, 48), Tensor(48, 48)),
            Case("ij,jk->ik", SQUARE, SQUARE, optimize=True),
            Case("bhqd,bhkd->bhqk", Tensor(2, 4, 24, 24), Tensor(2, 4, 24, 24)),
            Case("ij,jk,kl->il", *[Tensor(128, 128)] * 3, optimize=True),
            Case("ij,ij->i", Tensor(256, 128), Tensor(256, 128)),
            Case("i,j->ij", Tensor(256), Tensor(256)).forward_only(),
            Case("ijk->kji", BLOCK).forward_only(),
            Case("ij->j", SQUARE).forward_only(),
            Case("bii->b", Tensor(2048, 16, 16)).forward_only(),
        ],
    )
    inner = Operator(
        np="inner", backward=True, cases=[Case(SQUARE, SQUARE), Case(VECTOR, VECTOR).forward_only()]
    )
    outer = Operator(np="outer", backward=True, cases=[Case(Tensor(512), Tensor(512))])
    linalg_outer = Operator(
        np="linalg.outer", numpy="outer", backward=True, cases=[Case(Tensor(512), Tensor(512))]
    )
    vdot = Operator(np="vdot", backward=True, cases=[Case(VECTOR, VECTOR)])
    vecdot = Operator(
        np="linalg.vecdot",
        numpy=Via("vdot", lambda a, b, axis: Case(a, b)),
        backward=True,
        # MXNet takes `axis` as a count of axes to sum over, and crashes without it.
        cases=[Case(VECTOR, VECTOR, axis=1)],
    )
    kron = Operator(
        np="kron",
        backward=True,
        cases=[
            Case(Tensor(16, 16), Tensor(16, 16)),
            Case(Tensor(128, 128), Tensor(2, 2)),
            Case(Tensor(256), Tensor(256)).forward_only(),
        ],
    )
    cross = Operator(
        np="cross",
        aliases=["np.linalg.cross"],
        backward=True,
        cases=[
            Case(POINTS, POINTS),
            Case(POINTS, Tensor(1, 3)),
            Case(Tensor(3, 32768), Tensor(3, 32768), axis=0).forward_only(),
            Case(Tensor(32768, 2), Tensor(32768, 2)).forward_only(),
        ],
    )
    khatri_rao = Operator(
        nd="khatri_rao",
        expect=_khatri_rao,
        cases=[Case(Tensor(64, 32), Tensor(64, 32)), Case(*[Tensor(16, 32)] * 3)],
    )
