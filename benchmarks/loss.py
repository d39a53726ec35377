"""Losses, and the output layers whose gradient is that of a loss."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Indices, Operator, Tensor

LOGITS = Tensor(128, 1000)
CLASSES = Indices(128, below=1000)
PREDICTIONS = Tensor(512, 512)
TARGETS = PREDICTIONS.but(constant=True)


def _softmax(data: Any, *_: Any, **__: Any) -> Any:
    import numpy

    weights = numpy.exp(data)
    return weights / weights.sum(1, keepdims=True)


def _cross_entropy(data: Any, labels: Any) -> Any:
    import numpy

    return -numpy.log(_softmax(data)[range(len(data)), labels.astype(int)]).sum()


def _logistic(data: Any, _: Any) -> Any:
    import numpy

    return 1 / (1 + numpy.exp(-data))


def _smooth_l1(data: Any, scalar: float) -> Any:
    import numpy

    knee = scalar**-2
    return numpy.where(abs(data) < knee, data**2 / (2 * knee), abs(data) - knee / 2)


def _unchanged(data: Any, *_: Any, **__: Any) -> Any:
    return data


class Loss(Category):
    """Losses and output layers."""

    softmax_output = Operator(
        nd="SoftmaxOutput",
        aliases=["nd.Softmax"],
        backward=True,
        expect=_softmax,
        cases=[
            Case(LOGITS, CLASSES),
            Case(Tensor(8192, 10), Indices(8192, below=10), smooth_alpha=0.1),
            # A class for each pixel, as in segmentation.
            Case(
                Tensor(2, 21, 2304),
                Indices(2, 2304, below=21),
                multi_output=True,
                use_ignore=True,
                ignore_label=0,
            ),
        ],
    )
    softmax_cross_entropy = Operator(
        nd="softmax_cross_entropy",
        backward=True,
        expect=_cross_entropy,
        cases=[Case(LOGITS, CLASSES), Case(Tensor(8192, 10), Indices(8192, below=10))],
    )
    svm_output = Operator(
        nd="SVMOutput",
        backward=True,
        expect=_unchanged,
        cases=[Case(LOGITS, CLASSES), Case(LOGITS, CLASSES, use_linear=True)],
    )
    linear_regression_output = Operator(
        nd="LinearRegressionOutput",
        backward=True,
        expect=_unchanged,
        cases=[Case(PREDICTIONS, TARGETS)],
    )
    logistic_regression_output = Operator(
        nd="LogisticRegressionOutput",
        backward=True,
        expect=_logistic,
        cases=[Case(PREDICTIONS, Indices(512, 512, below=2))],
    )
    mae_regression_output = Operator(
        nd="MAERegressionOutput",
        backward=True,
        expect=_unchanged,
        cases=[Case(PREDICTIONS, TARGETS)],
    )
    make_loss = Operator(
        nd="MakeLoss",
        backward=True,
        expect=_unchanged,
        cases=[Case(PREDICTIONS), Case(PREDICTIONS, normalization="valid")],
    )
    smooth_l1 = Operator(
        nd="smooth_l1",
        npx="smooth_l1",
        backward=True,
        expect=_smooth_l1,
        cases=[Case(Tensor(32768, 4, range=(-2, 2)), scalar=1.0)],
    )
    ctc_loss = Operator(
        # The one name that every release has.
        nd="contrib.CTCLoss",
        npx="ctc_loss",
        aliases=["nd.CTCLoss", "nd.ctc_loss", "nd.contrib.ctc_loss"],
        backward=True,
        # Steps, batch, alphabet. The blank is the first letter, unless the case says otherwise.
        cases=[
            Case(Tensor(50, 8, 29), Tensor(8, 12, range=(1, 29), integer=True)),
            Case(Tensor(20, 4, 1000), Indices(4, 5, below=999), blank_label="last").only_in("nd"),
        ],
    )
    hawkesll = Operator(
        nd="contrib.hawkesll",
        backward=True,
        cases=[
            Case(
                # Background rates, branching ratios, decay rates and starting states of 8 marks.
                Tensor(64, 8, range=(1, 2)),
                Tensor(8, range=(0, 1)),
                Tensor(8, range=(1, 2)),
                Tensor(64, 8, range=(0, 1), constant=True),
                # The events' lags and marks, their count, and a period that holds them all.
                Tensor(64, 128, range=(0, 0.1), constant=True),
                Indices(64, 128, below=8, dtype="int32"),
                Tensor(64, range=(64, 129), integer=True),
                Tensor(64, range=(13, 14), constant=True),
            )
        ],
    )
