"""A Gluon block with its weights and inputs, ready to run on whichever MXNet is loaded."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..declare import inputs
from ..tensor import Tensor
from ..worker import runtime, versions
from . import fusion, weights

_FLAGS = {
    "static": {"static_alloc": True, "static_shape": True},
    "static_alloc": {"static_alloc": True},
}


@dataclass
class Network:
    block: Any
    inputs: list[Any]
    # By name, the inputs that were made from a description, with the ranges that they got.
    tensors: Mapping[str, Tensor]
    trainable: bool = True

    def in_mode(self, mode: str) -> Callable[..., Any]:
        """What to call with the inputs. Any cached graph is dropped, with its buffers."""
        if mode == "fused":
            return fusion.fused(self.block, self.inputs)
        self.block.hybridize(mode != "imperative", **_FLAGS.get(mode, {}))
        forward: Callable[..., Any] = self.block
        return forward

    @property
    def parameters(self) -> list[Any]:
        """2.x lists a shared parameter under each of its names."""
        return list({id(p): p for p in self.block.collect_params().values()}.values())


def from_function(function: Callable[[], Any], tensors: Mapping[str, Tensor]) -> Network:
    """`function` gives a block, or a block and its inputs. Any `tensors` replace those."""
    mx = runtime.mxnet()
    # Gluon takes `mx.nd` arrays on 1.x and `mx.np` arrays on 2.x.
    runtime.use_api("np" if versions.matches(runtime.version(), ">=2") else "nd")
    with _noting_loaded_parameters() as loaded:
        made = function()
    block, *given = made if isinstance(made, list | tuple) and made else [made]
    if not isinstance(block, mx.gluon.Block):
        raise TypeError(
            f"the function must return a Gluon block and its inputs, not {type(block).__name__}"
        )
    if len(given) == 1 and isinstance(given[0], Mapping):
        given = list(given[0].values())
    elif len(given) == 1 and isinstance(given[0], list | tuple) and not _is_shape(given[0]):
        given = list(given[0])
    given = list(tensors.values()) or given
    if not given:
        raise TypeError("the function returned no inputs: return (block, inputs), or give --input")
    weights.seed_block(block, keep=loaded)
    given = [Tensor(*value) if _is_shape(value) else value for value in given]
    names = list(tensors) or [f"data{place}" for place in range(len(given))]
    described = {n: v for n, v in zip(names, given, strict=True) if isinstance(v, Tensor)}
    return Network(block, [make_input(value, seed) for seed, value in enumerate(given)], described)


def array_api() -> str:
    is_on = getattr(runtime.mxnet().util, "is_np_array", None)
    return "np" if is_on and is_on() else "nd"


@contextlib.contextmanager
def _noting_loaded_parameters() -> Iterator[list[Any]]:
    """Weights from a file are the same on every build already, and their values can matter."""
    kind = runtime.mxnet().gluon.Parameter
    load, loaded = kind._load_init, []

    def noting(parameter: Any, *args: Any, **kwargs: Any) -> None:
        loaded.append(parameter)
        load(parameter, *args, **kwargs)

    kind._load_init = noting
    try:
        yield loaded
    finally:
        kind._load_init = load


def _is_shape(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(size, int) for size in value)


def make_input(value: Any, seed: int) -> Any:
    import numpy

    api = array_api()
    if _is_shape(value):
        value = Tensor(*value)
    if isinstance(value, Tensor):
        return inputs.to_array(api, value, inputs.values_of(value, seed))
    if isinstance(value, list | tuple):
        return [make_input(item, seed) for item in value]
    if isinstance(value, numpy.ndarray):
        # As in `mx.nd.array`, NumPy's default type becomes MXNet's.
        values = value.astype("float32") if value.dtype == "float64" else value
        return inputs.to_array(api, Tensor(), values)
    if getattr(value, "stype", None) != "default":
        return value
    values = value.asnumpy()
    if values.dtype.kind == "f" and (values % 1).any() and values.min() < values.max():
        # These may come from MXNet's generator, whose numbers differ from build to build.
        low = -1 if values.min() < 0 else 0
        tensor = Tensor(*values.shape, dtype=values.dtype.name, range=(low, 1))
        values = inputs.values_of(tensor, seed)
    is_np = hasattr(value, "as_nd_ndarray") and type(value).__name__ == "ndarray"
    return inputs.to_array("np" if is_np else api, Tensor(), values)
