"""Short chains in which one operator meets the memory layout that another hands on.

oneDNN's convolution leaves its output in blocks of channels. What reads that output may have to
reorder it, or fall back to a slow kernel, and no single operator on fresh arrays shows this.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .core import Category, Model, Tensor
from .core.model_blocks import Arrays, block_of, layers, sequence

CHANNELS = 32


def _convolution() -> Any:
    """With a kernel of 1x1, it leaves most of the time to what follows."""
    return layers().nn.Conv2D(CHANNELS, 1)


def _joined(join: Callable[[Arrays, Any, Any], Any]) -> Any:
    """A convolution's output, joined with its input, which is in the plain layout."""
    return block_of(lambda F, net, x: join(F, net.convolution(x), x), convolution=_convolution())


def _chain(function: Callable[[], Any], *operators: str, quick: bool = False) -> Model:
    return Model(
        function,
        inputs=[Tensor(1, CHANNELS, 28, 28)],
        modes=["imperative", "hybrid"],
        passes=["forward"],
        quick=quick,
        operators=[*operators, "Convolution"],
    )


class Layouts(Category):
    """A convolution, and what reads its output."""

    # A graph adds in place unless the sum is its output, and only then is 2.0.0b1 slow.
    convolution_add = _chain(
        lambda: _joined(lambda F, y, x: F.relu(y + x)), "elemwise_add", "_npi_add", quick=True
    )
    convolution_concat = _chain(
        lambda: _joined(lambda F, y, x: F.concat([y, x], axis=1)), "Concat", "_npi_concatenate"
    )
    convolution_transpose = _chain(
        lambda: _joined(lambda F, y, x: y.transpose((0, 2, 3, 1))), "transpose", "_npi_transpose"
    )
    convolution_batch_norm = _chain(
        lambda: sequence(_convolution(), layers().nn.BatchNorm()), "BatchNorm"
    )
    convolution_pooling = _chain(
        lambda: sequence(_convolution(), layers().nn.MaxPool2D()), "Pooling"
    )
    convolution_dense = _chain(
        lambda: sequence(_convolution(), layers().nn.Dense(10)), "FullyConnected"
    )
