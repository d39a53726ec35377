"""mxbench from Python: time an operator, compare two builds, read the stored history.

Bad input raises `UsageError`, and a build that can't be had `BuildError`. A case that fails is a
result. `workspace` is a workspace's folder; only what reads or stores results needs one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

from .backports.listing import Backport
from .backports.listing import backports as list_backports
from .cases import words
from .cases.notation import Request
from .compare.job import CompareJob
from .defaults import DEFAULT_THRESHOLD
from .engine.comparison import Comparison
from .engine.setting_checks import Variables
from .errors import BuildError, MxbenchError, UsageError
from .explain.investigation import Explanation
from .explain.request import ExplainRequest, model_workloads
from .export.rows import Record, read_history
from .history.shards import Shard
from .incidents import proof_job
from .incidents.listing import Incident, IncidentList
from .incidents.listing import incidents as list_incidents
from .model.request import ModelRequest
from .model.results import ModelResult
from .model.sides import Threads, Variants, sides
from .model.timing import measure_model
from .op.job import Asked, time_operators
from .op.timing import Method, Timing
from .options import Building, Resources, Selection, Setup, Sides
from .suspects.finding import DEFAULT_TOP, CaseSuspects, NoHistory
from .suspects.job import rank
from .track.job import Track
from .util.progress import Progress
from .workspace import Workspace

__all__ = [
    "Backport",
    "BuildError",
    "CaseSuspects",
    "Comparison",
    "Explanation",
    "Incident",
    "ModelResult",
    "MxbenchError",
    "NoHistory",
    "Record",
    "Timing",
    "UsageError",
    "backports",
    "compare",
    "explain",
    "history",
    "incidents",
    "model",
    "prove",
    "suspects",
    "time_operator",
    "track",
]

Folder = str | PathLike[str]
Texts = str | Sequence[str]
# The entries of a case file.
Cases = Sequence[Mapping[str, Any]]
# A shape, an input as `mxbench op` takes it, or an input of a case file.
Input = Sequence[int] | str | Mapping[str, Any]


class ModelOptions(TypedDict, total=False):
    """The keywords that say how to run every build, apart from its threads."""

    ctx: str
    cuda: str
    env: Variables
    timeout: float


class SetupOptions(ModelOptions, total=False):
    threads: int


def time_operator(
    name: str,
    inputs: Sequence[Input] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    on: Texts,
    passes: Texts = (),
    apis: bool = False,
    sweep: Texts = (),
    kernel_time: bool = False,
    warmup: int | None = None,
    runs: int | None = None,
    dtype: str = Setup.dtype,
    workspace: Folder = ".",
    **options: Unpack[SetupOptions],
) -> list[Timing]:
    """Time an operator on each ref of `on`: on `inputs` and `kwargs`, or on the suite's cases."""
    request = Request([_input(entry) for entry in _many(inputs)], dict(kwargs or {}))
    asked = Asked([name], request, _many(passes), apis, _many(sweep))
    setup, method = Setup(dtype=dtype, **options), Method(warmup, runs, kernel_time)
    return time_operators(_opened(workspace), _many(on), asked, setup, method, Progress(quiet=True))


def compare(
    base: str,
    new: str,
    *,
    bench: Texts = (),
    tier: str = Selection.tier,
    cases: Cases | None = None,
    affected: str | None = None,
    repo: Folder | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    base_env: Variables = None,
    new_env: Variables = None,
    base_threads: int | None = None,
    new_threads: int | None = None,
    budget: float | None = None,
    lanes: int | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    dtype: str = Setup.dtype,
    workspace: Folder = ".",
    **options: Unpack[SetupOptions],
) -> list[Comparison]:
    """Judge `new` against `base`, on the suite or on a case file's entries. 0.05 is 5%."""
    return CompareJob(
        _opened(workspace),
        (base, new),
        Selection(_many(bench), tier, cases, affected, _path(repo)),
        _checked(threshold),
        Setup(dtype=dtype, **options),
        Sides(base_threads, new_threads, base_env, new_env),
        Resources(lanes, None if shard is None else Shard.parse(shard), scheduler, budget),
    ).run(Progress(quiet=True))


def suspects(
    base: str,
    new: str,
    *,
    bench: Texts = (),
    tier: str = Selection.tier,
    cases: Cases | None = None,
    repo: Folder | None = None,
    top: int = DEFAULT_TOP,
    dtype: str = Setup.dtype,
    workspace: Folder = ".",
) -> list[CaseSuspects]:
    """Rank the commits between two builds for each case. Raises `NoHistory` if it lacks them."""
    opened, dtype = _opened(workspace), Setup(dtype=dtype).settings().dtype
    workloads = Selection(_many(bench), tier, cases).workloads(opened)
    return rank(opened, workloads, base, new, _path(repo), top, dtype)[0]


