"""Factorisations, solvers, determinants, norms, and the parts of a matrix."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor, Via
from .core.shapes import CUBE, MATRIX
from .core.tensor import Shape


def _orthonormal(rng: Any, shape: Shape) -> Any:
    import numpy

    return numpy.linalg.qr(rng.standard_normal(shape))[0]


def _spectrum(count: int) -> Any:
    """Distinct values, so that their vectors are well defined, whose product fits float32."""
    import numpy

    return numpy.geomspace(0.25, 5, count)


def positive_definite(rng: Any, shape: Shape) -> Any:
    vectors = _orthonormal(rng, shape)
    return (vectors * _spectrum(shape[-1])) @ vectors.swapaxes(-1, -2)


def full_rank(rng: Any, shape: Shape) -> Any:
    *batch, rows, columns = shape
    rank = min(rows, columns)
    left, right = (_orthonormal(rng, (*batch, size, rank)) for size in (rows, columns))
    return (left * _spectrum(rank)) @ right.swapaxes(-1, -2)


def full_rank_folded(rng: Any, shape: Shape) -> Any:
    """Invertible as a matrix from its last two axes to its first two."""
    return full_rank(rng, (shape[0] * shape[1], shape[2] * shape[3])).reshape(shape)


def lower_triangular(rng: Any, shape: Shape) -> Any:
    import numpy

    return numpy.linalg.cholesky(positive_definite(rng, shape))


# One matrix times LAPACK; a batch of small ones times the loop around it.
GENERAL = Tensor(128, 128, fill=full_rank)
GENERAL_BATCH = Tensor(256, 8, 8, fill=full_rank)
DEFINITE = GENERAL.but(fill=positive_definite)
DEFINITE_BATCH = GENERAL_BATCH.but(fill=positive_definite)
LOWER = GENERAL.but(fill=lower_triangular)
LOWER_BATCH = GENERAL_BATCH.but(fill=lower_triangular)
FOLDED = Tensor(8, 16, 8, 16, fill=full_rank_folded)
# Eigenvalues and singular values are found by iteration, which costs far more.
SYMMETRIC = Tensor(64, 64, fill=positive_definite)
SYMMETRIC_BATCH = Tensor(64, 8, 8, fill=positive_definite)
WIDE = Tensor(32, 256, fill=full_rank)
WIDE_BATCH = Tensor(64, 4, 8, fill=full_rank)
SQUARE = Tensor(256, 256)
TALL = Tensor(256, 32, fill=full_rank)

TRIANGULAR_CASES = [
    Case(LOWER, Tensor(128, 512)),
    Case(LOWER, Tensor(512, 128), rightside=True, transpose=True).forward_only(),
    Case(LOWER_BATCH, Tensor(256, 8, 8)),
]
DETERMINANT_CASES = [
    Case(GENERAL).forward_only(),
    Case(GENERAL_BATCH).forward_only(),
    # Each backward call inverts the saved LU factors in place. Those of a triangular matrix
    # alternate between two values, where any others would overflow.
    Case(LOWER),
]
# Before 2.0 these functions hand their arguments to host NumPy.
NATIVE_IN_2 = (">=2", "a kernel of MXNet's own")
OTHER_NORMS = (">=1.7", "a norm other than Frobenius's")


def _factor_cases(single: Tensor, batch: Tensor) -> list[Case]:
    return [Case(single), Case(batch), Case(single.but(dtype="float64")).forward_only()]


def _numpy_norm(a: Tensor, **options: Any) -> Case:
    """MXNet spells an infinite order as a string."""
    if options.get("ord") == "inf":
        options["ord"] = float("inf")
    return Case(a, **options)


def _potri(factor: Any) -> Any:
    import numpy

    return numpy.linalg.inv(factor @ factor.swapaxes(-1, -2))


def _trmm(a: Any, b: Any, rightside: bool = False, transpose: bool = False) -> Any:
    a = a.swapaxes(-1, -2) if transpose else a
    return b @ a if rightside else a @ b


def _trsm(a: Any, b: Any, **options: bool) -> Any:
    import numpy

    return _trmm(numpy.linalg.inv(a), b, **options)


def _gelqf(a: Any) -> Any:
    """Both sides take their signs from LAPACK's Householder reflections."""
    import numpy

    return [factor.swapaxes(-1, -2) for factor in numpy.linalg.qr(a.swapaxes(-1, -2))]


