"""Loops and branches. `mx.nd` runs their bodies in Python; `mx.npx` traces them on each call."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor, Via
from .core.shapes import MATRIX
from .core.worker import runtime

STATE = Tensor(64, 256)
# Never reaches zero within a case's steps: `mx.nd` leaves the rows of unused steps undefined.
COUNTER = Tensor(1, range=(100, 101))


def running_mean(item: Any, state: Any) -> tuple[Any, Any]:
    mean = (item + state) * 0.5
    return mean, mean


def positive(counter: Any, *others: Any) -> Any:
    return counter > 0


def count_down(counter: Any, state: Any) -> tuple[Any, list[Any]]:
    return state + state, [counter - 1, state * 0.9]


def scale(factor: Any, data: Any) -> Any:
    return data * factor


def shift(offset: Any, data: Any) -> Any:
    return data + offset


def ones() -> Any:
    return runtime.mxnet().nd.ones(MATRIX.shape)


def zeros() -> Any:
    return runtime.mxnet().nd.zeros(MATRIX.shape)


def _foreach(body: Any, data: Any, state: Any) -> Any:
    import numpy

    outputs = []
    for item in data:
        output, state = body(item, state)
        outputs.append(output)
    return numpy.stack(outputs), state


def _while_loop(condition: Any, body: Any, variables: Any, max_iterations: int) -> Any:
    import numpy

    outputs: list[Any] = []
    while len(outputs) < max_iterations and condition(*variables):
        output, variables = body(*variables)
        outputs.append(output)
    return numpy.stack(outputs), variables


def _cond(condition: Any, then: Any, otherwise: Any, inputs: Any) -> Any:
    return (then if condition(*inputs) else otherwise)(*inputs)


class ControlFlow(Category):
    """Loops and branches over small bodies."""

    # In `mx.npx` a second backward pass raises (the first, for `while_loop`), so none is timed.

    foreach = Operator(
        nd="contrib.foreach",
        npx=Via("foreach", backward=False),
        expect=_foreach,
        backward=True,
        cases=[
            Case(running_mean, Tensor(8, *STATE.shape), STATE),
            # Many tiny steps: the loop's own cost.
            Case(running_mean, Tensor(24, 16), Tensor(16)),
        ],
    )
    while_loop = Operator(
        nd="contrib.while_loop",
        npx=Via("while_loop", backward=False),
        expect=_while_loop,
        backward=True,
        cases=[
            Case(positive, count_down, [COUNTER, STATE], max_iterations=8),
            Case(positive, count_down, [COUNTER, Tensor(16)], max_iterations=16).forward_only(),
        ],
    )
    # In `mx.nd` the branches take no arguments, so the two APIs can't share a case.
    nd_cond = Operator(nd="contrib.cond", cases=[Case(COUNTER, ones, zeros)])
    npx_cond = Operator(
        npx="cond",
        expect=_cond,
        cases=[Case(positive, scale, shift, [COUNTER, MATRIX])],
    )
