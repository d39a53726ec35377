"""Operators written in Python, which the engine calls back from a thread of its own."""

from __future__ import annotations

import functools
import os
import sys
from typing import Any

from .core import Case, Category, Operator, Tensor
from .core.shapes import MATRIX
from .core.worker import runtime, versions

# The process that has loaded MXNet by now, if any: asv's fork server.
_PRELOADED_IN = os.getpid() if "mxnet" in sys.modules else None


def _prepare() -> None:
    forked = _PRELOADED_IN not in (None, os.getpid())
    if forked and versions.matches(runtime.version(), "<1.5"):
        # The callback thread starts on import and does not survive a fork, so a call would hang.
        raise runtime.Unsupported("a custom operator in a forked process needs MXNet >=1.5")
    _register()


@functools.cache
def _register() -> None:
    mx = runtime.mxnet()
    operator: Any = mx.operator

    class Product(operator.CustomOp):  # type: ignore[misc]
        """Computes with MXNet's own operators."""

        def forward(self, is_train: bool, req: Any, in_data: Any, out_data: Any, aux: Any) -> None:
            self.assign(out_data[0], req[0], in_data[0] * in_data[1])

        def backward(
            self, req: Any, out_grad: Any, in_data: Any, out_data: Any, in_grad: Any, aux: Any
        ) -> None:
            self.assign(in_grad[0], req[0], out_grad[0] * in_data[1])
            self.assign(in_grad[1], req[1], out_grad[0] * in_data[0])

    class HostSquare(operator.CustomOp):  # type: ignore[misc]
        """Copies to NumPy and back."""

        def forward(self, is_train: bool, req: Any, in_data: Any, out_data: Any, aux: Any) -> None:
            self.assign(out_data[0], req[0], in_data[0].asnumpy() ** 2)

        def backward(
            self, req: Any, out_grad: Any, in_data: Any, out_data: Any, in_grad: Any, aux: Any
        ) -> None:
            self.assign(in_grad[0], req[0], 2 * in_data[0].asnumpy() * out_grad[0].asnumpy())

    _register_elementwise("product", Product, ["lhs", "rhs"])
    _register_elementwise("host_square", HostSquare, ["data"])


def _register_elementwise(name: str, implementation: type, arguments: list[str]) -> None:
    operator: Any = runtime.mxnet().operator

    class Properties(operator.CustomOpProp):  # type: ignore[misc]
        def list_arguments(self) -> list[str]:
            return arguments

        def create_operator(self, ctx: Any, shapes: Any, dtypes: Any) -> Any:
            return implementation()

    operator.register(name)(Properties)


class CustomOperators(Category):
    """The cost of a call into Python, alone on tiny inputs, and beside real work."""

    custom = Operator(
        nd="Custom",
        setup=_prepare,
        expect=lambda *inputs, op_type: inputs[0] * inputs[-1],
        backward=True,
        cases=[
            Case(MATRIX, MATRIX, op_type="product"),
            Case(Tensor(2, 2), Tensor(2, 2), op_type="product"),
            Case(MATRIX, op_type="host_square"),
            Case(Tensor(2, 2), op_type="host_square"),
        ],
    )
