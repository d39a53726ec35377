"""mxbench from Python: time an operator, compare two builds, read the stored history.

Bad input raises `UsageError`, and a build that can't be had `BuildError`. A case that fails is a
result. `workspace` is a workspace's folder; only `history` needs it to be one.
"""

from __future__ import annotations

import math
import time
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from .cases import op_requests, words
from .cases.casefile import workloads_from_entries
from .cases.selection import all_workloads, operators_among, select
from .compare.job import Side, make_targets
from .compare.job import compare as compare_targets
from .defaults import DEFAULT_THRESHOLD, DEFAULT_TIMEOUT_SECONDS
from .engine.comparison import Comparison
from .engine.setting_checks import Variables, make_settings
from .engine.target import TargetFactory
from .errors import BuildError, MxbenchError, UsageError
from .explain.investigation import Explanation
from .explain.request import ExplainRequest as ExplainRequest
from .explain.request import model_workloads
from .export.rows import Record, read_history
from .history.shards import Shard
from .incidents.listing import Incident
from .incidents.listing import incidents as list_incidents
from .model import ModelRequest, ModelResult, OperatorTime, measure_model
from .op.job import time_operators
from .op.timing import Method, Timing
from .suite.core.declare.workload import Workload
from .suspects.affected import affected as reached_by
from .suspects.finding import DEFAULT_TOP, CaseSuspects, NoHistory, Suspect, find_suspects
from .util.progress import Progress
from .workspace import Workspace

__all__ = [
    "BuildError",
    "CaseSuspects",
    "Comparison",
    "Explanation",
    "Incident",
    "ModelResult",
    "MxbenchError",
    "NoHistory",
    "OperatorTime",
    "Record",
    "Suspect",
    "Timing",
    "UsageError",
    "compare",
    "explain",
    "history",
    "incidents",
    "model",
    "suspects",
    "time_operator",
]

Folder = str | PathLike[str]
# A shape, an input as `mxbench op` takes it, or an input of a case file.
Input = Sequence[int] | str | Mapping[str, Any]


def time_operator(
    name: str,
    inputs: Sequence[Input] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    on: str | Sequence[str],
    passes: Sequence[str] | None = None,
    apis: bool = False,
    sweep: str | Sequence[str] = (),
    kernel_time: bool = False,
    warmup: int | None = None,
    runs: int | None = None,
    threads: int = 1,
    dtype: str = "float32",
    ctx: str = "cpu",
    cuda: str = "",
    env: Variables = None,
    workspace: Folder = ".",
) -> list[Timing]:
    """Time an operator on each ref of `on`: on `inputs` and `kwargs`, or on the suite's cases."""
    settings = make_settings(threads, op_requests.float_type(dtype), ctx, cuda, env)
    factory = TargetFactory(Workspace.open_or_default(Path(workspace)), settings)
    request = words.Request([_input(entry) for entry in _many(inputs)], dict(kwargs or {}))
    method, quiet = Method(warmup, runs, kernel_time), Progress(quiet=True)
    return time_operators(
        factory,
        _many(on),
        [name],
        request,
        method,
        quiet,
        passes=passes,
        apis=apis,
        dtype=dtype,
        sweeps=_many(sweep),
    )


def compare(
    base: str,
    new: str,
    *,
    bench: str | Sequence[str] = (),
    tier: str = "default",
    cases: Sequence[Mapping[str, Any]] | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    threads: int = 1,
    dtype: str = "float32",
    ctx: str = "cpu",
    cuda: str = "",
    env: Variables = None,
    base_env: Variables = None,
    new_env: Variables = None,
    base_threads: int | None = None,
    new_threads: int | None = None,
    affected: str | None = None,
    repo: Folder | None = None,
    budget: float | None = None,
    lanes: int | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    workspace: Folder = ".",
) -> list[Comparison]:
    """Judge `new` against `base`, on the suite or on a case file's entries. 0.05 is 5%."""
    if not threshold > 0:
        raise UsageError(f"The threshold must be above 0, not {threshold}")
    if budget is not None and not budget > 0:
        raise UsageError(f"The budget must be above 0, not {budget}")
    deadline = math.inf if budget is None else time.monotonic() + budget
    opened = Workspace.open_or_default(Path(workspace))
    workloads = _chosen(opened, bench, tier, cases)
    if affected is not None:
        clone = None if repo is None else Path(repo)
        workloads = reached_by(opened, workloads, affected, clone, gpu=ctx != "cpu")
    part, quiet = None if shard is None else Shard.parse(shard), Progress(quiet=True)
    sides = Side(base, base_threads, base_env), Side(new, new_threads, new_env)
    targets = make_targets(
        opened,
        sides,
        DEFAULT_TIMEOUT_SECONDS,
        threads=threads,
        dtype=dtype,
        ctx=ctx,
        cuda=cuda,
        env=env,
        on_cluster=scheduler is not None,
    )
    return compare_targets(*targets, workloads, threshold, quiet, lanes, part, scheduler, deadline)


