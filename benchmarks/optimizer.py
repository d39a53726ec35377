"""Optimizer updates, in place as a trainer runs them. Their sparse forms are in sparse.py.

The gradient is the same in every call, so each state settles on a multiple of it or of its square,
and the weights move in a straight line.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .core import Case, Category, Operator, Same, Tensor, Via
from .core.shapes import MATRIX

DOUBLE = MATRIX.but(dtype="float64")
# For the updates that take a square root of every element.
SMALL = Tensor(256, 256)
SMALL_HALF = SMALL.but(dtype="float16")
SQUARES = SMALL.but(range=(1, 2))
SCALAR = Tensor(1, range=(1, 2))
# AdamW and AdaBelief scale the gradient in place, so any other factor would compound.
NO_RESCALE = Tensor(1, range=(1, 1))
# The multi-tensor updates take a few layers' weights, or many layers' biases.
LAYER = Tensor(128, 128)
LAYER_HALF = LAYER.but(dtype="float16")
BIAS = Tensor(256)
CLIPPED = {"wd": 0.0001, "clip_gradient": 0.5}


def _update(*arrays: Tensor, lr: float = 0.01, **options: Any) -> Case:
    return Case(*arrays, lr=lr, **options, out=Same(0))


def sgd_step(
    weight: Any,
    grad: Any,
    mom: Any = 0,
    *,
    lr: Any,
    momentum: float = 0,
    wd: Any = 0,
    clip_gradient: float = float("inf"),
    **_: Any,
) -> Any:
    return weight + momentum * mom - lr * (grad.clip(-clip_gradient, clip_gradient) + wd * weight)


def adam_step(weight: Any, grad: Any, mean: Any, var: Any, *, lr: float, **_: Any) -> Any:
    return weight - lr * (0.9 * mean + 0.1 * grad) / (0.999 * var + 0.001 * grad**2) ** 0.5


def _mixed(step: Callable[..., Any]) -> Callable[..., Any]:
    """The same step, taken from the float32 copy of the weights that follows the states."""

    def mixed_step(weight: Any, grad: Any, *states: Any, **options: Any) -> Any:
        return step(states[-1], grad.astype("float32"), *states[:-1], **options)

    return mixed_step


def _sign_step(weight: Any, grad: Any, *, lr: float, **_: Any) -> Any:
    import numpy

    return weight - lr * numpy.sign(grad)


def _rmsprop_step(weight: Any, grad: Any, n: Any, *, lr: float, **_: Any) -> Any:
    return weight - lr * grad / (0.95 * n + 0.05 * grad**2) ** 0.5


def _multi_sgd(path: str, layers: list[list[Tensor]], **options: float) -> Operator:
    """Each of `layers` is a case: a weight, its gradient and its states, many times over."""
    width = len(layers[0])
    step = _mixed(sgd_step) if "_mp_" in path else sgd_step
    preloaded = path.startswith("preloaded")

    def case(layer: list[Tensor]) -> Case:
        count = 32 if layer[0] == BIAS else 8
        # Mixed precision alternates types, so the name gives one layer's arrays and their count.
        return Case(*layer, num_weights=count, lr=0.01, wd=0.0001, **options)

    def translate(*layer: Tensor, num_weights: int, lr: float, wd: float, **rest: float) -> Case:
        arrays = layer * num_weights
        common = {"num_weights": num_weights, "out": [*map(Same, range(0, len(arrays), width))]}
        if preloaded:
            rates = (Tensor(num_weights, range=(rate, rate)) for rate in (lr, wd))
            return Case(*arrays, *rates, **common, **rest)
        return Case(*arrays, lrs=[lr] * num_weights, wds=[wd] * num_weights, **common, **rest)

    # `step` sees the declared arrays, so it checks the first layer.
    return Operator(nd=Via(path, translate), expect=step, cases=[*map(case, layers)])


def _multi_adaptive(path: str, per_layer: Callable[[int], dict[str, Any]]) -> Operator:
    """An update that takes lists: of weights, gradients, means, variances and float32 weights."""

    def translate(*layer: Tensor, layers: int, lr: float, wd: float) -> Case:
        lists = ([tensor] * layers for tensor in layer)
        return Case(*lists, lrs=[lr] * layers, wds=[wd] * layers, **per_layer(layers), out=Same(0))

    def case(weight: Tensor, layers: int) -> Case:
        states = [weight, weight.but(range=(1, 2))]
        half = weight.but(dtype="float16")
        layer = [half, half, *states, weight] if "_mp_" in path else [weight, weight, *states]
        # LAMB's and LANS's steps grow with the weights: a higher rate would overflow float16.
        return Case(*layer, layers=layers, lr=0.0001, wd=0.01)

    weight = Tensor(128, 64)
    cases = [case(weight, 4)] if "_mp_" in path else [case(weight, 4), case(BIAS, 32)]
    return Operator(nd=Via(path, translate), cases=cases)


def _etas(layers: int) -> dict[str, Any]:
    return {"rescale_grad": NO_RESCALE, "etas": [1.0] * layers}


def _step_counts(layers: int) -> dict[str, Any]:
    return {"step_count": [1000] * layers}


def _lars(lrs: Any, weights: Any, grads: Any, wds: Any, eta: float, eps: float) -> Any:
    return lrs * eta * weights**0.5 / (grads**0.5 + wds * weights**0.5 + eps)


def _sums_of_squares(*arrays: Any, num_arrays: int) -> Any:
    import numpy

    return numpy.square(arrays, dtype="float32").reshape(num_arrays, -1).sum(1)


def _each_array(*groups: tuple[Tensor, int]) -> list[Case]:
    return [Case(*[tensor] * count, num_arrays=count) for tensor, count in groups]


ADAM = (SMALL, SMALL, SMALL, SQUARES)
MIXED_ADAM = (SMALL_HALF, SMALL_HALF, SMALL, SQUARES, SMALL)
SGD_LAYERS = [[LAYER] * 2, [BIAS] * 2]
MOMENTUM_LAYERS = [[LAYER] * 3, [BIAS] * 3]
MIXED_LAYERS = [[LAYER_HALF, LAYER_HALF, LAYER]]
MIXED_MOMENTUM_LAYERS = [[LAYER_HALF, LAYER_HALF, LAYER, LAYER]]


class Optimizer(Category):
    """Weight updates, and the multi-tensor operators that serve them."""

    sgd = Operator(
        nd="sgd_update",
        expect=sgd_step,
        cases=[
            _update(MATRIX, MATRIX),
            _update(MATRIX, MATRIX, **CLIPPED),
            _update(DOUBLE, DOUBLE),
            _update(LAYER_HALF, LAYER_HALF),
        ],
    )
    sgd_mom = Operator(
        nd="sgd_mom_update",
        expect=sgd_step,
        cases=[
            _update(MATRIX, MATRIX, MATRIX, momentum=0.9),
            _update(MATRIX, MATRIX, MATRIX, momentum=0.9, **CLIPPED),
            _update(DOUBLE, DOUBLE, DOUBLE, momentum=0.9),
        ],
    )
    mp_sgd = Operator(
        nd="mp_sgd_update", expect=_mixed(sgd_step), cases=[_update(SMALL_HALF, SMALL_HALF, SMALL)]
    )
    mp_sgd_mom = Operator(
        nd="mp_sgd_mom_update",
        expect=_mixed(sgd_step),
        cases=[_update(SMALL_HALF, SMALL_HALF, SMALL, SMALL, momentum=0.9)],
    )
    nag_mom = Operator(
        nd="nag_mom_update",
        cases=[
            _update(MATRIX, MATRIX, MATRIX, momentum=0.9),
            _update(MATRIX, MATRIX, MATRIX, momentum=0.9, **CLIPPED),
        ],
    )
    mp_nag_mom = Operator(
        nd="mp_nag_mom_update", cases=[_update(SMALL_HALF, SMALL_HALF, SMALL, SMALL, momentum=0.9)]
    )
    signsgd = Operator(nd="signsgd_update", expect=_sign_step, cases=[_update(MATRIX, MATRIX)])
    signum = Operator(nd="signum_update", cases=[_update(MATRIX, MATRIX, MATRIX, momentum=0.9)])

    adam = Operator(
        nd="adam_update",
        expect=adam_step,
        cases=[
            _update(*ADAM),
            _update(*(tensor.but(dtype="float64") for tensor in ADAM)),
            # A BERT-base projection, which outgrows the cache with its states.
            _update(*(tensor.but(shape=(768, 768)) for tensor in ADAM)),
        ],
    )
    adamw = Operator(
        nd="contrib.adamw_update",
        cases=[
            _update(*ADAM, NO_RESCALE, eta=1, wd=0.01),
            _update(*ADAM, NO_RESCALE, eta=1, clip_gradient=0.5),
        ],
    )
    mp_adamw = Operator(
        nd="contrib.mp_adamw_update", cases=[_update(*MIXED_ADAM, NO_RESCALE, eta=1, wd=0.01)]
    )
    adabelief = Operator(
        nd="contrib.adabelief_update", cases=[_update(*ADAM, NO_RESCALE, lr=0.0001, eta=1)]
    )
    mp_adabelief = Operator(
        nd="contrib.mp_adabelief_update", cases=[_update(*MIXED_ADAM, NO_RESCALE, lr=0.0001, eta=1)]
    )
    rmsprop = Operator(
        nd="rmsprop_update", expect=_rmsprop_step, cases=[_update(SMALL, SMALL, SQUARES)]
    )
    rmspropalex = Operator(
        nd="rmspropalex_update",
        # The variance of a fixed gradient tends to 0, and epsilon must outweigh its rounding error.
        # 2.0 swaps the first two states, so they are given the same values.
        cases=[_update(SMALL, SMALL, *[SMALL.but(range=(0.5, 0.5))] * 2, SMALL, epsilon=0.001)],
    )
    ftml = Operator(nd="ftml_update", cases=[_update(SMALL, SMALL, SQUARES, SQUARES, SMALL, t=10)])
    ftrl = Operator(nd="ftrl_update", cases=[_update(*ADAM), _update(*ADAM, clip_gradient=0.5)])

    # The first phase returns a direction, and leaves the weights alone.
    lamb_phase1 = Operator(
        nd="lamb_update_phase1",
        cases=[Case(*ADAM, t=10, wd=0.01), Case(*ADAM, t=10, wd=0.01, bias_correction=False)],
    )
    lamb_phase2 = Operator(
        nd="lamb_update_phase2",
        expect=lambda weight, step, r1, r2, lr, out: weight - lr * r1 / r2 * step,
        cases=[_update(MATRIX, MATRIX, SCALAR, SCALAR)],
    )
    mp_lamb_phase1 = Operator(nd="mp_lamb_update_phase1", cases=[Case(*MIXED_ADAM, t=10, wd=0.01)])
    mp_lamb_phase2 = Operator(
        nd="mp_lamb_update_phase2",
        expect=lambda _, step, r1, r2, weight, lr, out: weight - lr * r1 / r2 * step,
        cases=[_update(SMALL_HALF, SMALL, SCALAR, SCALAR, SMALL)],
    )

    multi_sgd = _multi_sgd("multi_sgd_update", SGD_LAYERS)
    multi_sgd_mom = _multi_sgd("multi_sgd_mom_update", MOMENTUM_LAYERS, momentum=0.9)
    multi_mp_sgd = _multi_sgd("multi_mp_sgd_update", MIXED_LAYERS)
    multi_mp_sgd_mom = _multi_sgd("multi_mp_sgd_mom_update", MIXED_MOMENTUM_LAYERS, momentum=0.9)
    preloaded_sgd = _multi_sgd("preloaded_multi_sgd_update", SGD_LAYERS)
    preloaded_sgd_mom = _multi_sgd("preloaded_multi_sgd_mom_update", MOMENTUM_LAYERS, momentum=0.9)
    preloaded_mp_sgd = _multi_sgd("preloaded_multi_mp_sgd_update", MIXED_LAYERS)
    preloaded_mp_sgd_mom = _multi_sgd(
        "preloaded_multi_mp_sgd_mom_update", MIXED_MOMENTUM_LAYERS, momentum=0.9
    )
    multi_adamw = _multi_adaptive("contrib.multi_adamw_update", _etas)
    multi_mp_adamw = _multi_adaptive("contrib.multi_mp_adamw_update", _etas)
    multi_adabelief = _multi_adaptive("contrib.multi_adabelief_update", _etas)
    multi_mp_adabelief = _multi_adaptive("contrib.multi_mp_adabelief_update", _etas)
    multi_lamb = _multi_adaptive("contrib.multi_lamb_update", _step_counts)
    multi_mp_lamb = _multi_adaptive("contrib.multi_mp_lamb_update", _step_counts)
    multi_lans = _multi_adaptive("contrib.multi_lans_update", _step_counts)
    multi_mp_lans = _multi_adaptive("contrib.multi_mp_lans_update", _step_counts)

    multi_lars = Operator(
        nd="multi_lars",
        expect=_lars,
        # One value for each of ResNet-50's parameters.
        cases=[Case(*[Tensor(161, range=(0.1, 1))] * 4, eta=0.001, eps=1e-05)],
    )
    multi_sum_sq = Operator(
        nd="multi_sum_sq",
        expect=_sums_of_squares,
        cases=_each_array((LAYER, 16), (BIAS, 64), (LAYER_HALF, 4)),
    )
    multi_all_finite = Operator(
        nd="multi_all_finite",
        expect=lambda *arrays, num_arrays: 1,
        cases=_each_array((LAYER, 16), (BIAS, 64), (LAYER_HALF, 4)),
    )
    reset_arrays = Operator(
        nd="reset_arrays",
        expect=lambda *arrays, num_arrays: [0 * array for array in arrays],
        cases=_each_array((SMALL, 8), (BIAS, 64)),
    )
