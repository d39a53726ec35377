"""`mxbench backports`: the incidents that are gains which one line lacks, with their commits."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ..errors import UsageError
from ..history.timelines import CaseKey
from ..incidents.listing import Incident, IncidentList
from ..incidents.stored_series import StoredSeries
from ..suspects.git_history import NoHistory
from ..suspects.real_commits import real_range
from ..util.console import notice
from ..workspace import Workspace
from .lacking import Lines


@dataclass(frozen=True)
class BackportCase:
    benchmark: str
    case: str
    operator: str
    pass_: str
    # The time that the old line would take with the gain, over its time today.
    ratio: float


@dataclass(frozen=True)
class Backport:
    incident: str
    title: str
    # That of the first case.
    ratio: float
    # Only those that the old line lacks, the largest gain first.
    cases: list[BackportCase]
    commit: str | None
    # Whether measurement named the commit. If not, it is the first suspect.
    proven: bool
    # Whether git can cherry-pick the commit onto the old line. None with no commit or repository.
    applies: Literal["clean", "conflicts"] | None = None

    def as_row(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda items: {k.removesuffix("_"): v for k, v in items})


def backports(
    workspace: Workspace,
    old: str,
    new: str,
    repo: Path | None = None,
    machine: str | None = None,
    series: str | None = None,
) -> list[Backport]:
    """The gains that `new` has and `old` lacks, the largest first. It fetches nothing."""
    if workspace.commit(old) == workspace.commit(new):
        raise UsageError(f"{old} and {new} are the same build")
    listed = IncidentList(workspace, machine, series)
    found = among(listed.read(with_other_machines=False), listed.series, old, new)
    try:
        real = real_range(workspace, old, old, repo, fetch=False)
    except NoHistory as error:
        if repo:
            raise
        notice(f"Not trying whether the commits apply to {old}. {error}")
        return found

    @functools.cache
    def applies(commit: str | None) -> Literal["clean", "conflicts"] | None:
        if not commit:
            return None
        try:
            return "clean" if real.history.picks_cleanly(commit, real.commits[1]) else "conflicts"
        except NoHistory as error:
            notice(f"Could not try {commit[:10]} on {old}. {error}")
            return None

    return [replace(one, applies=applies(one.commit)) for one in found]


def among(
    incidents: Sequence[Incident], series: StoredSeries, old: str, new: str
) -> list[Backport]:
    """The same from a series' incidents, for a caller that has them. It reads no real commit."""
    source = series.lineage.source
    lines = [source.line(source.commit(ref)) for ref in (old, new)]
    for ref, line in zip((old, new), lines, strict=True):
        if series.timelines.builds.keys().isdisjoint(line):
            raise UsageError(f"{series.owner[0]} has no results of {ref}: `mxbench run {ref}`")
    lacking = functools.cache(Lines(series, *lines).lacking)
    # A gain from before the lines parted is lacking only if its very commit was reverted.
    gains = [
        _backport(one, lacking)
        for one in incidents
        if one.direction == "faster" and (one.is_one_commit or one.commits[1] not in lines[0])
    ]
    return sorted(filter(None, gains), key=lambda one: one.ratio)


def _backport(
    one: Incident, lacking: Callable[[CaseKey], dict[str, float] | None]
) -> Backport | None:
    cases, balance = [], 0.0
    for case in one.cases:
        if (gains := lacking(case.key)) is not None:
            if ratio := gains.get(one.commits[1]):
                cases.append(BackportCase(*case.key, case.operator, case.pass_, ratio))
            balance += abs(math.log(case.ratio)) * (1 if ratio else -1)
    # Among many commits, the cases of an incident can have several causes. If the old line has
    # most of the gain, it has the change that the incident is about.
    if not cases or (balance <= 0 and not one.is_one_commit):
        return None
    cases.sort(key=lambda case: case.ratio)
    # A commit that only the older build's branch has is nothing to carry over.
    largest = [cases[0].benchmark, cases[0].case]
    steps = [
        proof["steps"][0]
        for proof in one.proofs
        if proof["commit"] and largest in ([proof["benchmark"], proof["case"]], *proof["also"])
    ]
    likely = steps or [row for row in one.suspects[:1] if not row["refuted"]]
    commit = next((row["commit"] for row in likely[:1] if row["side"] == "new"), None)
    commit = one.commit if one.is_one_commit else commit
    proven = bool(commit and (steps or one.is_one_commit))
    return Backport(one.id, one.title, cases[0].ratio, cases, commit, proven)
