"""Layers that normalise over the batch, the channels or the features."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor
from .core.shapes import FEATURE_MAP
from .core.tensor import Shape

SMALL_MAP = Tensor(2, 64, 28, 28)
ONE_MAP = Tensor(1, 64, 28, 28)
CHANNELS_LAST = Tensor(2, 28, 28, 64)
# Tokens and features of BERT-base.
TOKENS = Tensor(512, 768)


def _scaled(data: Tensor, count: int, **options: Any) -> Case:
    """The data, with `count` scales and as many shifts."""
    vector = Tensor(count, dtype=data.dtype)
    return Case(data, vector, vector, **options)


def _layer(data: Tensor, axis: int) -> Case:
    return _scaled(data, data.shape[axis], axis=axis)


def _batch(data: Tensor, **options: Any) -> Case:
    # Half-precision data keeps its parameters and statistics in float32.
    dtype = None if data.dtype == "float16" else data.dtype
    vector = Tensor(data.shape[options.get("axis", 1)], dtype=dtype)
    mean = vector.but(constant=True)
    return Case(data, vector, vector, mean, mean.but(range=(1, 2)), fix_gamma=False, **options)


def _inference(data: Tensor, **options: Any) -> Case:
    return _batch(data, **options).forward_only()


def _affine(data: Any, gamma: Any, beta: Any, axis: int) -> Any:
    return (data.swapaxes(axis, -1) * gamma + beta).swapaxes(axis, -1)


def _standardise(data: Any, axes: int | Shape, eps: float) -> Any:
    data = data.astype("float64")
    return (data - data.mean(axes, keepdims=True)) / (data.var(axes, keepdims=True) + eps) ** 0.5


def _layer_norm(data: Any, gamma: Any, beta: Any, axis: int) -> Any:
    return _affine(_standardise(data, axis, 1e-5), gamma, beta, axis)


def _instance_norm(data: Any, gamma: Any, beta: Any) -> Any:
    return _affine(_standardise(data, tuple(range(2, data.ndim)), 1e-3), gamma, beta, 1)


def _group_norm(data: Any, gamma: Any, beta: Any, num_groups: int, eps: float) -> Any:
    groups = _standardise(data.reshape(len(data), num_groups, -1), 2, eps)
    return _affine(groups.reshape(len(data), len(gamma), -1), gamma, beta, 1).reshape(data.shape)


def _l2_normalise(data: Any, mode: str) -> Any:
    spatial = tuple(range(2, data.ndim))
    axes = {"instance": (1, *spatial), "channel": 1, "spatial": spatial}[mode]
    return data / (data**2).sum(axes, keepdims=True) ** 0.5


def _lrn(data: Any, nsize: int) -> Any:
    import numpy

    squares = numpy.pad(data**2, [(0, 0), (nsize // 2, nsize // 2), (0, 0), (0, 0)])
    mean = sum(squares[:, i : i + data.shape[1]] for i in range(nsize)) / nsize
    return data / (2 + 1e-4 * mean) ** 0.75


class Normalisation(Category):
    """Batch, layer, group, instance, L2 and local response normalisation."""

    batch_norm = Operator(
        nd="BatchNorm",
        npx="batch_norm",
        backward=True,
        cases=[
            _inference(FEATURE_MAP),
            _batch(FEATURE_MAP).training(),
            *(
                case.only_in("nd")
                for case in (
                    _batch(FEATURE_MAP, use_global_stats=True).training(),
                    _inference(Tensor(4, 512, 7, 7)),
                    _batch(Tensor(4, 512, 7, 7)).training(),
                    # A channel count that fills no vector register.
                    _inference(Tensor(4, 3, 112, 112)),
                    _batch(Tensor(4, 3, 112, 112)).training(),
                    _inference(CHANNELS_LAST, axis=3),
                    _batch(CHANNELS_LAST, axis=3).training(),
                    _inference(Tensor(128, 1024)),
                    _batch(Tensor(128, 1024)).training(),
                    _inference(Tensor(8, 64, 256)),
                    _batch(Tensor(8, 64, 256)).training(),
                    _inference(Tensor(2, 16, 8, 28, 28)),
                    _batch(Tensor(2, 16, 8, 28, 28)).training(),
                    _batch(SMALL_MAP.but(dtype="float64")).training(),
                    _inference(ONE_MAP.but(dtype="float16")),
                )
            ),
        ],
    )
    batch_norm_with_relu = Operator(
        nd="contrib.BatchNormWithReLU",
        npx="batch_norm_with_relu",
        backward=True,
        cases=[_inference(FEATURE_MAP), _batch(FEATURE_MAP).training()],
    )
    sync_batch_norm = Operator(
        nd="contrib.SyncBatchNorm",
        npx="sync_batch_norm",
        backward=True,
        cases=[_inference(SMALL_MAP, key="bn"), _batch(SMALL_MAP, key="bn").training()],
    )
    layer_norm = Operator(
        nd="LayerNorm",
        npx="layer_norm",
        backward=True,
        expect=_layer_norm,
        cases=[
            _layer(TOKENS, -1).forward_only(),
            # The gradient costs many times as much.
            _layer(Tensor(128, 768), -1),
            _layer(Tensor(2, 32, 1024), -1).only_in("nd"),
            _layer(Tensor(2048, 32), -1).only_in("nd"),
            _layer(ONE_MAP, 1),
            _layer(Tensor(256, 256), 0).only_in("nd"),
            _layer(Tensor(128, 768, dtype="float64"), -1).only_in("nd").forward_only(),
            _layer(Tensor(256, 128, dtype="float16"), -1).only_in("nd").forward_only(),
        ],
    )
    group_norm = Operator(
        nd="GroupNorm",
        npx="group_norm",
        backward=True,
        expect=_group_norm,
        cases=[
            # 1.x has a scale for each group and 2.0 one for each channel: here they are the same.
            _scaled(Tensor(4, 32, 28, 28), 32, num_groups=32, eps=0.001),
            _scaled(SMALL_MAP, 64, num_groups=8, eps=0.001).only_on(">=2", "a scale per channel"),
            _scaled(SMALL_MAP, 8, num_groups=8, eps=0.001)
            .only_in("nd")
            .only_on("<2", "a scale per group"),
        ],
    )
    instance_norm = Operator(
        nd="InstanceNorm",
        npx="instance_norm",
        backward=True,
        expect=_instance_norm,
        cases=[_scaled(ONE_MAP, 64), _scaled(Tensor(4, 256, 32), 256).only_in("nd")],
    )
    l2_normalization = Operator(
        nd="L2Normalization",
        backward=True,
        expect=_l2_normalise,
        cases=[
            Case(Tensor(256, 512), mode="instance"),
            Case(SMALL_MAP, mode="channel"),
            Case(SMALL_MAP, mode="spatial"),
        ],
    )
    lrn = Operator(
        nd="LRN",
        backward=True,
        expect=_lrn,
        # AlexNet's first, a narrower window, and the first in training.
        cases=[
            Case(Tensor(1, 64, 27, 27), nsize=5),
            Case(Tensor(2, 20, 28, 28), nsize=3),
            Case(Tensor(1, 64, 27, 27), nsize=5).training().forward_only(),
        ],
    )
