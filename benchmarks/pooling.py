"""Pooling over fixed, global and adaptive windows."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor
from .core.shapes import FEATURE_MAP
from .core.tensor import Shape

EARLY_MAP = Tensor(4, 32, 56, 56)
LAST_MAP = Tensor(4, 1024, 7, 7)
SMALL_MAP = Tensor(2, 64, 28, 28)
SIGNAL = Tensor(8, 64, 256)
VOLUME = Tensor(1, 16, 16, 28, 28)


def _window(data: Tensor, pool_type: str, size: int, stride: int, **options: Any) -> Case:
    rank = len(data.shape) - 2
    return Case(
        data, kernel=(size,) * rank, stride=(stride,) * rank, pool_type=pool_type, **options
    )


def _global(data: Tensor, pool_type: str) -> Case:
    # `npx.pooling` wants a kernel even where it ignores it.
    return Case(data, kernel=(1, 1), pool_type=pool_type, global_pool=True)


def _pool(data: Any, kernel: Shape, pool_type: str, **options: Any) -> Any:
    import numpy

    if options.pop("layout", None) == "NHWC":
        return _pool(data.transpose(0, 3, 1, 2), kernel, pool_type, **options).transpose(0, 2, 3, 1)
    if options.get("global_pool"):
        kernel = data.shape[2:]
    stride, pad = options.get("stride", kernel), options.get("pad", (0,) * len(kernel))
    full = options.get("pooling_convention") == "full"
    edges = [(p, p + full * (s - 1)) for p, s in zip(pad, stride, strict=True)]
    padded = numpy.pad(data.astype("float64"), [(0, 0), (0, 0), *edges], constant_values=numpy.nan)
    axes = tuple(range(-len(kernel), 0))
    slide: Any = numpy.lib.stride_tricks.sliding_window_view
    windows = slide(padded, kernel, axes)
    windows = windows[(slice(None), slice(None), *(slice(None, None, s) for s in stride))]
    if pool_type == "lp":
        return (windows ** options["p_value"]).sum(axes) ** (1 / options["p_value"])
    if pool_type == "avg" and options.get("count_include_pad", True):
        windows = numpy.nan_to_num(windows)
    reduce: Any = {"max": numpy.nanmax, "avg": numpy.nanmean, "sum": numpy.nansum}[pool_type]
    return reduce(windows, axes)


def _adaptive_average(data: Any, output_size: Shape) -> Any:
    import numpy

    for axis, count in enumerate(output_size, start=2):
        size = data.shape[axis]
        bins = [range(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
        data = numpy.stack([data.take(span, axis).mean(axis) for span in bins], axis)
    return data


class Pooling(Category):
    """Pooling over fixed, global and adaptive windows."""

    pooling = Operator(
        nd="Pooling",
        npx="pooling",
        backward=True,
        expect=_pool,
        cases=[
            _window(EARLY_MAP, "max", 3, 2),
            _window(FEATURE_MAP, "avg", 2, 2),
            _global(LAST_MAP, "avg"),
            *(
                case.only_in("nd")
                for case in (
                    _window(FEATURE_MAP, "max", 2, 2),
                    _window(SMALL_MAP, "max", 3, 2, pad=(1, 1)).training().forward_only(),
                    _window(SMALL_MAP, "max", 3, 2, pooling_convention="full"),
                    _window(Tensor(2, 3, 112, 112), "max", 2, 2).forward_only(),
                    _global(FEATURE_MAP, "max"),
                    # Inception's pooling branch.
                    _window(Tensor(1, 128, 17, 17), "avg", 3, 1, pad=(1, 1)),
                    _window(
                        SMALL_MAP, "avg", 3, 2, pad=(1, 1), count_include_pad=False
                    ).forward_only(),
                    _window(FEATURE_MAP, "sum", 2, 2),
                    _window(SMALL_MAP, "lp", 2, 2, p_value=2),
                    _window(SIGNAL, "max", 2, 2),
                    _window(SIGNAL, "avg", 2, 2).forward_only(),
                    _window(VOLUME, "max", 2, 2),
                    _window(VOLUME, "avg", 2, 2),
                    _window(Tensor(4, 28, 28, 64), "max", 3, 2, layout="NHWC").only_on(
                        ">=1.5", "layout"
                    ),
                    _window(FEATURE_MAP.but(dtype="float64"), "max", 3, 2),
                    _window(SMALL_MAP.but(dtype="float16"), "max", 2, 2).forward_only(),
                )
            ),
        ],
    )
    pooling_v1 = Operator(
        nd="Pooling_v1",
        backward=True,
        expect=_pool,
        cases=[_window(SMALL_MAP, "max", 3, 2), _window(SMALL_MAP, "avg", 2, 2).forward_only()],
    )
    adaptive_average = Operator(
        nd="contrib.AdaptiveAvgPooling2D",
        backward=True,
        expect=_adaptive_average,
        cases=[
            Case(FEATURE_MAP, output_size=(7, 7)),
            Case(LAST_MAP, output_size=(1, 1)),
            # Windows of unequal sizes, which overlap.
            Case(FEATURE_MAP, output_size=(6, 6)),
        ],
    )
