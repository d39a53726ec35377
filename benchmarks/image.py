"""Operators that decode, resize, crop and augment images."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor
from .image_files import jpeg, png

# Height, width, channels: what a decoder gives.
PHOTO = Tensor(368, 496, 3, dtype="uint8", range=(0, 256))
CROPPED = PHOTO.but(shape=(224, 224, 3))
CROPPED_FLOAT = Tensor(224, 224, 3, range=(0, 255))
BATCH = PHOTO.but(shape=(8, 112, 112, 3))
THUMBNAIL = PHOTO.but(shape=(112, 112, 3))
# Channels, height, width: what a network takes.
PLANES = Tensor(3, 224, 224, range=(0, 1))
PLANES_BATCH = PLANES.but(shape=(8, 3, 112, 112))
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
NEAREST, CUBIC, AREA = 0, 2, 3
# A narrow choice of crops, so that every call does about the same work.
STEADY_CROP = {"area": (0.5, 0.51), "ratio": (0.9, 1.1)}
NO_ROTATION = (">=1.7, <2", "the type check rejects float32 arrays of mx.np")
BATCHES = (">=1.5", "a batch of images")


def _both(name: str, *cases: Case, **fields: Any) -> Operator:
    """`nd.image` and `npx.image` share a kernel, so `npx` runs only the first case."""
    first, *others = cases
    return Operator(
        nd=f"image.{name}",
        npx=f"image.{name}",
        cases=[first, *(case.only_in("nd") for case in others)],
        **fields,
    )


def _augmenter(name: str, image: Tensor = CROPPED, **arguments: Any) -> Operator:
    floats = CROPPED_FLOAT.but(shape=image.shape)
    return _both(name, Case(image, **arguments), Case(floats, **arguments), output="random")


def _random_flip(name: str) -> Operator:
    # A call either flips or copies. On a small image, one sample averages over many calls.
    small = Case(PHOTO.but(shape=(32, 32, 3)))
    return _both(name, small, Case(CROPPED, p=1).only_on(">=2", "p"), output="random")


def _to_tensor(image: Any) -> Any:
    return image.swapaxes(-1, -2).swapaxes(-2, -3) / 255


def _normalize(planes: Any, mean: Any, std: Any) -> Any:
    import numpy

    return (planes - numpy.reshape(mean, (-1, 1, 1))) / numpy.reshape(std, (-1, 1, 1))


def _crop(image: Any, x: int, y: int, width: int, height: int) -> Any:
    return image[..., y : y + height, x : x + width, :]


def _border(image: Any, top: int, bot: int, left: int, right: int, type: int = 0) -> Any:
    import numpy

    return numpy.pad(image, ((top, bot), (left, right), (0, 0)), ("constant", "edge")[type])


class Image(Category):
    """The steps of an image pipeline."""

    imdecode = Operator(
        nd="_internal._cvimdecode",
        npx="image.imdecode",
        cases=[
            Case(Tensor(368, 496, 3, dtype="uint8", fill=jpeg)),
            Case(Tensor(368, 496, 3, dtype="uint8", fill=jpeg), flag=0).only_in("nd"),
            Case(Tensor(224, 224, 3, dtype="uint8", fill=png)),
        ],
    )
    to_tensor = _both(
        "to_tensor",
        Case(CROPPED),
        Case(CROPPED_FLOAT),
        Case(BATCH).only_on(*BATCHES),
        expect=_to_tensor,
    )
    normalize = _both(
        "normalize",
        Case(PLANES, mean=MEAN, std=STD),
        Case(PLANES_BATCH, mean=MEAN, std=STD).only_on(*BATCHES),
        Case(PLANES.but(shape=(1, 512, 512)), mean=(0.5,), std=(0.25,)).forward_only(),
        expect=_normalize,
        # Earlier releases pass the gradient through unscaled.
        backward=">=1.5",
    )
    color_normalize = Operator(
        npx="image.color_normalize",
        expect=lambda image, mean, std: (image - mean) / std,
        # It works in place. Dividing by more than one makes the image settle, away from zero.
        cases=[Case(CROPPED_FLOAT, Tensor(3, range=(100, 130)), Tensor(3, range=(50, 60)))],
    )

    resize = _both(
        "resize",
        Case(PHOTO, size=(224, 224)),
        Case(PHOTO, size=(224, 224), interp=NEAREST),
        Case(PHOTO, size=(224, 224), interp=CUBIC),
        Case(PHOTO, size=(224, 224), interp=AREA),
        Case(PHOTO, size=256, keep_ratio=True),
        Case(CROPPED_FLOAT, size=(320, 320)),
        Case(BATCH, size=(128, 128)),
    )
    imresize = Operator(
        nd="_internal._cvimresize",
        npx="image.imresize",
        cases=[Case(PHOTO, w=224, h=224), Case(CROPPED_FLOAT, w=320, h=320).only_in("nd")],
    )
    resize_short = Operator(npx="image.resize_short", cases=[Case(PHOTO, size=256)])
    make_border = Operator(
        nd="_internal._cvcopyMakeBorder",
        expect=_border,
        cases=[
            Case(PHOTO, top=16, bot=16, left=16, right=16),
            Case(PHOTO, top=16, bot=16, left=16, right=16, type=1),
        ],
    )

    crop = _both(
        "crop",
        Case(PHOTO, x=64, y=32, width=224, height=224),
        Case(CROPPED_FLOAT, x=8, y=16, width=192, height=192),
        Case(BATCH, x=8, y=4, width=96, height=96),
        expect=_crop,
        backward=True,
    )
    fixed_crop = Operator(
        npx="image.fixed_crop",
        cases=[
            Case(PHOTO, x0=64, y0=32, w=224, h=224),
            Case(PHOTO, x0=64, y0=32, w=320, h=320, size=(224, 224)),
        ],
    )
    center_crop = Operator(npx="image.center_crop", cases=[Case(PHOTO, size=(224, 224))])
    random_crop = Operator(
        nd="image.random_crop",
        npx="image.random_crop",
        output="random",
        cases=[
            Case(PHOTO, width=224, height=224).only_on(">=2", "the native operator"),
            Case(PHOTO, size=(224, 224)).only_in("npx").only_on("<2", "the Python function"),
        ],
    )
    random_resized_crop = _both(
        "random_resized_crop", Case(PHOTO, width=224, height=224, **STEADY_CROP), output="random"
    )
    random_size_crop = Operator(
        npx="image.random_size_crop",
        output="random",
        cases=[Case(PHOTO, size=(224, 224), **STEADY_CROP)],
    )

    flip_left_right = _both(
        "flip_left_right", Case(CROPPED), Case(CROPPED_FLOAT), expect=lambda image: image[:, ::-1]
    )
    flip_top_bottom = _both(
        "flip_top_bottom", Case(CROPPED), Case(CROPPED_FLOAT), expect=lambda image: image[::-1]
    )
    random_flip_left_right = _random_flip("random_flip_left_right")
    random_flip_top_bottom = _random_flip("random_flip_top_bottom")
    imrotate = Operator(
        npx="image.imrotate",
        cases=[
            Case(PLANES.but(shape=(3, 64, 64)), 30).fault(*NO_ROTATION),
            Case(PLANES.but(shape=(4, 3, 32, 32)), 30, zoom_in=True).fault(*NO_ROTATION),
        ],
    )
    random_rotate = Operator(
        npx="image.random_rotate",
        output="random",
        cases=[Case(PLANES.but(shape=(3, 64, 64)), angle_limits=(25, 35)).fault(*NO_ROTATION)],
    )

    adjust_lighting = _both(
        "adjust_lighting",
        Case(CROPPED, alpha=(0.1, -0.05, 0.02)),
        Case(CROPPED_FLOAT, alpha=(0.1, -0.05, 0.02)),
    )
    random_lighting = _augmenter("random_lighting", alpha_std=0.1)
    random_brightness = _augmenter("random_brightness", min_factor=0.6, max_factor=1.4)
    random_contrast = _augmenter("random_contrast", min_factor=0.6, max_factor=1.4)
    random_saturation = _augmenter("random_saturation", min_factor=0.6, max_factor=1.4)
    random_hue = _augmenter("random_hue", THUMBNAIL, min_factor=0.1, max_factor=0.2)
    random_color_jitter = _augmenter(
        "random_color_jitter", THUMBNAIL, brightness=0.4, contrast=0.4, saturation=0.4, hue=0.1
    )
