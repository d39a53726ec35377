"""Gluon blocks that are written once, and run on every release.

A block of 1.x has `hybrid_forward` and calls `mx.nd` or `mx.sym`. One of 2.x has `forward`, and
calls `mx.np` and `mx.npx`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .models.network import array_api
from .worker import runtime


class Arrays:
    """The functions whose spelling differs between the two. Others are those of `F` or `npx`."""

    def __init__(self, module: Any, numpy: Any = None) -> None:
        self._module, self._numpy = module, numpy

    def concat(self, arrays: Sequence[Any], axis: int) -> Any:
        if self._numpy:
            return self._numpy.concatenate(arrays, axis=axis)
        return self._module.concat(*arrays, dim=axis)

    def zeros(self, shape: Sequence[int]) -> Any:
        return (self._numpy or self._module).zeros(shape)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)


def layers() -> Any:
    """`mxnet.gluon`. A module of the suite must load without MXNet, so it can't import that."""
    return runtime.mxnet().gluon


def sequence(*blocks: Any) -> Any:
    made = layers().nn.HybridSequential()
    made.add(*blocks)
    return made


def block_of(compute: Callable[..., Any], **children: Any) -> Any:
    """A block with these children as attributes, which calls `compute(F, block, *inputs)`."""
    mx = runtime.mxnet()

    def hybrid_forward(block: Any, F: Any, *inputs: Any) -> Any:
        return compute(Arrays(F), block, *inputs)

    def forward(block: Any, *inputs: Any) -> Any:
        return compute(Arrays(mx.npx, mx.np), block, *inputs)

    method = forward if array_api() == "np" else hybrid_forward
    made = type("Block", (mx.gluon.HybridBlock,), {method.__name__: method})()
    for name, child in children.items():
        setattr(made, name, child)
    return made
