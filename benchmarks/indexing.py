"""Operators that read or write the elements at given positions."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Indices, Operator, Tensor, Via
from .core.shapes import CUBE, FEATURE_MAP, MATRIX, TALL
from .core.tensor import Shape

TABLE = Tensor(2000, 512)
MASK = Indices(256, 256, below=2)
BRANCH = Tensor(256, 256)


def even_rows(rng: Any, shape: Shape) -> Any:
    """Even numbers, each once and in any order, so that no two writes go to one place."""
    return 2 * rng.permutation(shape[-1]).reshape(shape)


def distinct_cells(rng: Any, shape: Shape) -> Any:
    """Coordinates in `MATRIX`: one pair in each column, and no pair twice."""
    return divmod(rng.choice(MATRIX.size, shape[1], replace=False), MATRIX.shape[1])


ROWS = Tensor(1, 256, dtype="int32", fill=even_rows)
CELLS = Tensor(2, 65536, dtype="int32", fill=distinct_cells)
FLAT_INDICES = Case(Indices(65536, below=MATRIX.size), shape=MATRIX.shape)


def _slice(data: Any, begin: Any, end: Any, step: Any = None) -> Any:
    return data[tuple(map(slice, begin, end, step or [None] * len(begin)))]


def _slice_like(data: Any, like: Any, axes: Any = None) -> Any:
    ends = [size if not axes or axis in axes else None for axis, size in enumerate(like.shape)]
    return data[tuple(map(slice, ends))]


def _crop(data: Any, offset: Any, h_w: Any, num_args: int) -> Any:
    return data[..., offset[0] :, offset[1] :][..., : h_w[0], : h_w[1]]


def _take(data: Tensor, indices: Tensor, axis: int = 0, mode: str = "clip") -> Case:
    """NumPy takes only integers for indices, and has other defaults."""
    return Case(data, indices.but(dtype=indices.dtype or "int64"), axis=axis, mode=mode)


def _pick(data: Any, index: Any, axis: int = -1, keepdims: bool = False, mode: str = "") -> Any:
    import numpy

    index = numpy.expand_dims(index.astype(int) % data.shape[axis], axis)
    picked = numpy.take_along_axis(data, index, axis)
    return picked if keepdims else picked.squeeze(axis)


def _where(condition: Any, x: Any, y: Any) -> Any:
    import numpy

    # In `mx.nd`, a condition with one axis chooses whole rows.
    return numpy.where(condition[:, None] if condition.ndim == 1 else condition, x, y)


def _one_hot(
    indices: Any, depth: int, on_value: float = 1, off_value: float = 0, dtype: str = "float32"
) -> Any:
    import numpy

    return numpy.where(indices[..., None] == numpy.arange(depth), on_value, off_value).astype(dtype)


def _scatter_nd(data: Any, indices: Any, shape: Shape) -> Any:
    import numpy

    return _index_update(numpy.zeros(shape, data.dtype), indices, data)


def _index_update(data: Any, indices: Any, values: Any) -> Any:
    data[tuple(indices)] = values
    return data


def _index_add(data: Any, indices: Any, values: Any) -> Any:
    data[tuple(indices)] += values
    return data


def _fill_element(data: Any, values: Any, columns: Any) -> Any:
    data[range(len(data)), columns.astype(int)] = values
    return data


def _index_array(data: Any, axes: Any = None) -> Any:
    import numpy

    grids = numpy.indices(data.shape)
    return numpy.stack([grids[axis] for axis in axes or range(data.ndim)], axis=-1)


def _ravel_multi_index(data: Any, shape: Shape) -> Any:
    import numpy

    return numpy.ravel_multi_index(tuple(data.astype(int)), shape)


def _unravel_index(data: Any, shape: Shape) -> Any:
    import numpy

    return numpy.stack(numpy.unravel_index(data.astype(int), shape))


class Indexing(Category):
    """Slices, gathers, scatters and masks."""

    slice = Operator(
        nd="slice",
        npx="slice",
        aliases=["nd.crop"],
        expect=_slice,
        backward=True,
        cases=[
            Case(TABLE, begin=(500, 64), end=(1500, 448)),
            Case(TABLE, begin=(500,), end=(1500,)).only_in("nd"),
            Case(TALL, begin=(0, 4), end=(16384, 8)).only_in("nd"),
            Case(MATRIX, begin=(0, 0), end=(512, 512), step=(2, 2)),
            Case(MATRIX, begin=(None, None), end=(None, None), step=(1, -1)).only_in("nd"),
            Case(CUBE, begin=(0, 8, 0), end=(64, 56, 64)).only_in("nd"),
            Case(FEATURE_MAP, begin=(0, 16), end=(4, 48)).only_in("nd"),
            Case(FEATURE_MAP, begin=(0, 0, 2, 2), end=(4, 64, 26, 26)).only_in("nd"),
            Case(TABLE.but(dtype="float16"), begin=(500, 64), end=(1500, 448)).only_in("nd"),
        ],
    )
    slice_axis = Operator(
        nd="slice_axis",
        expect=lambda data, axis, begin, end: data.take(range(begin, end), axis),
        backward=True,
        cases=[
            Case(TABLE, axis=1, begin=128, end=384),
            Case(TABLE, axis=0, begin=500, end=1500),
            Case(FEATURE_MAP, axis=1, begin=16, end=48),
            # The box of each detection.
            Case(Tensor(4, 8192, 6), axis=-1, begin=2, end=6),
        ],
    )
    slice_like = Operator(
        nd="slice_like",
        npx="slice_like",
        expect=_slice_like,
        backward=True,
        cases=[
            Case(TABLE, Tensor(1000, 384, constant=True)),
            Case(FEATURE_MAP, Tensor(1, 1, 24, 24, constant=True), axes=(2, 3)).only_in("nd"),
            Case(TABLE, Tensor(1000, 1, constant=True), axes=(0,)).only_in("nd"),
        ],
    )
    crop = Operator(
        nd="Crop",
        expect=_crop,
        backward=True,
        cases=[Case(FEATURE_MAP, offset=(2, 2), h_w=(24, 24), num_args=1)],
    )
    take = Operator(
        nd="take",
        np=Via("take", _take),
        backward=True,
        cases=[
            Case(TABLE, Indices(1024, below=2000)),
            Case(Tensor(10000, 16), Indices(64, 128, below=10000)).only_in("nd"),
            Case(Tensor(16384), Indices(16384, below=16384)).only_in("nd"),
            Case(MATRIX, Indices(256, below=512), axis=1),
            Case(CUBE, Indices(32, below=64), axis=1),
            Case(FEATURE_MAP, Indices(14, below=28), axis=-1).only_in("nd"),
            Case(MATRIX, Indices(512, below=2048), mode="wrap").forward_only(),
            Case(MATRIX, Indices(512, below=512, dtype="int32")).forward_only(),
            Case(
                MATRIX.but(dtype="float16"), Indices(512, below=512, dtype="int32")
            ).forward_only(),
            Case(MATRIX, Indices(512, below=512), mode="raise").only_in("np").forward_only(),
        ],
    )
    batch_take = Operator(
        nd="batch_take",
        expect=_pick,
        cases=[Case(TALL, Indices(16384, below=16, dtype="int32"))],
    )
    pick = Operator(
        nd="pick",
        npx="pick",
        aliases=["nd.choose_element_0index"],
        expect=_pick,
        backward=True,
        cases=[
            Case(TALL, Indices(16384, below=16)),
            # The score of each label: for a classifier, and for each pixel of a segmentation.
            Case(Tensor(512, 1000), Indices(512, below=1000), keepdims=True).only_in("nd"),
            Case(Tensor(4, 21, 64, 64), Indices(4, 64, 64, below=21), axis=1).only_in("nd"),
            Case(Tensor(16, 16384), Indices(16384, below=16), axis=0).only_in("nd"),
            Case(TALL, Indices(16384, below=64, dtype="int32"), mode="wrap").only_in("nd"),
        ],
    )
    where = Operator(
        nd="where",
        np=Via("where", lambda mask, x, y: Case(mask.but(dtype="bool"), x, y)),
        expect=_where,
        backward=True,
        cases=[
            Case(MASK, BRANCH, BRANCH),
            Case(Indices(256, below=2), BRANCH, BRANCH).only_in("nd"),
            # A condition that never changes costs no mispredicted branches.
            Case(Indices(256, 256, below=1), BRANCH, BRANCH).only_in("nd").forward_only(),
            Case(MASK, *[BRANCH.but(dtype="float64")] * 2).only_in("nd").forward_only(),
            Case(MASK, *[BRANCH.but(dtype="int32")] * 2).only_in("nd").forward_only(),
            Case(Indices(256, 1, below=2), BRANCH, Tensor(1, 256)).only_in("np"),
            # With a number for a branch, 1.9.1 computes a wrong gradient.
            Case(MASK, BRANCH, -1.0).only_in("np").forward_only(),
        ],
    )
    boolean_mask = Operator(
        nd="contrib.boolean_mask",
        expect=lambda data, mask: data[mask != 0],
        backward=True,
        cases=[Case(TABLE, Indices(2000, below=2)), Case(TALL, Indices(16384, below=2))],
    )
    one_hot = Operator(
        nd="one_hot",
        npx="one_hot",
        expect=_one_hot,
        cases=[
            Case(Indices(512, below=1000), depth=1000),
            Case(Indices(32768, below=10), depth=10),
            Case(Indices(32, 128, below=128), depth=128, on_value=0.9, off_value=0.001),
            Case(Indices(512, below=1000, dtype="int32"), depth=1000, dtype="int32"),
        ],
    )
    onehot_encode = Operator(
        nd="onehot_encode",
        expect=lambda indices, out: _one_hot(indices, out.shape[1]),
        cases=[Case(Indices(512, below=512), MATRIX)],
    )
    gather_nd = Operator(
        nd="gather_nd",
        npx="gather_nd",
        expect=lambda data, indices: data[tuple(indices.astype(int))],
        backward=True,
        cases=[
            Case(MATRIX, Indices(2, 65536, below=512)),
            Case(TABLE, Indices(1, 512, below=2000)),
            Case(CUBE, Indices(2, 32, 64, below=64, dtype="int32")),
        ],
    )
    scatter_nd = Operator(
        nd="scatter_nd",
        expect=_scatter_nd,
        backward=True,
        cases=[
            Case(Tensor(65536), CELLS, shape=MATRIX.shape),
            Case(Tensor(256, 512), ROWS, shape=MATRIX.shape),
        ],
    )
    index_copy = Operator(
        nd="contrib.index_copy",
        expect=lambda data, rows, values: _index_update(data, [rows], values),
        backward=True,
        cases=[Case(MATRIX, ROWS.but(shape=(256,)), Tensor(256, 512))],
    )
    index_add = Operator(
        npx="index_add",
        expect=_index_add,
        backward=True,
        cases=[Case(MATRIX, ROWS, Tensor(256, 512)), Case(MATRIX, CELLS, Tensor(65536))],
    )
    index_update = Operator(
        npx="index_update",
        expect=_index_update,
        backward=True,
        cases=[Case(MATRIX, ROWS, Tensor(256, 512)), Case(MATRIX, CELLS, Tensor(65536))],
    )
    fill_element_0index = Operator(
        nd="fill_element_0index",
        expect=_fill_element,
        cases=[Case(TALL, Tensor(16384), Indices(16384, below=16))],
    )
    index_array = Operator(
        nd="contrib.index_array",
        expect=_index_array,
        cases=[Case(Tensor(256, 256)), Case(Tensor(32, 32, 64), axes=(2, 0))],
    )
    ravel_multi_index = Operator(
        nd="ravel_multi_index",
        expect=_ravel_multi_index,
        cases=[
            Case(Indices(2, 131072, below=512), shape=(512, 512)),
            Case(Indices(4, 65536, below=16, dtype="int64"), shape=(16, 16, 16, 16)),
        ],
    )
    # The indices have one axis: with more, 1.5.1 to 1.9.1 abort.
    unravel_index = Operator(
        nd="unravel_index",
        expect=_unravel_index,
        cases=[
            FLAT_INDICES,
            Case(Indices(32768, below=65536, dtype="int64"), shape=(16, 16, 16, 16)),
        ],
    )
    # Apart from `nd.unravel_index`, since it returns one array for each axis.
    unravel_index_np = Operator(
        np=Via("unravel_index", lambda data, shape: Case(data.but(dtype="int64"), shape)),
        cases=[FLAT_INDICES],
    )
