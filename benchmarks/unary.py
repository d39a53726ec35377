"""Functions of one array, applied to each element."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from .core import Case, Category, Operator, Tensor, Via
from .core.shapes import FEATURE_MAP, MATRIX
from .core.tensor import Shape

# Half the usual size, for functions that call the maths library for each element.
REAL = Tensor(256, 512)
POSITIVE = REAL.but(range=(0.1, 10))
INSIDE_UNIT = REAL.but(range=(-0.9, 0.9))
LOGITS = REAL.but(range=(-6, 6))
GAMMA_DOMAIN = Tensor(128, 256, range=(0.5, 5))
# The CPU converts each float16 in software, which is slow.
FLOAT16_SHAPE = (128, 512)
HIDDEN_LAYER = Tensor(512, 1024)
INTEGERS = MATRIX.but(dtype="int32", range=(-100, 100))


def some_nonfinite(rng: Any, shape: Shape) -> Any:
    """One value in a hundred each is NaN, infinity and minus infinity."""
    values, draw = rng.uniform(-1, 1, shape), rng.integers(0, 100, shape)
    for index, special in enumerate((math.nan, math.inf, -math.inf)):
        values[draw == index] = special
    return values


def grid(rng: Any, shape: Shape) -> Any:
    """Evenly spaced points from -1 to 1."""
    import numpy

    return numpy.linspace(-1, 1, shape[0])


NONFINITE = MATRIX.but(fill=some_nonfinite)


def _cases(*inputs: Tensor) -> list[Case]:
    return [Case(data) for data in inputs]


def _floats(data: Tensor) -> list[Tensor]:
    return [data, data.but(dtype="float64"), data.but(shape=FLOAT16_SHAPE, dtype="float16")]


def _standard(name: str, *inputs: Tensor, aliases: Sequence[str] = ()) -> Operator:
    """A differentiable function with one name in `mx.nd`, `mx.np` and NumPy."""
    return Operator(nd=name, np=name, backward=True, aliases=aliases, cases=_cases(*inputs))


def _extension(
    name: str, expect: Callable[[Any], Any] | None, *inputs: Tensor, npx: bool = True
) -> Operator:
    """A differentiable function that NumPy lacks."""
    return Operator(
        nd=name, npx=name if npx else None, expect=expect, backward=True, cases=_cases(*inputs)
    )


def _predicate(name: str) -> Operator:
    return Operator(nd=f"contrib.{name}", np=name, cases=[Case(NONFINITE)])


def _each(function: Callable[[float], float]) -> Callable[[Any], Any]:
    def apply(data: Any) -> Any:
        import numpy

        return numpy.vectorize(function)(data)

    return apply


def _erfinv(x: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf((x + 1) / 2) / math.sqrt(2)


def _digamma(x: float) -> float:
    step = 1e-5
    return (math.lgamma(float(x) + step) - math.lgamma(float(x) - step)) / (2 * step)


def _sigmoid(data: Any) -> Any:
    return 1 / (1 + math.e**-data)


def _softplus(x: float) -> float:
    return math.log1p(math.exp(x))


def _unchanged(data: Any, **_: Any) -> Any:
    return data


class Unary(Category):
    """Element-wise functions of one array."""

    abs = _standard("abs", *_floats(MATRIX), INTEGERS, aliases=["np.absolute", "np.fabs"])
    negative = _standard("negative", MATRIX, INTEGERS)
    positive = Operator(np="positive", backward=True, cases=[Case(MATRIX)])
    sign = Operator(nd="sign", np="sign", cases=_cases(MATRIX, INTEGERS))
    reciprocal = _standard("reciprocal", MATRIX.but(range=(0.1, 10)))
    square = _standard("square", *_floats(MATRIX))
    sqrt = _standard("sqrt", *_floats(POSITIVE))
    rsqrt = _extension("rsqrt", lambda x: x**-0.5, POSITIVE, npx=False)
    cbrt = _standard("cbrt", POSITIVE)
    rcbrt = _extension("rcbrt", lambda x: x ** (-1 / 3), POSITIVE, npx=False)

    exp = _standard("exp", *_floats(REAL), FEATURE_MAP)
    expm1 = _standard("expm1", REAL)
    log = _standard("log", *_floats(POSITIVE))
    log2 = _standard("log2", POSITIVE)
    log10 = _standard("log10", POSITIVE)
    log1p = _standard("log1p", POSITIVE)

    sin = _standard("sin", LOGITS, LOGITS.but(dtype="float64"))
    cos = _standard("cos", LOGITS)
    tan = _standard("tan", REAL)
    arcsin = _standard("arcsin", INSIDE_UNIT, aliases=["np.asin"])
    arccos = _standard("arccos", INSIDE_UNIT, aliases=["np.acos"])
    arctan = _standard("arctan", REAL, aliases=["np.atan"])
    degrees = _standard("degrees", MATRIX, aliases=["np.rad2deg"])
    radians = _standard("radians", MATRIX, aliases=["np.deg2rad"])

    sinh = _standard("sinh", REAL)
    cosh = _standard("cosh", REAL)
    tanh = _standard("tanh", *_floats(REAL), FEATURE_MAP)
    arcsinh = _standard("arcsinh", REAL, aliases=["np.asinh"])
    arccosh = _standard("arccosh", REAL.but(range=(1.1, 10)), aliases=["np.acosh"])
    arctanh = _standard("arctanh", INSIDE_UNIT, aliases=["np.atanh"])

    erf = _extension("erf", _each(math.erf), REAL, REAL.but(dtype="float64"))
    erfinv = _extension("erfinv", _each(_erfinv), Tensor(128, 256, range=(-0.9, 0.9)))
    gamma = _extension("gamma", _each(math.gamma), GAMMA_DOMAIN)
    gammaln = _extension("gammaln", _each(math.lgamma), GAMMA_DOMAIN)
    digamma = _extension("digamma", _each(_digamma), GAMMA_DOMAIN)

    relu = _extension("relu", lambda x: x.clip(0), HIDDEN_LAYER, FEATURE_MAP, *_floats(REAL))
    sigmoid = _extension("sigmoid", _sigmoid, *_floats(LOGITS), FEATURE_MAP)
    softsign = _extension("softsign", lambda x: x / (1 + abs(x)), MATRIX)
    log_sigmoid = _extension("log_sigmoid", _each(lambda x: -_softplus(-x)), LOGITS, npx=False)
    mish = _extension("mish", _each(lambda x: x * math.tanh(_softplus(x))), LOGITS, npx=False)
    clip = Operator(
        nd="clip",
        np="clip",
        backward=True,
        cases=[
            Case(MATRIX, a_min=-0.5, a_max=0.5),
            # MobileNet's ReLU6.
            Case(FEATURE_MAP.but(range=(-8, 8)), a_min=0, a_max=6),
            Case(MATRIX.but(dtype="float64"), a_min=-0.5, a_max=0.5).only_in("nd"),
            Case(REAL.but(dtype="float16"), a_min=-0.5, a_max=0.5).only_in("nd"),
            Case(INTEGERS, a_min=-50, a_max=50).only_in("nd"),
        ],
    )

    logical_not = Operator(
        nd="logical_not", np="logical_not", cases=[Case(MATRIX.but(range=(0, 2), integer=True))]
    )
    invert = Operator(
        np="invert",
        aliases=["np.bitwise_not", "np.bitwise_invert"],
        cases=[Case(INTEGERS), Case(MATRIX.but(dtype="bool"))],
    )
    isnan = _predicate("isnan")
    isinf = _predicate("isinf")
    isfinite = _predicate("isfinite")
    isposinf = Operator(np="isposinf", cases=[Case(NONFINITE)])
    isneginf = Operator(np="isneginf", cases=[Case(NONFINITE)])
    nan_to_num = Operator(
        np="nan_to_num",
        backward=True,
        cases=[Case(NONFINITE), Case(NONFINITE, nan=1.0, posinf=9.0, neginf=-9.0).forward_only()],
    )

    identity = _extension("identity", _unchanged, MATRIX, FEATURE_MAP, npx=False)
    stop_gradient = Operator(
        nd="stop_gradient",
        npx="stop_gradient",
        aliases=["nd.BlockGrad"],
        expect=_unchanged,
        cases=[Case(MATRIX)],
    )
    make_loss = _extension("make_loss", _unchanged, MATRIX, npx=False)
    gradientmultiplier = Operator(
        nd="contrib.gradientmultiplier",
        expect=_unchanged,
        backward=True,
        cases=[Case(MATRIX, scalar=-0.5)],
    )
    sign_ste = Operator(
        nd="contrib.sign_ste", npx="sign_ste", numpy="sign", backward=True, cases=[Case(MATRIX)]
    )
    round_ste = Operator(
        nd="contrib.round_ste", npx="round_ste", numpy="rint", backward=True, cases=[Case(REAL)]
    )
    quadratic = Operator(
        nd="contrib.quadratic",
        numpy=Via("polyval", lambda x, a, b, c: Case([a, b, c], x)),
        backward=True,
        cases=[Case(MATRIX, a=2, b=3, c=4)],
    )
    div_sqrt_dim = Operator(
        nd="contrib.div_sqrt_dim",
        expect=lambda x: x / math.sqrt(x.shape[-1]),
        backward=True,
        cases=[Case(Tensor(48, 128, 64))],
    )

    polyval = Operator(
        np="polyval",
        backward=True,
        cases=[Case(Tensor(4), Tensor(128, 256)), Case(Tensor(32), Tensor(4096))],
    )
    interp = Operator(
        np="interp",
        cases=[
            Case(Tensor(32768), Tensor(256, fill=grid), Tensor(256)),
            Case(Tensor(32768, range=(-4, 4)), Tensor(256, fill=grid), Tensor(256), period=2.5),
        ],
    )
