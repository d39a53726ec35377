"""Operators with kernels of their own for CSR and row-sparse arrays.

A backward pass is timed only where it stays sparse when the gradient of the output is dense.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .core import Case, Category, Indices, Operator, Same, Tensor
from .core.shapes import MATRIX
from .core.tensor import Shape
from .optimizer import adam_step, sgd_step

CSR = Tensor(1024, 1024, storage="csr", density=0.05)
DENSE = Tensor(1024, 1024)
# An embedding table, and the gradient of a batch that used a tenth of its rows.
TABLE = Tensor(8192, 128)
ROWS = TABLE.but(storage="row_sparse", density=0.1)
ALL_ROWS = TABLE.but(storage="row_sparse")
SQUARES = ALL_ROWS.but(range=(1, 2))
TOKENS = Indices(16, 128, below=8192)
# A batch of bags of words, which takes no gradient.
BAGS = Tensor(256, 8192, storage="csr", density=0.002, constant=True)
LABELS = Tensor(256, 1000, storage="csr", density=0.01, range=(0, 1), constant=True)
# For the slower kernels.
SMALL_CSR = MATRIX.but(storage="csr", density=0.05)
BOTH = [Case(CSR), Case(ROWS)]


def ascending(rng: Any, shape: Shape) -> Any:
    """Distinct rows of the table, in order."""
    return sorted(rng.choice(TABLE.shape[0], shape, replace=False))


def csr_columns(rng: Any, shape: Shape) -> Any:
    return [16 * (index % 64) for index in range(shape[0])]


def csr_row_starts(rng: Any, shape: Shape) -> Any:
    return [64 * row for row in range(shape[0])]


def _numpy(name: str) -> Callable[..., Any]:
    """NumPy's function as a check alone: on dense arrays it is no baseline for a sparse kernel."""

    def function(*args: Any, **kwargs: Any) -> Any:
        import numpy

        return getattr(numpy, name)(*args, **kwargs)

    return function


def _dot(a: Any, b: Any, transpose_a: bool = False, transpose_b: bool = False, **_: Any) -> Any:
    return (a.T if transpose_a else a) @ (b.T if transpose_b else b)


def _unchanged(data: Any, **_: Any) -> Any:
    return data


def _zeros(stype: str, shape: Shape) -> Any:
    return _numpy("zeros")(shape, "float32")


def _retain(data: Any, rows: Any) -> Any:
    kept = 0 * data
    kept[rows] = data[rows]
    return kept


def _look_up(tokens: Any, table: Any, **_: Any) -> Any:
    return table[tokens.astype(int)]


def _norm(data: Any) -> Any:
    return (data**2).sum() ** 0.5


def _lazy(step: Callable[..., Any]) -> Callable[..., Any]:
    """The same step, on only the rows that have a gradient unless `lazy_update` is off."""

    def lazy_step(weight: Any, grad: Any, *states: Any, lazy_update: bool = True, **kw: Any) -> Any:
        updated = step(weight, grad, *states, **kw)
        return _numpy("where")(grad.any(1, keepdims=True) | (not lazy_update), updated, weight)

    return lazy_step


def _adagrad_step(weight: Any, grad: Any, history: Any, *, lr: float, **_: Any) -> Any:
    return weight - lr * grad / (history + grad**2) ** 0.5


def _group_adagrad_step(weight: Any, grad: Any, history: Any, *, lr: float, **_: Any) -> Any:
    return weight - lr * grad / (history + (grad**2).mean(1, keepdims=True)) ** 0.5


def _update(*states: Tensor, weight: Tensor = ALL_ROWS, **options: Any) -> Case:
    return Case(weight, ROWS, *states, lr=0.01, **options, out=Same(0))


def _regression(path: str, expect: Callable[[Any, Any], Any]) -> Operator:
    """Only the backward pass reads the labels."""
    return Operator(nd=path, expect=expect, backward=True, cases=[Case(Tensor(256, 1000), LABELS)])


