"""Seeded weights. They follow from a name and a shape alone, so every build has the same."""

from __future__ import annotations

import functools
import math
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..tensor import Shape
from ..worker import heartbeat, runtime

# Every generation of processes loads a model again, and copying is far quicker than drawing. So
# weights repeat one block of random numbers, whose prime length keeps their rows different.
_POOL_SIZE = 262_139
# With this variance for each input, activations neither overflow nor vanish in a deep network.
_GAIN = 1.5
_SMALL = 0.1
# How long this process has filled weights. A block of open shapes does so in its first call.
seconds_seeding = 0.0


def values_for(name: str, shape: Shape) -> Any:
    import numpy

    size, start = math.prod(shape), zlib.crc32(name.encode()) % _POOL_SIZE
    block = _pool()[start : start + min(size, _POOL_SIZE)]
    if len(shape) > 1:
        block = block * math.sqrt(3 * _GAIN / max(1, math.prod(shape[1:])))
    else:
        # A normalisation's scale and variance lie around 1.
        block = block * _SMALL + name.endswith(("gamma", "var", "variance"))
    return numpy.resize(block, shape)


def fill(parameter: Any, values: Callable[[Shape], Any]) -> None:
    """Initialise it from `values(shape)`: now, or in the first call if its shape is still open."""
    # 2.0.0b1 would put a recurrent layer's own initializer before the one that is asked for.
    parameter.init = _initializer()(values)
    parameter.initialize(init=parameter.init, force_reinit=True)


def make_sparse(parameter: Any, storage: str) -> None:
    """Gluon would hand out a sparse weight only row by row, from a trainer's key-value store."""
    parameter._data = [array.tostype(storage) for array in parameter._data]
    parameter._grad_stype = "row_sparse" if storage == "default" else storage
    parameter._init_grad()


def store_every_row(parameter: Any) -> None:
    """MXNet updates a row-sparse weight only if no row is left out."""
    if parameter._data and getattr(parameter._data[0], "stype", "") == "row_sparse":
        values, sparse = parameter._data[0].tostype("default"), runtime.mxnet().nd.sparse
        rows = list(range(len(values)))
        parameter._data = [sparse.row_sparse_array((values, rows), shape=values.shape)]
        parameter._init_grad()


def seed_block(block: Any, keep: Sequence[Any]) -> None:
    done = {id(parameter) for parameter in keep}
    unnamed = [(name, parameter, block) for name, parameter in block.collect_params().items()]
    for name, parameter, owner in (*_named_parameters(block, ""), *unnamed):
        if id(parameter) in done:
            continue
        done.add(id(parameter))
        if parameter.grad_req == "null" and parameter.init is not None:
            # A constant, or a running statistic.
            parameter.initialize(force_reinit=True)
        elif name.endswith("rnn_param") and hasattr(owner, "_gates"):
            fill(parameter, functools.partial(_fused_rnn, name.removesuffix("rnn_param"), owner))
        else:
            fill(parameter, functools.partial(values_for, name))


def _named_parameters(block: Any, prefix: str) -> Iterator[tuple[str, Any, Any]]:
    """By their place in the block. Gluon's own names differ between 1.x and 2.x."""
    for name, parameter in block._reg_params.items():
        yield prefix + name, parameter, block
    for name, child in block._children.items():
        # 2.x holds its children by weak references.
        child = child if hasattr(child, "_children") else child()
        yield from _named_parameters(child, f"{prefix}{name}.")


def _fused_rnn(prefix: str, layer: Any, shape: Shape) -> Any:
    """2.0.0b1 holds in one vector what earlier builds hold as an array for each layer and kind."""
    import numpy

    rows, state = layer._gates * layer._hidden_size, layer._projection_size or layer._hidden_size
    matrices, biases = [], []
    for depth in range(layer._num_layers):
        for side in "lr"[: layer._dir]:
            name = f"{prefix}{side}{depth}"
            columns = state * layer._dir if depth else layer._input_size
            matrices.append(values_for(f"{name}_i2h_weight", (rows, columns)))
            matrices.append(values_for(f"{name}_h2h_weight", (rows, state)))
            if layer._projection_size:
                matrices.append(values_for(f"{name}_h2r_weight", (state, layer._hidden_size)))
            biases += [values_for(f"{name}_{kind}_bias", (rows,)) for kind in ("i2h", "h2h")]
    return numpy.concatenate([part.ravel() for part in matrices + biases]).reshape(shape)


@functools.cache
def _pool() -> Any:
    """Twice over, so that a block may start anywhere."""
    import numpy

    return numpy.tile(numpy.random.default_rng(0).uniform(-1, 1, _POOL_SIZE).astype("float32"), 2)


@functools.cache
def _initializer() -> Any:
    class FromValues(runtime.mxnet().init.Initializer):  # type: ignore[misc]
        def __init__(self, values: Callable[[Shape], Any]) -> None:
            super().__init__()
            self._values = values

        def _init_weight(self, name: str, array: Any) -> None:
            global seconds_seeding
            start = time.thread_time()
            array._sync_copyfrom(self._values(array.shape))
            seconds_seeding += time.thread_time() - start
            heartbeat.beat()

    return FromValues
