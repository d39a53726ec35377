"""Makes a case's arguments: seeded, and identical on every build and in every API."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import Any

from ..tensor import Tensor
from ..worker import runtime
from .case import Case, Same

Arguments = tuple[list[Any], dict[str, Any]]

# Larger inputs repeat one random block.
_BLOCK_ELEMENTS = 1 << 22
_MOST_CACHED_ELEMENTS = 1 << 20
_draws: dict[int, Any] = {}


def build_arguments(case: Case, make: Callable[[Tensor, Any], Any]) -> Arguments:
    """The case's arguments, with `make(tensor, values)` in place of each `Tensor`."""
    positions = itertools.count()
    args: list[Any] = []

    def build(value: Any) -> Any:
        if isinstance(value, Tensor):
            return make(value, values_of(value, next(positions)))
        if isinstance(value, Same):
            return args[value.index]
        if isinstance(value, list | tuple):
            return type(value)(build(item) for item in value)
        return value

    for value in case.args:
        args.append(build(value))
    return args, {name: build(value) for name, value in case.kwargs.items()}


def host_arguments(case: Case) -> Arguments:
    return build_arguments(case, lambda tensor, values: values.copy())


def values_of(tensor: Tensor, seed: int) -> Any:
    """The tensor's values as a NumPy array, which the caller must not change."""
    if tensor.size > _MOST_CACHED_ELEMENTS:
        return _generate(tensor, seed)
    is_costly = tensor.fill or tensor.density < 1 or tensor.integer or not tensor.is_float
    return (_generate_costly if is_costly else _generate_plain)(tensor, seed)


def to_array(api: str, tensor: Tensor, values: Any) -> Any:
    """The API's own kind of array, on the device that is being measured."""
    if api == "numpy" or tensor.storage == "host":
        return values.copy()
    mx = runtime.mxnet()
    if api != "nd":
        return mx.np.array(values, dtype=values.dtype)
    array = mx.nd.array(values, dtype=values.dtype)
    return array.tostype(tensor.storage) if tensor.storage else array


def _generate(tensor: Tensor, seed: int) -> Any:
    import numpy

    rng = numpy.random.default_rng(seed)
    # Indices stay float32 under --dtype, since float16 can't hold them.
    dtype = tensor.dtype or ("float32" if tensor.integer else runtime.settings().dtype)
    if tensor.fill:
        values = numpy.asarray(tensor.fill(rng, tensor.shape), dtype=dtype, order="C")
    else:
        count = min(tensor.size, _BLOCK_ELEMENTS)
        values = _uniform(rng, seed, tensor, count).astype(dtype, copy=False)
        if values.size < tensor.size:
            values = numpy.resize(values, tensor.size)
        values = values.reshape(tensor.shape)
    if tensor.density < 1:
        units = values.shape[:1] if tensor.storage == "row_sparse" else values.shape
        kept = numpy.nonzero(rng.random(units) < tensor.density)
        dense, values = values, numpy.zeros_like(values)
        values[kept] = dense[kept]
    return values


# Two caches, or the many plain tensors would push out those that take ten times as long to make.
_generate_plain = functools.lru_cache(maxsize=24)(_generate)
_generate_costly = functools.lru_cache(maxsize=72)(_generate)


def _uniform(rng: Any, seed: int, tensor: Tensor, count: int) -> Any:
    if tensor.is_float and not tensor.integer:
        low, high = tensor.range or (-1, 1)
        # A sparse tensor goes on to draw its zeros from the same generator.
        is_known = count <= _MOST_CACHED_ELEMENTS and tensor.density == 1
        draws = _first_draws(seed, count) if is_known else rng.random(count, dtype="float32")
        values = draws * (high - low)
        values += low
        return values
    low, high = tensor.range or (0, 2 if tensor.dtype == "bool" else 100)
    return rng.integers(low, high, count)


def _first_draws(seed: int, count: int) -> Any:
    """A seed's numbers start alike whatever their count, so tensors of any shape share them."""
    import numpy

    if seed not in _draws or len(_draws[seed]) < count:
        _draws[seed] = numpy.random.default_rng(seed).random(count, dtype="float32")
    return _draws[seed][:count]
