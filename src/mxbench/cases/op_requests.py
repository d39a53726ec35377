"""Turns what the user asked for into groups of workloads. The workloads of a group take turns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..suite.core.operators.custom import workload_from_spec
from ..suite.core.operators.operator import APIS
from ..suite.core.operators.workload import OperatorWorkload
from ..suite.core.worker.settings import FLOAT_TYPES
from . import precedent
from .casefile import by_path, fields_of, workload_from_entry
from .entries import operator_path
from .notation import Request

PASSES = ("forward", "backward")


def full_path(name: str, suite: Sequence[OperatorWorkload]) -> str:
    """`relu` is `nd.relu`, and `einsum`, which only `np` has, is `np.einsum`."""
    name = name.removeprefix("mx.").removeprefix("mxnet.")
    name = f"np.{name}" if name.startswith("ndarray.") else name
    if name.partition(".")[0] not in APIS:
        known = by_path(suite)
        namespaces = (*APIS, "nd.contrib", "nd.linalg", "np.linalg", "np.random", "nd.image")
        internal = name.startswith("_") and "." not in name
        fallback = f"nd._internal.{name}" if internal else f"nd.{name}"
        name = next((f"{n}.{name}" for n in namespaces if f"{n}.{name}" in known), fallback)
    try:
        return operator_path(name)
    except ValueError as error:
        raise UsageError(str(error)) from None


def workloads_for(
    names: Sequence[str],
    request: Request,
    passes: Sequence[str] | None,
    suite: Sequence[OperatorWorkload],
) -> list[OperatorWorkload]:
    """With no `passes`: forward, and backward too if the suite knows of a gradient."""
    paths = dict.fromkeys(full_path(name, suite) for name in names)
    return [workload for path in paths for workload in _workloads_of(path, request, passes, suite)]


def narrowed(
    workloads: Sequence[Workload],
    names: Sequence[str],
    passes: Sequence[str] | None,
    suite: Sequence[OperatorWorkload],
) -> list[Workload]:
    """Those of the workloads that are of the named operators and passes, if any are named."""
    paths = {full_path(name, suite) for name in names}
    chosen = [
        workload
        for workload in workloads
        if (not paths or paths & {workload.title, *workload.aliases})
        and (not passes or workload.pass_ in passes)
    ]
    found = {path for workload in chosen for path in (workload.title, *workload.aliases)}
    if not chosen or paths - found:
        wanted = [*sorted(paths - found), f"the {' or '.join(passes or PASSES)} pass"]
        raise UsageError(f"None of the chosen cases is of {', '.join(wanted)}")
    return chosen


def _workloads_of(
    path: str, request: Request, passes: Sequence[str] | None, suite: Sequence[OperatorWorkload]
) -> list[OperatorWorkload]:
    own = [t for t in suite if path in (t.path, *t.aliases) and t.tier != "large"]
    if own and not request.has_arguments:
        chosen = [workload for workload in own if not passes or workload.pass_ in passes]
        if not chosen:
            wanted = " or ".join(passes or ())
            raise UsageError(f"The suite has no {wanted} case of {path}; give your own inputs")
        return chosen
    known, forward = by_path(own), precedent.forward_by_path(own)
    entry: dict[str, Any] = {"case": request.text}
    if not precedent.named(request.text, forward[path]):
        entry = fields_of(precedent.settled(request, path, forward[path]))
    workloads = [
        workload_from_entry(entry | {"operator": path, "pass": pass_}, known, path, forward, True)
        for pass_ in passes or PASSES
    ]
    has_gradient = any(workload.pass_ == "backward" for workload in own) and any(
        tensor.takes_gradient for tensor in workloads[0].case.tensors()
    )
    return workloads if passes or has_gradient else workloads[:1]


def in_every_api(
    workload: OperatorWorkload, suite: Sequence[OperatorWorkload]
) -> list[OperatorWorkload]:
    """The same call in `nd`, `np`, `npx` and NumPy, as far as the suite knows counterparts."""
    like: OperatorWorkload | None = workload
    if workload.spec:
        like = next((w for w in suite if [w.benchmark, w.label] == workload.spec["like"]), None)
    if not like:
        return [workload]
    spec = workload.spec or {
        "name": None,
        "operator": workload.path,
        "inputs": None,
        "pass": workload.pass_,
    }
    variants = []
    for api, via in like.operator.bindings.items():
        backward = like.operator.backward if via.backward is None else via.backward
        if (workload.pass_ == "forward" or backward) and api in (workload.declared.apis or APIS):
            variants.append(workload_from_spec(spec | {"api": api}, like))
    # A case that `np` can't express is beyond NumPy too.
    expressible = "np" not in like.operator.bindings or "np" in (workload.declared.apis or APIS)
    if workload.pass_ == "forward" and like.operator.baseline and expressible:
        variants.append(workload_from_spec(spec | {"api": "numpy"}, like))
    return variants or [workload]


def float_type(dtype: str) -> str:
    """The setting for a `--dtype`: other types than floats go into the inputs themselves."""
    return dtype if dtype.lower() in FLOAT_TYPES else "float32"


def with_dtype(request: Request, dtype: str) -> Request:
    if dtype == float_type(dtype):
        return request
    if not request.inputs:
        raise UsageError(f"--dtype {dtype} needs your own inputs: the suite's are floats")
    inputs = [entry if "value" in entry else {"dtype": dtype} | entry for entry in request.inputs]
    return replace(request, inputs=inputs, text=None)
