"""Operators that draw random numbers, and the densities of their distributions.

`nd.random.uniform` and its like call `nd.random_uniform` when the parameters are numbers, and
`nd.sample_uniform` when they are arrays. Each is declared as an alias of the first.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .core import Case, Category, Indices, Operator, Tensor, Via
from .core.tensor import Shape

# Uniform numbers are cheap. Rejection sampling costs up to 20 times as much.
MANY, SOME, FEW = (256, 512), (128, 256), (64, 128)
FROM_1_7 = ">=1.7"
# 2.0.0b1 renamed the old multinomial to categorical, and gave its name to a true multinomial.
RENAMED, NOT_RENAMED = ">=2.0.0b1", "<2.0.0b1"


def probabilities(rng: Any, shape: Shape) -> Any:
    """Positive, and summing to one along the last axis."""
    weights = rng.uniform(0.1, 1, shape)
    return weights / weights.sum(axis=-1, keepdims=True)


def covariance(rng: Any, shape: Shape) -> Any:
    import numpy

    factor = rng.uniform(-1, 1, shape)
    return factor @ factor.T / shape[0] + numpy.eye(shape[0])


def _positive(*shape: int) -> Tensor:
    return Tensor(*shape, range=(1, 5))


def _chance(*shape: int) -> Tensor:
    return Tensor(*shape, range=(0.3, 0.7))


def _count(*shape: int) -> Tensor:
    return Tensor(*shape, range=(1, 10), integer=True)


def _sampler(**fields: Any) -> Operator:
    return Operator(output="random", **fields)


def _size_as_shape(*args: Any, size: Shape, **kwargs: Any) -> Case:
    return Case(*args, shape=size, **kwargs)


def _numpy(name: str) -> Via:
    """NumPy's samplers choose the type themselves."""
    return Via(f"random.{name}", lambda *args, dtype=None, **kwargs: Case(*args, **kwargs))


def _nd_and_np(name: str, *cases: Case, aliases: tuple[str, ...] = (), **np: Any) -> Operator:
    return _sampler(
        nd=Via(f"random_{name}", _size_as_shape),
        np=Via(f"random.{name}", **np),
        numpy=_numpy(name),
        aliases=[f"nd.random.{name}", *aliases],
        cases=cases,
    )


def _nd(name: str, *cases: Case, **fields: Any) -> Operator:
    return _sampler(nd=f"random_{name}", aliases=[f"nd.random.{name}"], cases=cases, **fields)


def _np(name: str, *cases: Case, backward: bool | str = False) -> Operator:
    return _sampler(np=f"random.{name}", backward=backward, cases=cases)


def _per_row(name: str, *cases: Case, **fields: Any) -> Operator:
    return _sampler(nd=f"sample_{name}", cases=cases, **fields)


def _like(name: str, shape: Shape, **parameters: float) -> Operator:
    return _sampler(nd=f"random.{name}_like", cases=[Case(Tensor(*shape), **parameters)])


def _location_scale(name: str, backward: bool | str) -> Operator:
    arrays = Case(Tensor(128, 1), _positive(256), size=SOME)
    return _np(name, Case(0, 2, size=SOME), arrays, backward=backward)


def _one_parameter(name: str, backward: bool | str) -> Operator:
    return _np(name, Case(3, size=SOME), Case(_positive(256), size=SOME), backward=backward)


CLASSES = Tensor(64, 1000, fill=probabilities)
CATEGORICAL_CASES = [
    Case(CLASSES, shape=16),
    Case(Tensor(16384, 8, fill=probabilities), get_prob=True),
]
MULTINOMIAL_CASE = Case(_count(256), Tensor(256, 16, fill=probabilities), shape=8).forward_only()


