"""Convolutions, their transposes, and the patch operators behind them."""

from __future__ import annotations

import itertools
from typing import Any

from .core import Case, Category, Operator, Tensor, Via
from .core.tensor import Shape

SAME: dict[str, Any] = {"pad": (1, 1)}
HALVING: dict[str, Any] = {"stride": (2, 2), "pad": (1, 1)}


def _layer(inputs: list[Tensor], filters: int, bias: bool, **options: Any) -> Case:
    """The last of `inputs` is the weight."""
    weight = inputs[-1]
    options = {"kernel": weight.shape[2:], "num_filter": filters, **options}
    if bias:
        # Deconvolution has no bias unless it is told to.
        return Case(*inputs, weight.but(shape=(filters,)), **options, no_bias=False)
    return Case(*inputs, **options, no_bias=True)


def _conv(data: Tensor, filters: int, kernel: Shape, bias: bool = False, **options: Any) -> Case:
    weight = data.but(shape=(filters, data.shape[1] // options.get("num_group", 1), *kernel))
    return _layer([data, weight], filters, bias, **options)


def _deconv(data: Tensor, filters: int, kernel: Shape, bias: bool = False, **options: Any) -> Case:
    weight = data.but(shape=(data.shape[1], filters // options.get("num_group", 1), *kernel))
    return _layer([data, weight], filters, bias, **options)


def _deformable(groups: int = 1, modulated: bool = False) -> Case:
    # The gradient jumps at whole offsets.
    inputs = [Tensor(1, 8, 14, 14), Tensor(1, 18 * groups, 14, 14, range=(0.1, 0.9))]
    if modulated:
        inputs.append(Tensor(1, 9 * groups, 14, 14, range=(0, 1)))
    options = {"num_deformable_group": groups} if groups > 1 else {}
    return _layer([*inputs, Tensor(32, 8, 3, 3)], 32, bias=False, **SAME, **options)


def _patches(data: Any, kernel: Shape, **options: Any) -> Any:
    """Batch, channels, kernel positions, then the output's spatial axes."""
    import numpy

    ones = (1,) * len(kernel)
    pad = options.get("pad", (0,) * len(kernel))
    padded: Any = numpy.pad(data, [(0, 0), (0, 0), *zip(pad, pad, strict=True)])
    steps = zip(kernel, options.get("stride", ones), options.get("dilate", ones), strict=True)
    taps = [[slice(i * d, (i + 1 - k) * d or None, s) for i in range(k)] for k, s, d in steps]
    return numpy.stack([padded[(..., *tap)] for tap in itertools.product(*taps)], axis=2)


def _convolve(data: Any, weight: Any, bias: Any = None, num_group: int = 1, **options: Any) -> Any:
    patches = _patches(data, **options)
    filters = weight.reshape(num_group, len(weight) // num_group, -1)
    result = filters @ patches.reshape(len(data), num_group, filters.shape[2], -1)
    if bias is not None:
        result += bias.reshape(num_group, -1, 1)
    return result.reshape(len(data), len(weight), *patches.shape[3:])


def _deconvolve(data: Any, weight: Any, bias: Any = None, **options: Any) -> Any:
    """Convolve the input, with zeros between its elements, with the mirrored kernel."""
    import numpy

    kernel, groups = options["kernel"], options.get("num_group", 1)
    stride = options.get("stride", (1,) * len(kernel))
    sizes = [(n - 1) * s + 1 for n, s in zip(data.shape[2:], stride, strict=True)]
    spread: Any = numpy.zeros((*data.shape[:2], *sizes), data.dtype)
    spread[(..., *(slice(None, None, s) for s in stride))] = data
    swapped = weight.reshape(groups, -1, *weight.shape[1:]).swapaxes(1, 2)
    mirrored = swapped.reshape(options["num_filter"], len(weight) // groups, -1)[..., ::-1]
    pad = [k - 1 - p for k, p in zip(kernel, options.get("pad", (0,) * len(kernel)), strict=True)]
    return _convolve(spread, mirrored, bias, groups, kernel=kernel, pad=pad)


def _im2col(data: Any, **options: Any) -> Any:
    patches = _patches(data, **options)
    return patches.reshape(len(data), patches.shape[1] * patches.shape[2], -1)


class Convolution(Category):
    """Convolution, plain and deformable, with im2col and correlation."""

    convolution = Operator(
        nd="Convolution",
        npx="convolution",
        backward=True,
        expect=_convolve,
        cases=[
            # ResNet's 3x3 and 1x1 layers, and MobileNet's depthwise one.
            _conv(Tensor(1, 64, 28, 28), 64, (3, 3), **SAME),
            _conv(Tensor(2, 256, 14, 14), 64, (1, 1)),
            _conv(Tensor(1, 64, 28, 28), 64, (3, 3), **SAME, num_group=64),
            *(
                case.only_in("nd")
                for case in (
                    _conv(Tensor(1, 3, 112, 112), 32, (7, 7), stride=(2, 2), pad=(3, 3)),
                    _conv(Tensor(2, 64, 28, 28), 64, (3, 3), **HALVING),
                    _conv(Tensor(2, 128, 28, 28), 128, (1, 1), stride=(2, 2)),
                    _conv(Tensor(1, 256, 7, 7), 128, (3, 3), **SAME),
                    _conv(Tensor(2, 128, 14, 14), 128, (3, 3), **SAME, num_group=32),
                    _conv(Tensor(1, 32, 56, 56), 32, (3, 3), **HALVING, num_group=32),
                    _conv(Tensor(1, 32, 28, 28), 32, (3, 3), dilate=(2, 2), pad=(2, 2)),
                    _conv(Tensor(1, 96, 14, 14), 96, (5, 5), pad=(2, 2), num_group=96),
                    # Squeeze-and-excitation's one pixel, and channel counts that are odd.
                    _conv(Tensor(16, 512, 1, 1), 128, (1, 1), bias=True),
                    _conv(Tensor(2, 19, 28, 28), 21, (3, 3), bias=True, **SAME),
                    _conv(Tensor(16, 1, 28, 28), 20, (5, 5), bias=True),
                    _conv(Tensor(1, 64, 17, 17), 64, (1, 7), pad=(0, 3)).forward_only(),
                    _conv(Tensor(2, 64, 256), 64, (3,), bias=True, pad=(1,)),
                    _conv(Tensor(1, 16, 4, 10, 10), 16, (3, 3, 3), pad=(1, 1, 1)),
                    _conv(Tensor(1, 32, 28, 28, dtype="float64"), 32, (3, 3), **SAME),
                    # In training, oneDNN reorders the weights in every call.
                    _conv(Tensor(1, 64, 28, 28), 64, (3, 3), **SAME).training().forward_only(),
                    _conv(Tensor(1, 256, 7, 7), 128, (3, 3), **SAME).training().forward_only(),
                    _conv(Tensor(2, 256, 14, 14), 64, (1, 1)).training().forward_only(),
                )
            ),
        ],
    )
    convolution_v1 = Operator(
        nd="Convolution_v1",
        backward=True,
        expect=_convolve,
        cases=[_conv(Tensor(1, 32, 14, 14), 64, (3, 3), **SAME)],
    )
    deformable_convolution = Operator(
        nd=Via("contrib.DeformableConvolution", only_on=(">=1.5", "the CPU kernel")),
        npx="deformable_convolution",
        backward=True,
        cases=[_deformable(), _deformable(groups=4).forward_only()],
    )
    modulated_deformable_convolution = Operator(
        nd="contrib.ModulatedDeformableConvolution",
        npx="modulated_deformable_convolution",
        # Its gradient is implemented for GPUs alone.
        cases=[_deformable(modulated=True)],
    )
    im2col = Operator(
        nd="im2col",
        backward=True,
        expect=_im2col,
        cases=[
            Case(Tensor(2, 32, 28, 28), kernel=(3, 3), **SAME),
            Case(Tensor(2, 3, 112, 112), kernel=(4, 4), stride=(4, 4)),
        ],
    )
    col2im = Operator(
        nd="col2im",
        backward=True,
        cases=[
            Case(Tensor(2, 288, 784), output_size=(28, 28), kernel=(3, 3), **SAME),
            Case(Tensor(2, 48, 784), output_size=(112, 112), kernel=(4, 4), stride=(4, 4)),
        ],
    )
    correlation = Operator(
        nd="Correlation",
        backward=True,
        cases=[
            Case(Tensor(1, 32, 24, 24), Tensor(1, 32, 24, 24), max_displacement=2, pad_size=2),
            Case(Tensor(1, 8, 24, 24), Tensor(1, 8, 24, 24), kernel_size=3, is_multiply=False),
        ],
    )


class Deconvolution(Category):
    """Transposed convolution."""

    deconvolution = Operator(
        nd="Deconvolution",
        npx="deconvolution",
        backward=True,
        expect=_deconvolve,
        cases=[
            # A DCGAN generator's layer.
            _deconv(Tensor(2, 64, 16, 16), 32, (4, 4), **HALVING),
            *(
                case.only_in("nd")
                for case in (
                    # U-Net's upsampling, and the bilinear kind with a kernel for each channel.
                    _deconv(Tensor(1, 64, 28, 28), 32, (2, 2), stride=(2, 2)),
                    _deconv(Tensor(1, 21, 28, 28), 21, (4, 4), **HALVING, num_group=21),
                    _deconv(Tensor(1, 32, 28, 28), 32, (3, 3), **SAME),
                    _deconv(Tensor(2, 32, 32, 32), 3, (4, 4), bias=True, **HALVING),
                    _deconv(Tensor(4, 64, 128), 32, (4,), stride=(2,), pad=(1,)),
                    _deconv(Tensor(1, 16, 8, 8, 8), 16, (2, 2, 2), stride=(2, 2, 2)).only_on(
                        ">=1.9, !=2.0.0a0", "3-D on a CPU"
                    ),
                    _deconv(Tensor(1, 32, 16, 16, dtype="float64"), 32, (4, 4), **HALVING),
                    _deconv(Tensor(2, 64, 16, 16), 32, (4, 4), **HALVING).training().forward_only(),
                )
            ),
        ],
    )
