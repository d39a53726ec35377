"""Common operators on inputs so small that only the call is timed: Python, C API and engine."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Same, Tensor, Via

TINY = Tensor(2, 2)
ROW = Tensor(2)


def _softmax(data: Any) -> Any:
    import numpy

    return numpy.exp(data) / numpy.exp(data).sum(axis=-1, keepdims=True)


def _convolve_whole(data: Any, weight: Any, bias: Any, **layout: Any) -> Any:
    return (data * weight).sum(keepdims=True) + bias


class Overhead(Category):
    """What a call costs, for each kind of signature."""

    add = Operator(
        nd="elemwise_add",
        np="add",
        backward=True,
        cases=[Case(TINY, TINY), Case(TINY, TINY, out=TINY).forward_only()],
    )
    multiply = Operator(nd="multiply", np="multiply", cases=[Case(TINY, ROW), Case(TINY, 2.5)])
    exp = Operator(nd="exp", np="exp", cases=[Case(TINY)])
    relu = Operator(
        nd="relu", npx="relu", expect=lambda data: data.clip(0), backward=True, cases=[Case(TINY)]
    )
    sum = Operator(nd="sum", np="sum", cases=[Case(TINY), Case(TINY, axis=1, keepdims=True)])
    dot = Operator(nd="dot", np="dot", backward=True, cases=[Case(TINY, TINY)])
    reshape = Operator(nd="reshape", np="reshape", cases=[Case(TINY, (4, 1))])
    transpose = Operator(nd="transpose", np="transpose", cases=[Case(TINY, axes=(1, 0))])
    concat = Operator(
        nd="concat",
        np=Via("concatenate", lambda *arrays, dim: Case(arrays, axis=dim)),
        cases=[Case(TINY, TINY, dim=0), Case(*[TINY] * 16, dim=0)],
    )
    split = Operator(
        nd="split",
        np=Via("split", lambda data, num_outputs, axis: Case(data, num_outputs, axis)),
        cases=[Case(Tensor(4, 2), num_outputs=4, axis=0)],
    )
    zeros = Operator(nd="zeros", np="zeros", cases=[Case((2, 2))])
    uniform = Operator(
        nd="random_uniform",
        np="random.uniform",
        output="random",
        cases=[Case(0, 1, (2, 2))],
    )
    softmax = Operator(nd="softmax", npx="softmax", expect=_softmax, cases=[Case(TINY)])
    fully_connected = Operator(
        nd="FullyConnected",
        npx="fully_connected",
        expect=lambda data, weight, bias, **layout: data @ weight.T + bias,
        backward=True,
        cases=[Case(TINY, TINY, ROW, num_hidden=2, no_bias=False)],
    )
    convolution = Operator(
        nd="Convolution",
        npx="convolution",
        expect=_convolve_whole,
        cases=[Case(*[Tensor(1, 1, 3, 3)] * 2, Tensor(1), kernel=(3, 3), num_filter=1)],
    )
    sgd_update = Operator(
        nd="sgd_update",
        expect=lambda weight, gradient, lr, out: weight - lr * gradient,
        cases=[Case(TINY, TINY, lr=0.01, out=Same(0))],
    )