class Sparse(Category):
    """CSR and row-sparse arrays."""

    dot = Operator(
        nd="sparse.dot",
        expect=_dot,
        backward=True,
        cases=[
            # Only a row-sparse weight gets a row-sparse gradient, and with it the sparse kernel.
            Case(BAGS, Tensor(8192, 32)).forward_only(),
            Case(BAGS, Tensor(8192, 1)).forward_only(),
            Case(BAGS, Tensor(8192, 32, storage="row_sparse")),
            Case(BAGS, Tensor(256, 32), transpose_a=True).forward_only(),
            Case(BAGS, Tensor(256, 32), transpose_a=True, forward_stype="default").forward_only(),
            Case(Tensor(16, 512), SMALL_CSR).forward_only(),
            Case(Tensor(16, 512), SMALL_CSR, forward_stype="default").forward_only(),
            Case(
                Tensor(16, 512), SMALL_CSR, transpose_b=True, forward_stype="default"
            ).forward_only(),
            Case(BAGS.but(dtype="float64"), Tensor(8192, 32, dtype="float64")).forward_only(),
        ],
    )
    fully_connected = Operator(
        nd="sparse.FullyConnected",
        expect=lambda data, weight, bias, num_hidden: data @ weight.T + bias.T,
        cases=[
            Case(
                Tensor(32, 512),
                MATRIX.but(storage="row_sparse"),
                Tensor(512, 1, storage="row_sparse"),
                num_hidden=512,
            )
        ],
    )
    # 2.0.0b1 makes the table dense before it looks anything up.
    embedding = Operator(
        nd="sparse.Embedding",
        expect=_look_up,
        backward=True,
        cases=[
            Case(TOKENS, ALL_ROWS, input_dim=8192, output_dim=128, sparse_grad=True),
            Case(TOKENS, ROWS, input_dim=8192, output_dim=128, sparse_grad=True).forward_only(),
        ],
    )
    sparse_embedding = Operator(
        nd="contrib.SparseEmbedding",
        expect=_look_up,
        backward=True,
        cases=[Case(TOKENS, ALL_ROWS, input_dim=8192, output_dim=128)],
    )
    linear_regression = _regression("sparse.LinearRegressionOutput", lambda data, label: data)
    logistic_regression = _regression(
        "sparse.LogisticRegressionOutput", lambda data, label: 1 / (1 + _numpy("exp")(-data))
    )

    elemwise_add = Operator(
        nd="sparse.elemwise_add",
        expect=operator.add,
        cases=[Case(ROWS, ROWS), Case(CSR, CSR), Case(DENSE, CSR), Case(TABLE, ROWS)],
    )
    elemwise_sub = Operator(
        nd="sparse.elemwise_sub",
        expect=operator.sub,
        cases=[Case(ROWS, ROWS), Case(CSR, CSR), Case(CSR, DENSE)],
    )
    elemwise_mul = Operator(
        nd="sparse.elemwise_mul",
        expect=operator.mul,
        cases=[Case(ROWS, ROWS), Case(CSR, CSR), Case(TABLE, ROWS), Case(DENSE, CSR)],
    )
    add_n = Operator(
        nd="sparse.add_n",
        aliases=["nd.sparse.ElementWiseSum"],
        expect=lambda *arrays: sum(arrays),
        cases=[Case(ROWS, ROWS, ROWS, ROWS), Case(MATRIX, SMALL_CSR, MATRIX)],
    )
    broadcast_add = Operator(
        nd="sparse.broadcast_add", expect=operator.add, cases=[Case(SMALL_CSR, Tensor(512))]
    )
    broadcast_sub = Operator(
        nd="sparse.broadcast_sub", expect=operator.sub, cases=[Case(Tensor(512), SMALL_CSR)]
    )
    broadcast_mul = Operator(
        nd="sparse.broadcast_mul",
        expect=operator.mul,
        cases=[Case(CSR, Tensor(1024)), Case(CSR, Tensor(1024, 1))],
    )
    broadcast_div = Operator(
        nd="sparse.broadcast_div",
        expect=operator.truediv,
        cases=[Case(CSR, Tensor(1024, range=(1, 2)))],
    )
    # These four choose a kernel in Python, and are the way to the scalar ones.
    add = Operator(nd="sparse.add", expect=operator.add, cases=[Case(CSR, 2), Case(ROWS, 2)])
    subtract = Operator(nd="sparse.subtract", expect=operator.sub, cases=[Case(ROWS, 2)])
    multiply = Operator(
        nd="sparse.multiply", expect=operator.mul, cases=[Case(CSR, 2), Case(ROWS, 2)]
    )
    divide = Operator(nd="sparse.divide", expect=operator.truediv, cases=[Case(CSR, 2)])

    # Every function that keeps zeros shares one wrapper around its dense kernel.
    absolute = Operator(nd="sparse.abs", expect=abs, cases=BOTH)
    relu = Operator(nd="sparse.relu", expect=lambda data: data.clip(0), cases=BOTH)
    square = Operator(nd="sparse.square", expect=_numpy("square"), cases=BOTH)
    sqrt = Operator(nd="sparse.sqrt", expect=_numpy("sqrt"), cases=[Case(ROWS.but(range=(1, 2)))])
    tanh = Operator(nd="sparse.tanh", expect=_numpy("tanh"), cases=[Case(CSR)])
    clip = Operator(
        nd="sparse.clip",
        expect=_numpy("clip"),
        cases=[
            Case(ROWS, a_min=-0.5, a_max=0.5),
            Case(CSR, a_min=-0.5, a_max=0.5).fault(
                "<1.5", "it picks a row-sparse output for a CSR input, and raises"
            ),
        ],
    )

    total = Operator(
        nd="sparse.sum", expect=_numpy("sum"), cases=[Case(CSR, axis=1), Case(CSR, axis=0)]
    )
    mean = Operator(
        nd="sparse.mean", expect=_numpy("mean"), cases=[Case(CSR, axis=1), Case(CSR, axis=0)]
    )
    norm = Operator(nd="sparse.norm", expect=_norm, cases=BOTH)
    getnnz = Operator(
        nd="contrib.getnnz", expect=_numpy("count_nonzero"), cases=[Case(CSR, axis=1), Case(CSR)]
    )

    slicing = Operator(
        nd="sparse.slice",
        expect=lambda data, begin, end: data[tuple(map(slice, begin, end))],
        cases=[Case(CSR, begin=(128,), end=(896,)), Case(CSR, begin=(0, 256), end=(1024, 768))],
    )
    take = Operator(
        nd="take",
        expect=lambda data, rows: _look_up(rows, data),
        cases=[Case(CSR, Indices(1024, below=1024)).only_on(">=1.4", "a CSR kernel")],
    )
    concat = Operator(
        nd="sparse.concat",
        expect=lambda *arrays, dim: _numpy("concatenate")(arrays, dim),
        cases=[Case(CSR, CSR, dim=0)],
    )
    where = Operator(
        nd="sparse.where",
        expect=_numpy("where"),
        backward=True,
        cases=[Case(SMALL_CSR.but(constant=True), MATRIX, MATRIX)],
    )
    retain = Operator(
        nd="sparse.retain",
        expect=_retain,
        backward=True,
        cases=[
            Case(data, Tensor(1024, dtype="int64", fill=ascending)) for data in (ALL_ROWS, ROWS)
        ],
    )

    cast_storage = Operator(
        nd="cast_storage",
        expect=_unchanged,
        cases=[
            Case(MATRIX.but(density=0.05), stype="csr"),
            Case(TABLE.but(density=0.001), stype="row_sparse"),
            Case(MATRIX, stype="row_sparse"),
            Case(CSR, stype="default"),
            Case(ROWS, stype="default"),
            Case(CSR, stype="csr"),
            Case(ROWS, stype="row_sparse"),
        ],
    )
    csr_matrix = Operator(
        nd="sparse.csr_matrix",
        cases=[
            Case(
                (
                    Tensor(65536),
                    Tensor(65536, dtype="int64", fill=csr_columns),
                    Tensor(1025, dtype="int64", fill=csr_row_starts),
                ),
                shape=(1024, 1024),
            ),
            Case(MATRIX.but(storage="host", density=0.05)),
        ],
    )
    row_sparse_array = Operator(
        nd="sparse.row_sparse_array",
        cases=[
            Case(
                (Tensor(1024, 128), Tensor(1024, dtype="int64", fill=ascending)), shape=TABLE.shape
            ),
            Case(MATRIX.but(storage="host")),
        ],
    )
    array = Operator(nd="sparse.array", expect=_unchanged, cases=BOTH)
    zeros = Operator(
        nd="sparse.zeros",
        expect=_zeros,
        cases=[Case("csr", CSR.shape), Case("row_sparse", TABLE.shape)],
    )
    empty = Operator(nd="sparse.empty", output="undefined", cases=[Case("csr", CSR.shape)])
    zeros_like = Operator(nd="sparse.zeros_like", expect=_numpy("zeros_like"), cases=BOTH)

    sgd = Operator(
        nd="sparse.sgd_update",
        expect=_lazy(sgd_step),
        cases=[_update(), _update(weight=TABLE), _update(wd=0.0001, lazy_update=False)],
    )
    sgd_mom = Operator(
        nd="sparse.sgd_mom_update",
        expect=_lazy(sgd_step),
        cases=[
            _update(ALL_ROWS, momentum=0.9),
            # Weight decay keeps the momentum of the rows with no gradient from turning denormal.
            _update(TABLE, momentum=0.9, wd=0.0001, lazy_update=False),
        ],
    )
    adam = Operator(
        nd="sparse.adam_update", expect=_lazy(adam_step), cases=[_update(ALL_ROWS, SQUARES)]
    )
    adagrad = Operator(nd="sparse.adagrad_update", expect=_adagrad_step, cases=[_update(SQUARES)])
    group_adagrad = Operator(
        nd="contrib.group_adagrad_update",
        expect=_group_adagrad_step,
        cases=[_update(Tensor(8192, 1, range=(1, 2)), weight=TABLE)],
    )
    ftrl = Operator(nd="sparse.ftrl_update", cases=[_update(ALL_ROWS, SQUARES)])
