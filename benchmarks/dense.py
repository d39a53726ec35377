"""Dense layers, embeddings and dropout."""

from __future__ import annotations

import math
from typing import Any

from .core import Case, Category, Indices, Operator, Tensor
from .core.shapes import FEATURE_MAP

HIDDEN = Tensor(128, 1024)


def _dense(data: Tensor, units: int, bias: bool = True, **options: Any) -> Case:
    features = math.prod(data.shape[1:]) if options.get("flatten", True) else data.shape[-1]
    inputs = [data, data.but(shape=(units, features))]
    if bias:
        inputs.append(data.but(shape=(units,)))
    # The APIs disagree on the default of `no_bias`.
    return Case(*inputs, num_hidden=units, no_bias=not bias, **options)


def _lookup(tokens: tuple[int, ...], table: Tensor, dtype: str | None = None) -> Case:
    rows, width = table.shape
    options = {"dtype": table.dtype} if table.dtype else {}
    indices = Indices(*tokens, below=rows, dtype=dtype)
    return Case(indices, table, input_dim=rows, output_dim=width, **options)


def _affine(data: Any, weight: Any, bias: Any = 0, flatten: bool = True, **_: Any) -> Any:
    return (data.reshape(len(data), -1) if flatten else data) @ weight.T + bias


class Dense(Category):
    """Dense layers, embeddings and dropout."""

    fully_connected = Operator(
        nd="FullyConnected",
        npx="fully_connected",
        backward=True,
        expect=_affine,
        cases=[
            _dense(Tensor(64, 512), 512),
            # One sample through a classifier.
            _dense(Tensor(1, 1024), 1000),
            _dense(Tensor(2, 16, 768), 768, flatten=False),
            *(
                case.only_in("nd")
                for case in (
                    _dense(Tensor(8, 1024), 512),
                    _dense(Tensor(1024, 256), 10),
                    _dense(Tensor(32, 4096), 16),
                    _dense(Tensor(16, 128), 8000),
                    _dense(Tensor(512, 512), 1),
                    # So few features that the bias is much of the work.
                    _dense(Tensor(1024, 16), 256),
                    _dense(Tensor(256, 256), 256, bias=False),
                    _dense(Tensor(16, 64, 7, 7), 128),
                    _dense(Tensor(64, 256, dtype="float64"), 512),
                    _dense(Tensor(64, 512), 512).training().forward_only(),
                    _dense(Tensor(1, 1024), 1000).training().forward_only(),
                )
            ),
        ],
    )
    embedding = Operator(
        nd="Embedding",
        npx="embedding",
        backward=True,
        expect=lambda indices, table, **_: table[indices.astype(int)],
        cases=[
            _lookup((64, 128), Tensor(2000, 64)),
            _lookup((4, 128), Tensor(1000, 768), dtype="int32"),
            # A recommender's table, and one whose few rows are each hit many times.
            _lookup((8192,), Tensor(50000, 16), dtype="int64").only_in("nd"),
            _lookup((16, 128), Tensor(2, 128)).only_in("nd"),
            _lookup((16, 128), Tensor(2000, 64, dtype="float64")).only_in("nd"),
            _lookup((16, 128), Tensor(2000, 64, dtype="float16")).only_in("nd").forward_only(),
        ],
    )
    dropout = Operator(
        nd="Dropout",
        npx="dropout",
        backward=True,
        output="random",
        cases=[
            Case(HIDDEN, p=0.5).training(),
            Case(Tensor(512, 1024), p=0.5).forward_only(),
            # Whole channels at a time.
            Case(FEATURE_MAP, p=0.2, axes=(2, 3)).training().only_in("nd"),
            Case(HIDDEN, p=0.1, mode="always").only_in("nd").forward_only(),
            Case(Tensor(512, 1024), p=0).training().only_in("nd"),
            Case(HIDDEN.but(dtype="float64"), p=0.5).training().only_in("nd").forward_only(),
        ],
    )
