"""A network fused for oneDNN, in the way that each line's users deploy one."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ..operators.call import flatten
from ..worker import runtime, versions


def backend() -> str:
    """The name under which this build knows oneDNN."""
    names = {"ONEDNN", "MKLDNN"}.intersection(runtime.features() or ())
    if runtime.settings().ctx != "cpu":
        raise runtime.Unsupported("graphs are fused for oneDNN, which runs on the CPU")
    if not names or versions.matches(runtime.version(), "<1.6"):
        raise runtime.Unsupported("this build does not fuse graphs for oneDNN")
    name = max(names)
    if os.environ.get(f"MXNET_{name}_ENABLED") in ("0", "false"):
        raise runtime.Unsupported("oneDNN is switched off, so no graph is fused for it")
    return name


def fused(block: Any, inputs: list[Any]) -> Callable[..., Any]:
    """What to call with the inputs, for inference."""
    name = backend()
    if not isinstance(block, runtime.mxnet().gluon.HybridBlock):
        raise runtime.Unsupported("the model is no HybridBlock, so it has no graph to fuse")
    if versions.matches(runtime.version(), "<2"):
        return _bound(block, inputs)
    options = {"backend": name, "clear": True, "static_alloc": True, "static_shape": True}
    try:
        block.optimize_for(*inputs, **options)
    except AttributeError:
        # In 2.0.0a0 a sequence learns only in a hybridized call that its blocks take no symbols.
        block(*inputs)
        block.optimize_for(*inputs, **options)
    forward: Callable[..., Any] = block
    return forward


def _bound(block: Any, inputs: list[Any]) -> Callable[..., Any]:
    """On 1.x it is `bind` that fuses, by default, and Module through it."""
    block.hybridize()
    variables, symbol = block._get_graph(*inputs)
    parameters = block.collect_params().values()
    if any(parameter._deferred_init for parameter in parameters):
        block.infer_shape(*inputs)
        for parameter in parameters:
            parameter._finish_deferred_init()
    arrays = {v.name: array for v, array in zip(variables, flatten(inputs), strict=True)}
    arrays |= {parameter.name: parameter.data() for parameter in parameters}
    device = runtime.mxnet().cpu()
    executor = symbol.as_nd_ndarray().bind(device, arrays, aux_states=arrays, grad_req="null")
    return lambda *_: executor.forward(is_train=False)