def _syevd(a: Any) -> Any:
    """The eigenvectors are rows, each with its largest element positive."""
    import numpy

    values, columns = numpy.linalg.eigh(a)
    rows = columns.swapaxes(-1, -2)
    largest = numpy.take_along_axis(rows, abs(rows).argmax(-1)[..., None], -1)
    return rows * numpy.sign(largest), values


def _eigenvalues(a: Any) -> Any:
    import numpy

    return numpy.linalg.eigvalsh(a)


def _sumlogdiag(a: Any) -> Any:
    import numpy

    return numpy.log(a.diagonal(0, -2, -1)).sum(-1)


def _makediag(a: Any) -> Any:
    import numpy

    return a[..., None] * numpy.eye(a.shape[-1], dtype=a.dtype)


def _extracttrian(a: Any, lower: bool = True) -> Any:
    import numpy

    mask = numpy.tri(a.shape[-1], dtype=bool)
    return (a if lower else a.swapaxes(-1, -2))[..., mask]


def _maketrian(a: Any) -> Any:
    import numpy

    size = int((2 * a.shape[-1]) ** 0.5)
    result = numpy.zeros((*a.shape[:-1], size, size), a.dtype)
    result[..., numpy.tri(size, dtype=bool)] = a
    return result


class LinearAlgebra(Category):
    """`nd.linalg` and `np.linalg`, without their matrix products."""

    cholesky = Operator(
        nd="linalg.potrf",
        np="linalg.cholesky",
        aliases=["nd.linalg_potrf"],
        backward=True,
        cases=_factor_cases(DEFINITE, DEFINITE_BATCH),
    )
    potri = Operator(
        nd="linalg.potri",
        aliases=["nd.linalg_potri"],
        expect=_potri,
        backward=True,
        cases=[Case(LOWER), Case(LOWER_BATCH).forward_only()],
    )
    trmm = Operator(
        nd="linalg.trmm",
        aliases=["nd.linalg_trmm"],
        expect=_trmm,
        backward=True,
        cases=TRIANGULAR_CASES,
    )
    trsm = Operator(
        nd="linalg.trsm",
        aliases=["nd.linalg_trsm"],
        expect=_trsm,
        backward=True,
        cases=TRIANGULAR_CASES,
    )
    inverse = Operator(
        nd="linalg.inverse",
        np="linalg.inv",
        aliases=["nd.linalg_inverse"],
        backward=True,
        cases=_factor_cases(GENERAL, GENERAL_BATCH),
    )
    det = Operator(
        nd="linalg.det",
        np="linalg.det",
        aliases=["nd.linalg_det"],
        backward=True,
        cases=DETERMINANT_CASES,
    )
    slogdet = Operator(
        nd="linalg.slogdet",
        np="linalg.slogdet",
        aliases=["nd.linalg_slogdet"],
        backward=True,
        cases=DETERMINANT_CASES,
    )
    solve = Operator(
        np="linalg.solve",
        backward=True,
        cases=[
            Case(GENERAL, Tensor(128, 128)),
            Case(GENERAL, Tensor(128)).forward_only(),
            Case(GENERAL_BATCH, Tensor(256, 8, 4)),
        ],
    )
    tensorinv = Operator(np="linalg.tensorinv", backward=True, cases=[Case(FOLDED)])
    tensorsolve = Operator(
        np="linalg.tensorsolve", backward=True, cases=[Case(FOLDED, Tensor(8, 16))]
    )
    lstsq = Operator(
        np=Via("linalg.lstsq", only_on=NATIVE_IN_2),
        numpy="linalg.lstsq",
        cases=[Case(TALL, Tensor(256, 8), rcond=None)],
    )
    pinv = Operator(
        np="linalg.pinv",
        # 2.0.0b1 crashes unless it is given the cutoff for small singular values.
        cases=[Case(TALL, 1e-06), Case(WIDE_BATCH, 1e-06)],
    )
    matrix_rank = Operator(
        np=Via("linalg.matrix_rank", only_on=NATIVE_IN_2),
        numpy="linalg.matrix_rank",
        cases=[Case(TALL), Case(WIDE_BATCH)],
    )

    gelqf = Operator(
        nd="linalg.gelqf",
        aliases=["nd.linalg_gelqf"],
        expect=_gelqf,
        backward=True,
        cases=[Case(WIDE), Case(WIDE_BATCH).forward_only()],
    )
    qr = Operator(
        np=Via("linalg.qr", only_on=NATIVE_IN_2),
        numpy="linalg.qr",
        backward=True,
        cases=[Case(TALL), Case(WIDE), Case(GENERAL_BATCH).forward_only()],
    )
    syevd = Operator(
        nd="linalg.syevd",
        expect=_syevd,
        backward=True,
        cases=_factor_cases(SYMMETRIC, SYMMETRIC_BATCH),
    )
    # The sign of an eigenvector is arbitrary, so only the eigenvalues are checked.
    eigh = Operator(
        np="linalg.eigh", expect=_eigenvalues, cases=[Case(SYMMETRIC), Case(SYMMETRIC_BATCH)]
    )
    eigvalsh = Operator(np="linalg.eigvalsh", cases=[Case(SYMMETRIC), Case(SYMMETRIC_BATCH)])
    # The general solver's order of eigenvalues turns on rounding, and differs between builds.
    # MXNet needs them to be real.
    eig = Operator(np="linalg.eig", numpy=False, output="random", cases=[Case(SYMMETRIC)])
    eigvals = Operator(np="linalg.eigvals", numpy=False, output="random", cases=[Case(SYMMETRIC)])
    # The signs of the singular vectors, which come first, are arbitrary.
    svd = Operator(
        np="linalg.svd", numpy=False, backward=True, cases=_factor_cases(WIDE, WIDE_BATCH)
    )
    svdvals = Operator(
        np="linalg.svdvals",
        numpy=Via("linalg.svd", lambda a: Case(a, compute_uv=False)),
        cases=[Case(WIDE)],
    )

    norm = Operator(
        np="linalg.norm",
        numpy=Via("linalg.norm", _numpy_norm),
        backward=True,
        cases=[
            Case(MATRIX),
            Case(SQUARE, axis=1),
            Case(SQUARE, axis=0).forward_only(),
            Case(Tensor(65536), ord=1, axis=0).only_on(*OTHER_NORMS).forward_only(),
            Case(MATRIX, ord="inf", axis=1).only_on(*OTHER_NORMS).forward_only(),
            Case(CUBE, ord="fro", axis=(1, 2)).forward_only(),
            Case(MATRIX, ord=1, axis=(0, 1)).only_on(*OTHER_NORMS).forward_only(),
            Case(WIDE, ord="nuc", axis=(0, 1)).only_on(*OTHER_NORMS),
        ],
    )
    vector_norm = Operator(
        np="linalg.vector_norm", numpy="linalg.norm", cases=[Case(Tensor(32, 64, 32), axis=(0, 2))]
    )
    matrix_norm = Operator(
        np="linalg.matrix_norm", numpy="linalg.norm", cases=[Case(CUBE, axis=(1, 2))]
    )

    trace = Operator(
        np="trace",
        aliases=["np.linalg.trace"],
        backward=True,
        cases=[
            Case(Tensor(2048, 16, 16), axis1=1, axis2=2),
            Case(Tensor(16, 16, 2048), offset=1).forward_only(),
        ],
    )
    diagonal = Operator(np="linalg.diagonal", numpy="diagonal", cases=[Case(Tensor(1024, 1024))])
    matrix_transpose = Operator(
        np="linalg.matrix_transpose",
        numpy=False,
        expect=lambda a: a.swapaxes(-1, -2),
        cases=[Case(CUBE)],
    )
    sumlogdiag = Operator(
        nd="linalg.sumlogdiag",
        aliases=["nd.linalg_sumlogdiag"],
        expect=_sumlogdiag,
        backward=True,
        cases=[Case(Tensor(1024, 16, 16, range=(1, 10)))],
    )
    extractdiag = Operator(
        nd="linalg.extractdiag",
        aliases=["nd.linalg_extractdiag"],
        expect=lambda a: a.diagonal(0, -2, -1),
        backward=True,
        cases=[Case(Tensor(2048, 16, 16))],
    )
    makediag = Operator(
        nd="linalg.makediag",
        aliases=["nd.linalg_makediag"],
        expect=_makediag,
        backward=True,
        cases=[Case(Tensor(2048, 16))],
    )
    extracttrian = Operator(
        nd="linalg.extracttrian",
        aliases=["nd.linalg_extracttrian"],
        expect=_extracttrian,
        backward=True,
        cases=[Case(CUBE), Case(MATRIX, lower=False).forward_only()],
    )
    maketrian = Operator(
        nd="linalg.maketrian",
        aliases=["nd.linalg_maketrian"],
        expect=_maketrian,
        backward=True,
        # The triangles of 64 matrices of 64x64.
        cases=[Case(Tensor(64, 2080))],
    )