def explain(
    base: str,
    new: str,
    *,
    bench: Texts = (),
    tier: str = Selection.tier,
    cases: Cases | None = None,
    model: str | Folder | None = None,
    inputs: Mapping[str, Input] | None = None,
    modes: Texts = (),
    passes: Texts = (),
    params: Folder | None = None,
    repo: Folder | None = None,
    perf: bool = True,
    threshold: float = DEFAULT_THRESHOLD,
    dtype: str = Setup.dtype,
    workspace: Folder = ".",
    **options: Unpack[SetupOptions],
) -> list[Explanation]:
    """Find by experiment why each case changed from `base` to `new`."""
    _checked(threshold)
    if bool(model) == bool(bench or cases is not None):
        raise UsageError("Say what to explain: bench or cases, or else one model")
    factory = Setup(dtype=dtype, **options).factory(_opened(workspace))
    workloads = (
        model_workloads(str(model), inputs, _many(modes), _many(passes), _path(params))
        if model
        else Selection(_many(bench), tier, cases).workloads(factory.workspace)
    )
    request = ExplainRequest(factory, base, new, workloads, _path(repo))
    return request.explain(Progress(quiet=True), threshold, perf)


def model(
    model: str | Folder,
    *,
    on: Texts,
    inputs: Mapping[str, Input] | None = None,
    modes: Texts = (),
    passes: Texts = (),
    params: Folder | None = None,
    new_model: str | Folder | None = None,
    new_params: Folder | None = None,
    new_env: Variables = None,
    threads: Threads = 1,
    save_cases: Folder | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    lanes: int | None = None,
    workspace: Folder = ".",
    **options: Unpack[ModelOptions],
) -> list[ModelResult]:
    """Time a model on each ref of `on`, against the first. By default in every mode and pass."""
    _checked(threshold)
    request = ModelRequest.read(str(model), inputs, _many(modes), _many(passes), _path(params))
    variants = Variants(threads, new_env, str(new_model) if new_model else None, _path(new_params))
    chosen = sides(_opened(workspace), _many(on), request, Setup(**options), variants)
    return measure_model(chosen, Progress(quiet=True), threshold, lanes, _path(save_cases))


def history(
    refs: Texts = (), *, bench: Texts = (), machine: str | None = None, workspace: Folder = "."
) -> list[Record]:
    """The stored results of these refs and ranges, or of all builds, oldest first."""
    return read_history(Workspace.open(Path(workspace)), _many(refs), _many(bench), machine)


def incidents(
    *,
    at_least: float = 0,
    machine: str | None = None,
    series: str | None = None,
    workspace: Folder = ".",
) -> list[Incident]:
    """The stored steps by build and cause, the most harmful first. 0.5 is 1.5 times or more."""
    return list_incidents(Workspace.open(Path(workspace)), at_least, machine, series)


def prove(
    ids: Texts,
    *,
    build_command: str,
    fix: bool = False,
    bench: Texts = (),
    suspect: str | None = None,
    repo: Folder | None = None,
    submodules: Texts = (),
    sparse: Texts = (),
    machine: str | None = None,
    series: str | None = None,
    workspace: Folder = ".",
) -> list[Incident]:
    """Build commits to prove which one made each incident, or with `fix` ended it."""
    building = Building(
        build_command, str(repo) if repo else None, _many(submodules), _many(sparse)
    )
    listed = IncidentList(Workspace.open(Path(workspace)), machine, series)
    return proof_job.prove(listed, _many(ids), building, proof_job.Aim(fix, _many(bench), suspect))


def track(
    *,
    bench: Texts = (),
    tier: str = Selection.tier,
    cases: Cases | None = None,
    budget: float | None = None,
    machine: str | None = None,
    dtype: str = Setup.dtype,
    workspace: Folder = ".",
    **options: Unpack[SetupOptions],
) -> list[Incident]:
    """Measure what is new, and publish the site. Gives the incidents that it opened or changed."""
    resources, selection = Resources(budget=budget), Selection(_many(bench), tier, cases)
    job = Track(Workspace.open(Path(workspace)), selection, Setup(dtype=dtype, **options), machine)
    return job.run(resources, report=lambda news: None)


def backports(
    old: str,
    new: str,
    *,
    repo: Folder | None = None,
    machine: str | None = None,
    series: str | None = None,
    workspace: Folder = ".",
) -> list[Backport]:
    """The stored gains that the line of `new` has and that of `old` lacks, the largest first."""
    return list_backports(Workspace.open(Path(workspace)), old, new, _path(repo), machine, series)


def _opened(workspace: Folder) -> Workspace:
    return Workspace.open_or_default(Path(workspace))


def _path(path: Folder | None) -> Path | None:
    return Path(path) if path else None


def _checked(threshold: float) -> float:
    if not threshold > 0:
        raise UsageError(f"The threshold must be above 0, not {threshold}")
    return threshold


def _many(values: str | Sequence[Any] | None) -> Sequence[Any]:
    return [values] if isinstance(values, str) else values or ()


def _input(entry: Input) -> dict[str, Any]:
    if isinstance(entry, str):
        return words.read_input(entry)
    if isinstance(entry, int):
        raise UsageError("inputs is a list of shapes, such as [(1024, 1024)]")
    return dict(entry) if isinstance(entry, Mapping) else {"shape": list(entry)}
