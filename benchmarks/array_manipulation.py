"""Operators that move, reshape or repeat the elements of one array."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor, Via
from .core.shapes import CUBE, FEATURE_MAP, HEADS, MATRIX, TALL, VECTOR, WIDE

# Many of these kernels work out an index for each element, which is slow in four dimensions.
SMALL_MAP = Tensor(2, 64, 28, 28)
SMALL_MATRIX = Tensor(256, 256)
IMAGE = Tensor(1, 3, 224, 224)


def _depth_to_space(data: Any, block_size: int) -> Any:
    batch, _, height, width = data.shape
    blocks = data.reshape(batch, block_size, block_size, -1, height, width)
    moved = blocks.transpose(0, 3, 4, 1, 5, 2)
    return moved.reshape(batch, -1, height * block_size, width * block_size)


def _space_to_depth(data: Any, block_size: int) -> Any:
    batch, channels, height, width = data.shape
    rows, columns = height // block_size, width // block_size
    blocks = data.reshape(batch, channels, rows, block_size, columns, block_size)
    return blocks.transpose(0, 3, 5, 1, 2, 4).reshape(batch, -1, rows, columns)


class Rearrange(Category):
    """The same elements in another order."""

    transpose = Operator(
        nd="transpose",
        np="transpose",
        aliases=["np.permute_dims"],
        backward=True,
        cases=[
            Case(MATRIX),
            Case(TALL).forward_only(),
            Case(WIDE).forward_only(),
            # No multiple of a cache block, and no power of two.
            Case(Tensor(500, 601)).forward_only(),
            Case(CUBE, axes=(0, 2, 1)),
            Case(CUBE, axes=(1, 0, 2)).forward_only(),
            Case(CUBE, axes=(2, 1, 0)).forward_only(),
            Case(Tensor(224, 224, 3), axes=(2, 0, 1)).forward_only(),
            Case(HEADS, axes=(0, 2, 1, 3)),
            Case(FEATURE_MAP, axes=(0, 2, 3, 1)),
            Case(Tensor(4, 28, 28, 64), axes=(0, 3, 1, 2)).forward_only(),
            Case(FEATURE_MAP, axes=(3, 1, 0, 2)).forward_only(),
            # ShuffleNet's channel shuffle.
            Case(Tensor(2, 4, 16, 28, 28), axes=(0, 2, 1, 3, 4)).forward_only(),
            *(
                Case(MATRIX.but(dtype=dtype)).forward_only()
                for dtype in ("float64", "float16", "int32")
            ),
            Case(FEATURE_MAP.but(dtype="uint8"), axes=(0, 2, 3, 1)).forward_only(),
        ],
    )
    swapaxes = Operator(
        nd="swapaxes",
        np=Via("swapaxes", lambda data, dim1, dim2: Case(data, dim1, dim2)),
        aliases=["nd.SwapAxis"],
        backward=True,
        cases=[
            Case(MATRIX, dim1=0, dim2=1),
            Case(CUBE, dim1=0, dim2=1).only_in("nd"),
            Case(CUBE, dim1=0, dim2=2).only_in("nd"),
            Case(Tensor(2, 128, 12, 64), dim1=1, dim2=2),
            Case(SMALL_MAP, dim1=2, dim2=3).only_in("nd"),
            Case(MATRIX.but(dtype="float64"), dim1=0, dim2=1).only_in("nd"),
        ],
    )
    moveaxis = Operator(
        nd="moveaxis",
        np="moveaxis",
        backward=True,
        cases=[Case(FEATURE_MAP, source=1, destination=3)],
    )
    rollaxis = Operator(
        np="rollaxis",
        backward=True,
        cases=[Case(SMALL_MAP, axis=3, start=1)],
    )
    flip = Operator(
        nd="flip",
        np="flip",
        aliases=["nd.reverse"],
        backward=True,
        cases=[
            Case(SMALL_MATRIX, axis=1),
            Case(SMALL_MATRIX, axis=0),
            Case(Tensor(32, 64, 64), axis=1),
            Case(IMAGE, axis=3),
            Case(SMALL_MAP, axis=(2, 3)).forward_only(),
            Case(Tensor(224, 224, 3, dtype="uint8"), axis=1),
        ],
    )
    fliplr = Operator(np="fliplr", backward=True, cases=[Case(SMALL_MATRIX)])
    flipud = Operator(np="flipud", backward=True, cases=[Case(SMALL_MATRIX)])
    roll = Operator(
        np="roll",
        backward=True,
        cases=[
            Case(SMALL_MATRIX, shift=3, axis=1),
            Case(SMALL_MATRIX, shift=3, axis=0).forward_only(),
            Case(MATRIX, shift=100).forward_only(),
            # Swin's shifted windows.
            Case(Tensor(1, 28, 28, 96), shift=(-3, -3), axis=(1, 2)),
        ],
    )
    rot90 = Operator(
        np="rot90",
        backward=True,
        cases=[
            Case(SMALL_MATRIX),
            Case(SMALL_MATRIX, k=2).forward_only(),
            Case(SMALL_MAP, k=3, axes=(2, 3)).forward_only(),
        ],
    )
    depth_to_space = Operator(
        nd="depth_to_space",
        expect=_depth_to_space,
        backward=True,
        cases=[
            Case(SMALL_MAP, block_size=2),
            Case(Tensor(1, 48, 48, 48), block_size=4),
            Case(SMALL_MAP.but(dtype="float16"), block_size=2).forward_only(),
        ],
    )
    space_to_depth = Operator(
        nd="space_to_depth",
        expect=_space_to_depth,
        backward=True,
        cases=[
            Case(SMALL_MAP, block_size=2),
            Case(IMAGE, block_size=4),
            Case(SMALL_MAP.but(dtype="float16"), block_size=2).forward_only(),
        ],
    )


def _split(data: Tensor, num_outputs: int, axis: int, squeeze_axis: bool = False) -> Case:
    return Case(data, num_outputs, axis=axis)


def _split_parts(data: Any, num_outputs: int, axis: int, squeeze_axis: bool = False) -> Any:
    import numpy

    parts = numpy.split(data, num_outputs, axis)
    return [part.squeeze(axis) for part in parts] if squeeze_axis else parts


def _diag(data: Any, k: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    import numpy

    return numpy.diag(data, k) if data.ndim == 1 else data.diagonal(k, axis1, axis2)


def _shape_array(data: Any) -> Any:
    import numpy

    return numpy.array(data.shape)


def _newshape(data: Tensor, shape: tuple[int, ...]) -> Case:
    return Case(data, shape)


class Shape(Category):
    """Operators that change, or report, the shape of an array."""

    split = Operator(
        nd="split",
        np=Via("split", _split),
        npx="slice_channel",
        aliases=["nd.SliceChannel"],
        expect=_split_parts,
        backward=True,
        cases=[
            # The four gates of an LSTM.
            Case(Tensor(128, 2048), num_outputs=4, axis=1),
            Case(MATRIX, num_outputs=4, axis=0).only_in("nd", "np"),
            Case(FEATURE_MAP, num_outputs=2, axis=1).only_in("nd", "np"),
            # Boxes into their coordinates.
            Case(Tensor(4, 8192, 4), num_outputs=4, axis=2).only_in("nd", "np"),
            # A sequence into its time steps.
            Case(Tensor(32, 35, 200), num_outputs=35, axis=1, squeeze_axis=True).only_in("nd"),
            Case(MATRIX.but(dtype="float16"), num_outputs=4, axis=1).only_in("nd"),
        ],
    )
    diag = Operator(
        nd="diag",
        np="diag",
        expect=_diag,
        backward=True,
        cases=[
            Case(Tensor(512)),
            Case(Tensor(1024, 1024)),
            Case(Tensor(512), k=-3).forward_only(),
            Case(Tensor(1024, 1024), k=3).forward_only(),
            Case(Tensor(1024, 16, 16), axis1=1, axis2=2)
            .only_in("nd")
            .only_on(">=1.4", "a diagonal in more than two dimensions"),
        ],
    )
    reshape = Operator(
        nd="reshape",
        np=Via("reshape", _newshape),
        npx=Via("reshape", _newshape),
        aliases=["nd.Reshape"],
        backward=True,
        cases=[
            Case(HEADS, shape=(4, 128, 768)),
            Case(FEATURE_MAP, shape=(4, -1)).only_in("nd"),
            Case(VECTOR, shape=(64, 64, 64)).only_in("nd").forward_only(),
            Case(HEADS.but(dtype="float64"), shape=(-1, 64)).only_in("nd", "np").forward_only(),
        ],
    )
    dynamic_reshape = Operator(
        nd="contrib.dynamic_reshape",
        expect=lambda data, shape: data.reshape(shape),
        backward=True,
        cases=[Case(MATRIX, Tensor(3, dtype="int32", range=(64, 65)))],
    )
    reshape_like = Operator(
        nd="reshape_like",
        npx="reshape_like",
        expect=lambda data, like: data.reshape(like.shape),
        backward=True,
        cases=[
            Case(MATRIX, CUBE.but(constant=True)),
            Case(HEADS, Tensor(512, 768, constant=True)).only_in("nd").forward_only(),
        ],
    )
    flatten = Operator(
        nd="flatten",
        npx="batch_flatten",
        aliases=["nd.Flatten"],
        expect=lambda data: data.reshape(len(data), -1),
        backward=True,
        cases=[Case(FEATURE_MAP), Case(Tensor(128, 2048, 1, 1)).only_in("nd").forward_only()],
    )
    ravel = Operator(np="ravel", backward=True, cases=[Case(FEATURE_MAP)])
    squeeze = Operator(
        nd="squeeze",
        np="squeeze",
        backward=True,
        cases=[Case(Tensor(128, 2048, 1, 1)), Case(Tensor(512, 1, 512), axis=1).forward_only()],
    )
    atleast_1d = Operator(np="atleast_1d", cases=[Case(VECTOR)])
    atleast_2d = Operator(np="atleast_2d", cases=[Case(VECTOR)])
    atleast_3d = Operator(np="atleast_3d", cases=[Case(MATRIX)])
    size_array = Operator(
        nd="size_array", expect=lambda data: data.size, cases=[Case(MATRIX), Case(FEATURE_MAP)]
    )
    shape_array = Operator(
        nd="shape_array",
        npx="shape_array",
        expect=_shape_array,
        cases=[Case(MATRIX), Case(FEATURE_MAP).only_in("nd")],
    )


def _broadcast_axis(data: Any, axis: Any, size: Any) -> Any:
    import numpy

    shape = numpy.array(data.shape)
    shape[numpy.array(axis)] = size
    return numpy.broadcast_to(data, shape)


def _broadcast_like(data: Any, like: Any) -> Any:
    import numpy

    return numpy.broadcast_to(data, like.shape)


def _pad(data: Tensor, mode: str, pad_width: tuple[int, ...], constant_value: float = 0) -> Case:
    pairs = tuple(zip(pad_width[::2], pad_width[1::2], strict=True))
    value = {"constant_values": constant_value} if constant_value else {}
    case = Case(data, pairs, mode=mode, **value)
    # In `mx.np`, only constant padding has a gradient.
    return case if mode == "constant" else case.forward_only()


def _border(width: int, dimensions: int = 2) -> tuple[int, ...]:
    """Padding for each side of the axes that follow batch and channel."""
    return (0,) * 4 + (width,) * 2 * dimensions


VOLUME = Tensor(1, 16, 16, 20, 20)


class Expanding(Category):
    """Operators whose output has more elements, or more axes, than their input."""

    broadcast_axis = Operator(
        nd="broadcast_axis",
        aliases=["nd.broadcast_axes"],
        expect=_broadcast_axis,
        backward=True,
        cases=[
            Case(Tensor(64, 1, 128), axis=1, size=64),
            Case(Tensor(1, 64, 128), axis=0, size=32),
            Case(Tensor(64, 128, 1), axis=2, size=32),
            Case(Tensor(1, 128, 1), axis=(0, 2), size=(64, 64)),
            Case(Tensor(4, 64, 1, 1), axis=(2, 3), size=(28, 28)),
            # An attention mask, for each head.
            Case(Tensor(2, 1, 128, 128), axis=1, size=12),
            Case(Tensor(64, 1, 128, dtype="float16"), axis=1, size=32).forward_only(),
        ],
    )
    broadcast_to = Operator(
        nd="broadcast_to",
        np="broadcast_to",
        backward=True,
        cases=[
            Case(Tensor(64, 1, 128), shape=(64, 64, 128)),
            Case(Tensor(1, 512), shape=(512, 512)),
            Case(Tensor(512, 1), shape=(512, 512)),
            Case(Tensor(1, 1), shape=(512, 512)).forward_only(),
            Case(Tensor(1, 64, 1, 1), shape=FEATURE_MAP.shape).forward_only(),
            Case(Tensor(512), shape=(512, 512)).only_in("np").forward_only(),
            Case(Tensor(1, 512, dtype="float64"), shape=(512, 512)).forward_only(),
        ],
    )
    broadcast_like = Operator(
        nd="broadcast_like",
        npx="broadcast_like",
        expect=_broadcast_like,
        backward=True,
        cases=[
            Case(Tensor(1, 512), MATRIX.but(constant=True)),
            Case(Tensor(512, 1), MATRIX.but(constant=True)),
            Case(Tensor(64, 1, 64), CUBE.but(constant=True)),
            Case(Tensor(1, 64, 1, 1), FEATURE_MAP.but(constant=True)).only_in("nd"),
        ],
    )
    broadcast_arrays = Operator(
        np="broadcast_arrays", backward=True, cases=[Case(Tensor(512, 1), Tensor(1, 512))]
    )
    repeat = Operator(
        nd="repeat",
        # The gradient is always zero in 2.0.
        np=Via("repeat", backward="<2"),
        backward=True,
        cases=[
            Case(Tensor(128, 128), repeats=4, axis=0),
            Case(Tensor(128, 128), repeats=4, axis=1),
            Case(Tensor(128, 256), repeats=4).only_in("nd"),
            # Small, since without an axis 2.0 takes quadratic time.
            Case(Tensor(32, 32), repeats=4).only_in("np"),
            Case(Tensor(1, 64, 28, 28), repeats=2, axis=2).only_in("nd"),
        ],
    )
    tile = Operator(
        nd="tile",
        np="tile",
        backward=True,
        cases=[
            Case(Tensor(128, 256), reps=(2, 2)),
            Case(Tensor(128, 256), reps=(4, 1)),
            Case(Tensor(128, 256), reps=(1, 4)),
            Case(Tensor(512), reps=(256, 1)).forward_only(),
            Case(Tensor(16, 1, 128), reps=(1, 64, 1)),
        ],
    )
    resize = Operator(np="resize", cases=[Case(SMALL_MATRIX, new_shape=(400, 400))])
    pad = Operator(
        nd="pad",
        np=Via("pad", _pad),
        npx="pad",
        aliases=["nd.Pad"],
        backward=True,
        cases=[
            Case(SMALL_MAP, mode="constant", pad_width=_border(1)),
            Case(SMALL_MAP, mode="edge", pad_width=_border(1)).only_in("nd"),
            Case(SMALL_MAP, mode="reflect", pad_width=_border(1)).only_in("nd"),
            Case(IMAGE, mode="constant", pad_width=_border(3), constant_value=1).only_in("nd"),
            *(
                Case(VOLUME, mode=mode, pad_width=_border(1, dimensions=3)).only_in("nd")
                for mode in ("constant", "edge", "reflect")
            ),
            *(
                Case(SMALL_MATRIX, mode=mode, pad_width=(2, 2, 2, 2)).only_in("np")
                for mode in ("constant", "edge", "reflect", "symmetric", "maximum", "minimum")
            ),
        ],
    )
    expand_dims = Operator(
        nd="expand_dims",
        np="expand_dims",
        backward=True,
        cases=[Case(MATRIX, axis=0), Case(FEATURE_MAP, axis=-1).only_in("nd").forward_only()],
    )
