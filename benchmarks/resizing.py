"""Operators that resize feature maps, or sample them on a grid."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor
from .core.tensor import Shape

FEATURES = Tensor(2, 32, 28, 28)
IMAGES = Tensor(2, 3, 128, 128)


def affine(rng: Any, shape: Shape) -> Any:
    """Transforms close to the identity, as a localisation network gives."""
    sixty_fourths = rng.integers(-12, 13, shape)
    sixty_fourths[:, ::4] += 48
    return sixty_fourths / 64


def _upsample(*arrays: Any, scale: int, sample_type: str, **options: Any) -> Any:
    import numpy

    if sample_type == "bilinear":
        return _deconvolve(arrays[0], arrays[1], scale)
    side = arrays[0].shape[2] * scale
    factors = [side // array.shape[2] for array in arrays]
    grown = [a.repeat(n, 2).repeat(n, 3) for a, n in zip(arrays, factors, strict=True)]
    return sum(grown) if options.get("multi_input_mode") == "sum" else numpy.concatenate(grown, 1)


def _deconvolve(data: Any, weight: Any, scale: int) -> Any:
    """One filter for each channel, of twice an even `scale`."""
    import numpy

    height, width = (side * scale for side in data.shape[2:])
    full = numpy.zeros((*data.shape[:2], height + scale, width + scale), data.dtype)
    for y, x in numpy.ndindex(*weight.shape[2:]):
        tap = weight[:, 0, y, x, None, None]
        full[:, :, y : y + height : scale, x : x + width : scale] += data * tap
    pad = scale // 2
    return full[:, :, pad:-pad, pad:-pad]


def _resize(data: Any, like: Any = None, align_corners: bool = True, **size: Any) -> Any:
    import numpy

    for axis, name in ((2, "height"), (3, "width")):
        old = data.shape[axis]
        if like is None:
            new = size.get(name) or int(old * size[f"scale_{name}"])
        else:
            new = like.shape[axis]
        if align_corners:
            places = numpy.linspace(0, old - 1, new)
        else:
            places = (numpy.arange(new) + 0.5) * old / new - 0.5
        weights = numpy.array([numpy.interp(places, range(old), unit) for unit in numpy.eye(old)])
        data = numpy.moveaxis(numpy.tensordot(data, weights, (axis, 0)), -1, axis)
    return data


def _grid(data: Any, transform_type: str, target_shape: Shape = ()) -> Any:
    import numpy

    height, width = target_shape or data.shape[2:]
    x, y = numpy.meshgrid(numpy.linspace(-1, 1, width), numpy.linspace(-1, 1, height))
    if transform_type == "warp":
        return numpy.stack([x, y]) + data * 2 / numpy.reshape([width - 1, height - 1], (2, 1, 1))
    return numpy.tensordot(data.reshape(-1, 2, 3), numpy.stack([x, y, numpy.ones_like(x)]), 1)


def _sample(data: Any, grid: Any) -> Any:
    """Bilinear interpolation, with zeros outside the map."""
    import numpy

    def weights(places: Any, side: int) -> Any:
        return (1 - abs((places[..., None] + 1) * (side - 1) / 2 - numpy.arange(side))).clip(0)

    rows, columns = weights(grid[:, 1], data.shape[2]), weights(grid[:, 0], data.shape[3])
    samples = [
        ((row @ image[:, None]) * column).sum(-1)
        for image, row, column in zip(data, rows, columns, strict=True)
    ]
    return numpy.stack(samples)


def _transform(data: Any, theta: Any, target_shape: Shape, **modes: str) -> Any:
    return _sample(data, _grid(theta, "affine", target_shape))


def _nearest(*arrays: Tensor, scale: int, **options: Any) -> Case:
    return Case(*arrays, scale=scale, sample_type="nearest", **options)


def _transformer(data: Tensor, side: int) -> Case:
    theta = Tensor(data.shape[0], 6, fill=affine)
    modes = {"transform_type": "affine", "sampler_type": "bilinear"}
    return Case(data, theta, target_shape=(side, side), **modes)


PYRAMID = (FEATURES, Tensor(2, 32, 14, 14))


class Resizing(Category):
    """Upsampling, bilinear resizing and spatial transformers."""

    upsampling = Operator(
        nd="UpSampling",
        expect=_upsample,
        backward=True,
        cases=[
            _nearest(FEATURES, scale=2),
            _nearest(Tensor(1, 3, 32, 32), scale=8),
            _nearest(Tensor(2, 256, 7, 7), scale=2),
            _nearest(FEATURES.but(dtype="float64"), scale=2).forward_only(),
            _nearest(FEATURES.but(dtype="float16"), scale=2).forward_only(),
            _nearest(*PYRAMID, scale=2),
            _nearest(*PYRAMID, scale=2, multi_input_mode="sum").forward_only(),
            Case(
                Tensor(1, 32, 14, 14),
                Tensor(32, 1, 4, 4),
                scale=2,
                sample_type="bilinear",
                num_filter=32,
            ),
        ],
    )
    bilinear_resize = Operator(
        nd="contrib.BilinearResize2D",
        expect=_resize,
        backward=True,
        cases=[
            Case(FEATURES, height=56, width=56),
            Case(Tensor(2, 3, 256, 256), height=112, width=112),
            # PSPNet's pyramid: few pixels, many channels.
            Case(Tensor(1, 256, 6, 6), height=30, width=30),
            Case(Tensor(1, 21, 16, 16), height=128, width=128).forward_only(),
            # An unchanged size is a copy.
            Case(IMAGES, height=128, width=128).forward_only(),
            # Positions are worked out in float32, which holds these halves exactly.
            Case(FEATURES.but(dtype="float64"), height=55, width=55).forward_only(),
            Case(IMAGES, scale_height=1.5, scale_width=1.5)
            .only_on(">=1.5", "scale_height")
            .forward_only(),
            Case(FEATURES, Tensor(2, 1, 48, 64), mode="like")
            .only_on(">=1.5", "mode")
            .forward_only(),
            Case(FEATURES, height=56, width=56, align_corners=False)
            .only_on(">=1.7", "align_corners")
            .forward_only(),
        ],
    )
    grid_generator = Operator(
        nd="GridGenerator",
        expect=_grid,
        backward=True,
        cases=[
            Case(Tensor(16, 6, fill=affine), transform_type="affine", target_shape=(64, 64)),
            Case(Tensor(512, 6, fill=affine), transform_type="affine", target_shape=(14, 14)),
            Case(Tensor(4, 2, 64, 64), transform_type="warp"),
        ],
    )
    bilinear_sampler = Operator(
        nd="BilinearSampler",
        expect=_sample,
        backward=True,
        cases=[
            Case(FEATURES, Tensor(2, 2, 28, 28)),
            Case(Tensor(2, 256, 14, 14), Tensor(2, 2, 14, 14)),
            Case(
                FEATURES.but(dtype="float64"), Tensor(2, 2, 28, 28, dtype="float64")
            ).forward_only(),
            # Some of the points lie outside the image.
            Case(IMAGES, Tensor(2, 2, 96, 96, range=(-1.25, 1.25))),
        ],
    )
    spatial_transformer = Operator(
        nd="SpatialTransformer",
        expect=_transform,
        backward=True,
        # These sides make the grid exact. Rounding could move a point over a pixel's edge,
        # where the gradient jumps.
        cases=[_transformer(IMAGES, 65), _transformer(FEATURES, 33)],
    )
