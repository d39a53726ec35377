"""What a program pays beside its kernels: the import, a block's call, and each new shape."""

from __future__ import annotations

import itertools
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from .core import Case, Category, Scenario, Tensor
from .core.scenario import gluon_api
from .core.worker import runtime

# With this stride, a 3x3 window fits twice into each of these sides. So every shape is the same
# work for a kernel, and what remains is the cost of meeting it for the first time.
STRIDE = 64
SIDES = range(STRIDE + 3, 2 * STRIDE + 3)
CHANNELS = 3
PIXELS = Tensor(CHANNELS * SIDES[-1] ** 2)
WEIGHT = Tensor(16, CHANNELS, 3, 3)
# oneDNN's kernels are kept for the life of the process, so no load of a case starts from the top.
# A step that shares no factor with their number reaches all shapes, and mixes small with large.
_UNSEEN = (divmod(index * 1571 % len(SIDES) ** 2, len(SIDES)) for index in range(len(SIDES) ** 2))


def import_mxnet() -> Callable[[], Any]:
    # The interpreter's own start takes a hundredth of the time. Its exit is left out.
    command = [sys.executable, "-P", "-c", "import os, mxnet; os._exit(0)"]
    return lambda: subprocess.run(command, check=True, stdin=subprocess.DEVNULL).returncode


def hybridized_block(data: Any, layers: int, static: bool = False) -> Callable[[], Any]:
    mx = runtime.mxnet()
    block = mx.gluon.nn.HybridSequential()
    width = data.shape[1]
    block.add(*(mx.gluon.nn.Dense(width, in_units=width) for _ in range(layers)))
    block.initialize(mx.init.Constant(1 / width))
    block.hybridize(static_alloc=static, static_shape=static)
    return lambda: block(data)


def convolution_shapes(pixels: Any, weight: Any, shape: str) -> Callable[[], Any]:
    convolve = runtime.resolve("nd.Convolution" if gluon_api() == "nd" else "npx.convolution")
    options = {"kernel": (3, 3), "stride": (STRIDE, STRIDE), "num_filter": weight.shape[0]}
    # The first call gives the output that builds are compared by, so its shape is always the same.
    places = itertools.chain([(0, 0)], _UNSEEN if shape == "new" else itertools.repeat((32, 32)))

    def call() -> Any:
        if (place := next(places, None)) is None:
            raise RuntimeError(f"this process has seen all {len(SIDES) ** 2} shapes")
        height, width = SIDES[place[0]], SIDES[place[1]]
        image = pixels[: CHANNELS * height * width].reshape((1, CHANNELS, height, width))
        return convolve(image, weight, no_bias=True, **options)

    return call


class Framework(Category):
    """What a program pays beside its kernels."""

    block = Scenario(
        hybridized_block,
        [
            Case(Tensor(1, 2), layers=1),
            Case(Tensor(1, 2), layers=1, static=True),
            # A call also pays for each parameter.
            Case(Tensor(1, 2), layers=32),
            Case(Tensor(1, 2), layers=32, static=True),
        ],
    )
    shapes = Scenario(
        convolution_shapes, [Case(PIXELS, WEIGHT, shape="new"), Case(PIXELS, WEIGHT, shape="seen")]
    )
    importing = Scenario(import_mxnet, [Case()], separate_process=True, quick=False)