class Sampling(Category):
    """Random numbers from one distribution, or from one for each element of the parameters."""

    uniform = _nd_and_np(
        "uniform",
        Case(-1, 1, size=MANY),
        Case(-1, 1, size=MANY, dtype="float64"),
        Case(-1, 1, size=MANY, dtype="float16").only_in("nd"),
        Case(Tensor(256, 1), _positive(512), size=MANY).only_in("np"),
        aliases=("nd.uniform", "nd.contrib.uniform"),
    )
    normal = _nd_and_np(
        "normal",
        Case(0, 2, size=SOME),
        Case(0, 2, size=SOME, dtype="float64"),
        Case(0, 2, size=SOME, dtype="float16").only_in("nd"),
        Case(Tensor(*SOME), _positive(*SOME), size=SOME).only_in("np"),
        Case(Tensor(256), 2, size=SOME).only_in("np"),
        aliases=("nd.normal",),
        backward=FROM_1_7,
    )
    gamma = _nd_and_np(
        "gamma",
        Case(3, 2, size=FEW),
        # A shape below one takes an extra draw.
        Case(0.5, 2, size=FEW),
        Case(_positive(128), 2, size=FEW).only_in("np"),
        backward=">=2",
    )
    exponential = _sampler(
        nd=Via("random_exponential", lambda scale, size: Case(lam=1 / scale, shape=size)),
        np=Via("random.exponential", backward=FROM_1_7),
        aliases=["nd.random.exponential"],
        cases=[Case(scale=2, size=SOME), Case(scale=_positive(256), size=SOME).only_in("np")],
    )
    randint = _nd_and_np(
        "randint", Case(0, 1000, size=SOME), Case(0, 1 << 30, size=SOME, dtype="int64")
    )
    poisson = _sampler(
        nd="random_poisson",
        npx="scalar_poisson",
        aliases=["nd.random.poisson"],
        # Small and large rates have an algorithm each.
        cases=[Case(lam=4, shape=FEW), Case(lam=100, shape=FEW)],
    )
    binomial = _nd("binomial", Case(n=10, p=0.4, shape=FEW), Case(n=1000, p=0.4, shape=FEW))
    negative_binomial = _nd("negative_binomial", Case(k=5, p=0.5, shape=FEW))
    generalized_negative_binomial = _nd(
        "generalized_negative_binomial", Case(mu=4, alpha=0.5, shape=FEW)
    )
    rand = _np("rand", Case(*MANY))
    randn = _sampler(nd="random.randn", np="random.randn", cases=[Case(*SOME)])

    sample_uniform = _per_row(
        "uniform",
        Case(Tensor(256), _positive(256), shape=512),
        Case(Tensor(*MANY), _positive(*MANY), shape=1),
    )
    sample_normal = _per_row(
        "normal",
        Case(Tensor(128), _positive(128), shape=256),
        Case(Tensor(*SOME), _positive(*SOME), shape=1),
    )
    sample_gamma = _per_row("gamma", Case(_positive(64), _positive(64), shape=128))
    sample_exponential = _per_row("exponential", Case(_positive(128), shape=256))
    sample_poisson = _per_row(
        "poisson",
        Case(_positive(64), shape=128),
        Case(Tensor(*FEW, range=(20, 100)), shape=1).only_in("nd"),
        npx="tensor_poisson",
    )
    sample_binomial = _per_row("binomial", Case(_count(64), _chance(64), shape=128))
    sample_negative_binomial = _per_row(
        "negative_binomial", Case(_count(64), _chance(64), shape=128)
    )
    sample_generalized_negative_binomial = _per_row(
        "generalized_negative_binomial", Case(_positive(64), _chance(64), shape=128)
    )

    uniform_like = _like("uniform", MANY)
    normal_like = _like("normal", SOME)
    gamma_like = _like("gamma", FEW, alpha=3, beta=2)
    exponential_like = _like("exponential", SOME, lam=2)
    poisson_like = _like("poisson", FEW, lam=4)
    negative_binomial_like = _like("negative_binomial", FEW, k=5, p=0.5)
    generalized_negative_binomial_like = _like(
        "generalized_negative_binomial", FEW, mu=4, alpha=0.5
    )

    uniform_n = _sampler(
        npx="random.uniform_n", cases=[Case(Tensor(512), _positive(512), batch_shape=(256,))]
    )
    normal_n = _sampler(
        npx="random.normal_n",
        backward=True,
        cases=[Case(Tensor(256), _positive(256), batch_shape=(128,))],
    )
    bernoulli = _sampler(
        npx="random.bernoulli",
        cases=[Case(prob=0.3, size=MANY), Case(prob=_chance(*SOME)), Case(logit=Tensor(*SOME))],
    )

    gumbel = _location_scale("gumbel", backward=True)
    laplace = _location_scale("laplace", backward=False)
    logistic = _location_scale("logistic", backward=True)
    lognormal = _location_scale("lognormal", backward=True)
    pareto = _one_parameter("pareto", backward=True)
    power = _one_parameter("power", backward=False)
    rayleigh = _one_parameter("rayleigh", backward=True)
    weibull = _one_parameter("weibull", backward=True)
    beta = _np("beta", Case(2, 3, size=(32, 64)))
    chisquare = _np("chisquare", Case(4, size=FEW))
    f = _np("f", Case(4, 10, size=(32, 64)))
    multivariate_normal = _np(
        "multivariate_normal", Case(Tensor(16), Tensor(16, 16, fill=covariance), size=(512,))
    )

    categorical = _per_row(
        "categorical",
        CATEGORICAL_CASES[0].forward_only(),
        CATEGORICAL_CASES[1],
        npx=Via("random.categorical", backward=False),
        aliases=["nd.random.categorical"],
        backward=True,
    )
    sample_multinomial = _per_row(
        "multinomial",
        CATEGORICAL_CASES[0].only_on(NOT_RENAMED, "drawing indices").only_in("nd").forward_only(),
        CATEGORICAL_CASES[1].only_on(NOT_RENAMED, "drawing indices").only_in("nd"),
        MULTINOMIAL_CASE.only_on(RENAMED, "drawing counts"),
        npx="random.multinomial",
        aliases=["nd.random.multinomial"],
        backward=True,
    )
    multinomial = _np("multinomial", Case(32, [0.125, 0.125, 0.25, 0.5], size=(1024,)))
    choice = _np(
        "choice",
        Case(1000, size=SOME),
        Case(32768, size=(1024,), replace=False),
        Case(64, size=(1024,), p=Tensor(64, fill=probabilities)).fault(
            "==2.0.0a0", "miscounts its inputs when given p"
        ),
    )
    shuffle = _sampler(
        nd="shuffle",
        np="random.shuffle",
        aliases=["nd.random.shuffle"],
        cases=[
            Case(Tensor(512, 512)),
            Case(Tensor(65536)),
            Case(Tensor(16384, 16)).only_in("nd"),
        ],
    )
    rand_zipfian = _sampler(
        nd="contrib.rand_zipfian",
        cases=[Case(Indices(1024, below=50000), num_sampled=8192, range_max=50000)],
    )
    unique_zipfian = _sampler(
        nd="_internal._sample_unique_zipfian", cases=[Case(range_max=50000, shape=(1, 4096))]
    )


