"""One name for an operator, whatever a build's profiler calls it."""

from __future__ import annotations

import re

_BACKWARD = re.compile(r"_?backward_|_backward$|_grad$")
# 2.x registers its NumPy-like operators under prefixes, and one `add` serves three of 1.x's.
_PREFIX = re.compile(
    r"_*(np[ix]?_)?(contrib_|sg_(?:mkldnn|onednn)_)?(broadcast_(?!to|axis|axes|like)|elemwise_)?"
)
_SAME = {
    "plus": "add",
    "grad_add": "add",
    "sub": "subtract",
    "minus": "subtract",
    "rminus": "rsubtract",
    "mul": "multiply",
    "div": "divide",
    "true_divide": "divide",
    "rdiv": "rdivide",
    "rtrue_divide": "rdivide",
    "concat": "concatenate",
    "rnn_param_concat": "concatenate",
    "slicechannel": "split",
    "split_v2": "split",
    "swapaxis": "swapaxes",
    "flatten": "reshape",
    "batch_flatten": "reshape",
    "reshape": "reshape",
    "zeros_without_dtype": "zeros",
    "absolute": "abs",
    "copyto": "copy",
    "copycpu2cpu": "copy",
    "multi_sgd_update": "sgd_update",
    # Fused for oneDNN, a layer stands for all that was folded into it.
    "conv": "Convolution",
    "fully_connected": "FullyConnected",
}
# Layers keep the names that graphs know them by.
_LAYERS = (
    "Activation BatchNorm Convolution Deconvolution Dropout Embedding FullyConnected GroupNorm "
    "InstanceNorm LayerNorm LeakyReLU Pooling RNN"
)
_SAME |= {name.lower(): name for name in _LAYERS.split()}


def kernel_name(event: str) -> str:
    """In a static graph, 2.0.0b1 adds the node's arguments: `[_npi_add{name=node_1;}]`."""
    return event.lstrip("[").partition("{")[0].rstrip("]")


def common_name(kernel: str) -> str:
    """Such as "add" for `elemwise_add` and `_npi_add`, or "Convolution backward"."""
    backward = bool(_BACKWARD.search(kernel))
    name = _PREFIX.sub("", _BACKWARD.sub("", kernel), count=1)
    name, scalar = name.removesuffix("_scalar"), "_scalar" * name.endswith("_scalar")
    return _SAME.get(name.lower(), name) + scalar + " backward" * backward
