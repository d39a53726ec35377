"""Activation layers and the softmax family."""

from __future__ import annotations

import math
from typing import Any

from .core import Case, Category, Operator, Tensor
from .core.shapes import FEATURE_MAP

HIDDEN = Tensor(128, 1024)
# Batch, heads, queries, keys.
SCORES = Tensor(2, 12, 64, 64)
LOGITS = Tensor(256, 1024)
SOFTMAX_CASES = [
    Case(LOGITS, axis=-1),
    Case(HIDDEN, axis=0).only_in("nd"),
    Case(Tensor(8192, 10), axis=-1).only_in("nd"),
    # The classes of each pixel, as in segmentation.
    Case(Tensor(2, 21, 48, 48), axis=1).only_in("nd"),
    Case(HIDDEN, axis=-1, temperature=2.0).only_in("nd"),
]
MASKED = Tensor(1, 12, 64, 64)
MASKED_CASES = [
    Case(MASKED, Tensor(*MASKED.shape, dtype="bool"), axis=-1),
    Case(MASKED, Tensor(1, 1, 64, 64, dtype="bool"), axis=-1).only_in("npx"),
    Case(Tensor(128, 256), Tensor(128, 256, dtype="bool"), axis=0, temperature=2.0).only_in("nd"),
]


def _activation(data: Any, act_type: str) -> Any:
    import numpy

    x = data.astype("float64")
    softplus = numpy.logaddexp(0, x)
    return {
        "relu": numpy.maximum(x, 0),
        "sigmoid": numpy.exp(x - softplus),
        "tanh": numpy.tanh(x),
        "softrelu": softplus,
        "softsign": x / (1 + abs(x)),
        "log_sigmoid": x - softplus,
        "mish": x * numpy.tanh(softplus),
    }[act_type]


def _leaky_relu(data: Any, gamma: Any = None, *, act_type: str, slope: float = 0.25) -> Any:
    import numpy

    if act_type == "gelu":
        return data * (1 + numpy.vectorize(math.erf)(data / math.sqrt(2))) / 2
    if act_type == "selu":
        return 1.050701 * numpy.where(data > 0, data, 1.673263 * numpy.expm1(data))
    if act_type == "prelu":
        slope = gamma.reshape(-1, *[1] * (data.ndim - 2))
    return numpy.where(data > 0, data, slope * (numpy.expm1(data) if act_type == "elu" else data))


def _masked_softmax(data: Any, mask: Any, axis: int, temperature: float = 1.0) -> Any:
    import numpy

    weights = numpy.exp(data.astype("float64") / temperature) * mask
    return weights / weights.sum(axis, keepdims=True)


def _masked_log_softmax(data: Any, mask: Any, **options: Any) -> Any:
    import numpy

    with numpy.errstate(divide="ignore"):
        return numpy.log(_masked_softmax(data, mask, **options))


def _softmax(data: Any, length: Any = None, use_length: bool = False, **options: Any) -> Any:
    import numpy

    mask = numpy.arange(data.shape[-1]) < length[..., None] if use_length else True
    options.pop("dtype", None)
    return _masked_softmax(data, mask, **options)


class Activation(Category):
    """Activation layers and the softmax family."""

    activation = Operator(
        nd="Activation",
        npx="activation",
        backward=True,
        expect=_activation,
        cases=[
            Case(FEATURE_MAP, act_type="relu"),
            Case(HIDDEN, act_type="tanh"),
            Case(HIDDEN, act_type="sigmoid"),
            *(
                Case(HIDDEN, act_type=kind).only_in("nd")
                for kind in ("relu", "softrelu", "softsign")
            ),
            *(
                Case(HIDDEN, act_type=kind).only_in("nd").only_on(">=2.0.0b1", kind)
                for kind in ("log_sigmoid", "mish")
            ),
            *(
                Case(data, act_type="relu").only_in("nd").forward_only()
                for data in (
                    Tensor(4, 128, 256),
                    Tensor(2, 16, 8, 28, 28),
                    HIDDEN.but(dtype="float64"),
                    HIDDEN.but(dtype="float16"),
                )
            ),
            Case(FEATURE_MAP, act_type="relu").only_in("nd").training().forward_only(),
        ],
    )
    leaky_relu = Operator(
        nd="LeakyReLU",
        npx="leaky_relu",
        backward=True,
        expect=_leaky_relu,
        cases=[
            Case(FEATURE_MAP, act_type="leaky", slope=0.1),
            Case(HIDDEN, act_type="gelu").only_on(">=1.5", "gelu"),
            Case(Tensor(2, 64, 1024), act_type="leaky").only_in("nd"),
            Case(HIDDEN, act_type="elu").only_in("nd"),
            Case(HIDDEN, act_type="selu").only_in("nd"),
            Case(Tensor(1, 64, 28, 28), Tensor(64), act_type="prelu").only_in("nd"),
            Case(HIDDEN.but(dtype="float64"), act_type="leaky").only_in("nd").forward_only(),
        ],
    )
    hard_sigmoid = Operator(
        nd="hard_sigmoid",
        backward=True,
        expect=lambda data: (0.2 * data + 0.5).clip(0, 1),
        cases=[Case(HIDDEN.but(range=(-4, 4)))],
    )
    softmax = Operator(
        nd="softmax",
        npx="softmax",
        backward=True,
        expect=_softmax,
        cases=[
            *SOFTMAX_CASES,
            Case(SCORES, axis=-1),
            Case(
                SCORES,
                length=Tensor(2, 12, 64, dtype="int32", range=(16, 65)),
                axis=-1,
                use_length=True,
            ).only_on(">=1.6", "use_length"),
            Case(Tensor(24, 64, 64), axis=-1).only_in("nd"),
            Case(SCORES, axis=-1).only_in("nd").training().forward_only(),
            Case(Tensor(4, 32000), axis=-1).only_in("nd").forward_only(),
            Case(HIDDEN.but(dtype="float64"), axis=-1).only_in("nd"),
            Case(Tensor(256, 128, dtype="float16"), axis=-1).only_in("nd").forward_only(),
            Case(HIDDEN, axis=-1, dtype="float64")
            .only_in("nd")
            .forward_only()
            .only_on(">=1.5", "dtype"),
        ],
    )
    log_softmax = Operator(
        nd="log_softmax",
        npx="log_softmax",
        backward=True,
        expect=lambda data, **options: _masked_log_softmax(data, True, **options),
        cases=[
            *SOFTMAX_CASES,
            Case(HIDDEN.but(dtype="float64"), axis=-1).only_in("nd").forward_only(),
        ],
    )
    softmin = Operator(
        nd="softmin",
        backward=True,
        expect=lambda data, axis: _softmax(-data, axis=axis),
        cases=[Case(HIDDEN, axis=-1), Case(HIDDEN, axis=0)],
    )
    masked_softmax = Operator(
        nd="masked_softmax",
        npx="masked_softmax",
        backward=True,
        expect=_masked_softmax,
        cases=MASKED_CASES,
    )
    masked_log_softmax = Operator(
        nd="masked_log_softmax",
        npx="masked_log_softmax",
        backward=True,
        expect=_masked_log_softmax,
        cases=MASKED_CASES[:2],
    )
    softmax_activation = Operator(
        nd="SoftmaxActivation",
        backward=True,
        expect=lambda data, mode=None: _softmax(data, axis=1),
        cases=[Case(HIDDEN), Case(Tensor(2, 21, 48, 48), mode="channel")],
    )