def _log_gamma(values: Any) -> Any:
    import numpy

    return numpy.vectorize(math.lgamma)(values)


def _log(values: Any) -> Any:
    import numpy

    return numpy.log(values)


def _log_uniform(x: Any, low: Any, high: Any) -> Any:
    return 0 * x - _log(high - low)


def _log_normal(x: Any, mu: Any, sigma: Any) -> Any:
    return -0.5 * ((x - mu) / sigma) ** 2 - _log(sigma * math.sqrt(2 * math.pi))


def _log_gamma_density(x: Any, alpha: Any, rate: Any) -> Any:
    return alpha * _log(rate) + (alpha - 1) * _log(x) - rate * x - _log_gamma(alpha)


def _log_exponential(x: Any, rate: Any) -> Any:
    return _log(rate) - rate * x


def _log_poisson(x: Any, rate: Any) -> Any:
    return x * _log(rate) - rate - _log_gamma(x + 1)


def _log_negative_binomial(x: Any, k: Any, p: Any) -> Any:
    ways = _log_gamma(x + k) - _log_gamma(x + 1) - _log_gamma(k)
    return ways + k * _log(p) + x * _log(1 - p)


def _log_generalized_negative_binomial(x: Any, mu: Any, alpha: Any) -> Any:
    return _log_negative_binomial(x, 1 / alpha, 1 / (1 + mu * alpha))


def _log_dirichlet(x: Any, alpha: Any) -> Any:
    scale = _log_gamma(alpha.sum(axis=-1)) - _log_gamma(alpha).sum(axis=-1)
    return scale + ((alpha - 1) * _log(x)).sum(axis=-1)


def _density(name: str, log_density: Callable[..., Any], *inputs: Tensor) -> Operator:
    """`inputs` are a row of samples for each distribution, then the distributions' parameters."""

    def expect(samples: Any, *parameters: Any, is_log: bool = False) -> Any:
        logs = log_density(samples, *(parameter[:, None] for parameter in parameters))
        return logs if is_log else math.e**logs

    cases = [Case(*inputs), Case(*inputs, is_log=True)]
    return Operator(nd=f"random_pdf_{name}", expect=expect, backward=True, cases=cases)


class Densities(Category):
    """Probability densities and their logarithms."""

    uniform = _density(
        "uniform", _log_uniform, _chance(*MANY), Tensor(256, range=(-1, 0)), _positive(256)
    )
    normal = _density("normal", _log_normal, Tensor(*SOME), Tensor(128), _positive(128))
    gamma = _density("gamma", _log_gamma_density, _positive(*FEW), _positive(64), _positive(64))
    exponential = _density("exponential", _log_exponential, _positive(*SOME), _positive(128))
    poisson = _density("poisson", _log_poisson, _count(*FEW), _positive(64))
    negative_binomial = _density(
        "negative_binomial", _log_negative_binomial, _count(*FEW), _positive(64), _chance(64)
    )
    generalized_negative_binomial = _density(
        "generalized_negative_binomial",
        _log_generalized_negative_binomial,
        _count(*FEW),
        _positive(64),
        _chance(64),
    )
    dirichlet = _density(
        "dirichlet", _log_dirichlet, Tensor(64, 32, 8, fill=probabilities), _positive(64, 8)
    )
