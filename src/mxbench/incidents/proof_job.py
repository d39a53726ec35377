"""`mxbench prove`: takes incidents between wheels to the commits that made or ended them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..bisect.on_commits import on_commits
from ..bisect.proving import Asked, Prover
from ..cases.selection import compile_patterns, is_selected
from ..defaults import DEFAULT_THRESHOLD
from ..engine.setting_checks import make_settings
from ..engine.target import TargetFactory
from ..errors import UsageError
from ..options import Building
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from .incident import Incident, IncidentCase
from .job import named
from .listing import IncidentList


@dataclass(frozen=True)
class Aim:
    # Whether to look for the commit that ended the incident, and not the one that made it.
    fix: bool = False
    # In place of the lead case, and of the first suspect.
    bench: Sequence[str] = ()
    suspect: str | None = None


def prove(listed: IncidentList, ids: Sequence[str], building: Building, aim: Aim) -> list[Incident]:
    """Gives each incident as it then stands. Every name is checked before anything is built."""
    chosen = [named(listed, id, 0) for id in ids]
    leads = [_lead(listed, one, aim) for one in chosen]
    stored = listed.series.timelines.settings
    variables = dict(stored.variables)
    settings = make_settings(stored.threads, stored.dtype, stored.ctx, stored.cuda, variables)
    building.allow_retries()
    compiling = on_commits(listed.workspace, building)
    prover = Prover(TargetFactory(listed.workspace, settings), compiling, DEFAULT_THRESHOLD)
    try:
        for one, lead in zip(chosen, leads, strict=True):
            notice(f"{one.id}: {lead.operator} {lead.case}, {lead.pass_}")
            _prove(prover, listed, one, lead, aim)
    except KeyboardInterrupt:
        notice("Interrupted. The same command goes on, with the builds that it has made.")
        raise
    # A proof can split an incident, so each is found again by its case.
    found = {(c.key, one.commits): one for one in listed.with_tracked() for c in one.cases}
    return [found[lead.key, one.commits] for one, lead in zip(chosen, leads, strict=True)]


def _lead(listed: IncidentList, one: Incident, aim: Aim) -> IncidentCase:
    if one.fault or (aim.fix and one.direction == "faster"):
        what = "a gain, which needs no fix" if not one.fault else "no change in time"
        raise UsageError(f"{one.id} is {what}")
    patterns = compile_patterns(aim.bench)
    own = (w for w in _workloads(listed, [one.lead, *one.cases]) if is_selected(patterns, w))
    if not (first := next(own, None)):
        asked = "".join(f" that matches -b {pattern}" for pattern in aim.bench[:1])
        raise UsageError(f"The suite has no case of {one.id}{asked}")
    return next(case for case in one.cases if case.key == (first.benchmark, first.label))


def _prove(
    prover: Prover, listed: IncidentList, one: Incident, lead: IncidentCase, aim: Aim
) -> None:
    series, case = listed.series, listed.catalogue.workloads[lead.key]
    others = {w: ratio for w, ratio in _workloads(listed, one.cases).items() if w != case}
    if not aim.fix:
        likely = (aim.suspect, one.commit, *(row["commit"] for row in one.suspects))
        prover.cause(one.commits, Asked(case, others, next(filter(None, likely), None)))
        return
    asked = Asked(case, {other: 1 / ratio for other, ratio in others.items()}, aim.suspect)
    undoings = series.undoings(lead.key, one.commits[1])
    for step in dict.fromkeys(undoings.values()):
        prover.cause((step.before, step.after), asked)
    for branch in (branch for branch in lead.left if branch not in undoings):
        prover.fix((one.commits[0], series.latest(branch) or one.commits[1]), branch, asked)


def _workloads(listed: IncidentList, cases: Sequence[IncidentCase]) -> dict[Workload, float]:
    known = listed.catalogue.workloads
    return {known[case.key]: case.ratio for case in cases if case.key in known}