def suspects(
    base: str,
    new: str,
    *,
    bench: str | Sequence[str] = (),
    tier: str = "default",
    cases: Sequence[Mapping[str, Any]] | None = None,
    repo: Folder | None = None,
    top: int = DEFAULT_TOP,
    dtype: str = "float32",
    workspace: Folder = ".",
) -> list[CaseSuspects]:
    """Rank the commits between two builds for each case. Raises `NoHistory` if it lacks them."""
    if top < 1:
        raise UsageError(f"top must be at least 1, not {top}")
    opened, clone = Workspace.open_or_default(Path(workspace)), None if repo is None else Path(repo)
    workloads, dtype = _chosen(opened, bench, tier, cases), make_settings(1, dtype, "cpu", "").dtype
    return find_suspects(opened, workloads, base, new, clone, top=top, fetch=True, dtype=dtype)


def explain(
    base: str,
    new: str,
    *,
    bench: str | Sequence[str] = (),
    tier: str = "default",
    cases: Sequence[Mapping[str, Any]] | None = None,
    model: str | Folder | None = None,
    inputs: Mapping[str, Input] | None = None,
    modes: str | Sequence[str] = (),
    passes: str | Sequence[str] = (),
    params: Folder | None = None,
    repo: Folder | None = None,
    perf: bool = True,
    threshold: float = DEFAULT_THRESHOLD,
    threads: int = 1,
    dtype: str = "float32",
    ctx: str = "cpu",
    cuda: str = "",
    env: Variables = None,
    workspace: Folder = ".",
) -> list[Explanation]:
    """Find by experiment why each case changed from `base` to `new`."""
    if not threshold > 0:
        raise UsageError(f"The threshold must be above 0, not {threshold}")
    if bool(model) == bool(bench or cases is not None):
        raise UsageError("Say what to explain: bench or cases, or else one model")
    settings = make_settings(threads, dtype, ctx, cuda, env)
    factory = TargetFactory(Workspace.open_or_default(Path(workspace)), settings)
    weights = Path(params) if params else None
    workloads = (
        model_workloads(str(model), inputs, _many(modes), _many(passes), weights)
        if model
        else _chosen(factory.workspace, bench, tier, cases)
    )
    request = ExplainRequest(factory, base, new, workloads, None if repo is None else Path(repo))
    return request.explain(Progress(quiet=True), threshold, perf)


def model(
    model: str | Folder,
    *,
    on: str | Sequence[str],
    inputs: Mapping[str, Input] | None = None,
    modes: str | Sequence[str] = (),
    passes: str | Sequence[str] = (),
    params: Folder | None = None,
    save_cases: Folder | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    threads: int = 1,
    ctx: str = "cpu",
    cuda: str = "",
    env: Variables = None,
    lanes: int | None = None,
    workspace: Folder = ".",
) -> list[ModelResult]:
    """Time a model on each ref of `on`, against the first. By default in every mode and pass."""
    if not threshold > 0:
        raise UsageError(f"The threshold must be above 0, not {threshold}")
    weights, cases = (Path(path) if path else None for path in (params, save_cases))
    request = ModelRequest.read(str(model), inputs, _many(modes), _many(passes), weights)
    settings = make_settings(threads, "float32", ctx, cuda, env)
    factory = TargetFactory(Workspace.open_or_default(Path(workspace)), settings)
    targets = [factory.for_ref(ref) for ref in _many(on)]
    return measure_model(targets, request, Progress(quiet=True), threshold, lanes, cases)


def history(
    refs: str | Sequence[str] = (),
    *,
    bench: str | Sequence[str] = (),
    machine: str | None = None,
    workspace: Folder = ".",
) -> list[Record]:
    """The stored results of these refs and ranges, or of all builds, oldest first."""
    return read_history(Workspace.open(Path(workspace)), _many(refs), _many(bench), machine)


def _chosen(
    workspace: Workspace,
    bench: str | Sequence[str],
    tier: str,
    cases: Sequence[Mapping[str, Any]] | None,
) -> Sequence[Workload]:
    suite = all_workloads(workspace.suite_dir)
    if cases is None:
        return select(suite, _many(bench), tier)
    return select(workloads_from_entries(cases, operators_among(suite), "cases"), _many(bench))


def incidents(
    *,
    at_least: float = 0,
    machine: str | None = None,
    series: str | None = None,
    workspace: Folder = ".",
) -> list[Incident]:
    """The stored steps by build and cause, the most harmful first. 0.5 is 1.5 times or more."""
    return list_incidents(Workspace.open(Path(workspace)), at_least, machine, series)


def _many(values: str | Sequence[Any]) -> Sequence[Any]:
    return [values] if isinstance(values, str) else values


def _input(entry: Input) -> dict[str, Any]:
    if isinstance(entry, str):
        return words.read_input(entry)
    if isinstance(entry, int):
        raise UsageError("inputs is a list of shapes, such as [(1024, 1024)]")
    return dict(entry) if isinstance(entry, Mapping) else {"shape": list(entry)}
