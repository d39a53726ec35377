"""Checks that a workload computes what it should, and keeps doing so as it repeats."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..declare import inputs
from ..worker import runtime
from .agreement import value_difference
from .call import Call, flatten, to_numpy
from .workload import OperatorWorkload

# More calls than one process makes of a case whose inputs change under it.
_DRIFT_CALLS = 200


def problem_with(call: Call) -> str | None:
    """What is wrong with the call's first result, or None. Run it before any other call."""
    outputs = [to_numpy(output) for output in call.outputs]
    return next(_output_problems(call.workload, outputs), None) or next(_drift_problems(call), None)


def _output_problems(workload: OperatorWorkload, outputs: list[Any]) -> Iterator[str]:
    import numpy

    if not any(output.size for output in outputs):
        yield "the output is empty"
    kind = workload.operator.output
    if workload.pass_ == "backward" and not any(output.any() for output in outputs):
        yield "every gradient is zero"
    expected = _expected(workload) if workload.pass_ == "forward" else None
    must_be_finite = kind == "random" or (kind == "exact" and expected is None)
    if must_be_finite and not all(numpy.isfinite(output).all() for output in outputs):
        yield "the output is not finite"
    if expected is None:
        return
    if len(outputs) < len(expected):
        yield f"{len(outputs)} outputs, where NumPy gives {len(expected)}"
    for actual, wanted in zip(outputs, expected, strict=False):
        # `mx.nd` has no arrays of rank 0.
        if (actual.shape or (1,)) != (wanted.shape or (1,)):
            yield f"shape {actual.shape}, where NumPy gives {wanted.shape}"
        if kind == "exact" and (
            difference := value_difference(
                actual.ravel(), wanted.ravel(), workload.operator.tolerance, runtime.settings().ctx
            )
        ):
            yield f"against NumPy, {difference}"


def _expected(workload: OperatorWorkload) -> list[Any] | None:
    import numpy

    baseline = workload.operator.baseline
    if workload.operator.expect:
        function, case = workload.operator.expect, workload.declared
    elif baseline:
        try:
            function = runtime.resolve(f"numpy.{baseline.path}")
        except runtime.Unsupported:
            raise LookupError(f"NumPy has no {baseline.path}: declare numpy=False") from None
        case = baseline.rephrase(workload.declared)
    else:
        return None
    args, kwargs = inputs.host_arguments(case)
    result = function(*args, **kwargs)
    return [numpy.asarray(item) for item in flatten(args[0] if result is None else result)]


def _drift_problems(call: Call) -> Iterator[str]:
    import numpy

    if not call.workload.limits.copyable:
        return
    # Some backward kernels add to their gradient, or overwrite what forward saved.
    watched = call.arrays + (call.outputs if call.workload.pass_ == "backward" else [])
    before = [to_numpy(array).copy() for array in watched]
    call.run_untimed()
    changing = [
        array
        for array, values in zip(watched, before, strict=True)
        if values.dtype.kind == "f" and to_numpy(array).tobytes() != values.tobytes()
    ]
    call.run_untimed(_DRIFT_CALLS if changing else 0)
    for values in map(to_numpy, changing):
        if not numpy.isfinite(values).all():
            yield f"an array is no longer finite after {_DRIFT_CALLS} calls"
        if ((values != 0) & (numpy.abs(values) < numpy.finfo("float32").tiny)).any():
            yield f"an array holds denormal values after {_DRIFT_CALLS} calls"
