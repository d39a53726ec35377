"""From a search's steps to findings: named builds, told forward in time."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

from ..builds.source import Source
from ..suite.core.declare.workload import Workload
from .findings import Finding, FindingVerdict
from .route import Route
from .search import Change, ChangeKind, Reading, Search

_MEANINGS: dict[ChangeKind, tuple[FindingVerdict, str | None]] = {
    "step": ("found", None),
    "hidden": ("ambiguous", "builds that fail or lack the operator hide the step"),
    "drift": ("ambiguous", "a gradual drift: no one build changes it by the threshold"),
    "unclear": ("ambiguous", "too noisy, or too close to the threshold, for a verdict"),
    "broken": ("failed", None),
    "unmeasured": ("failed", None),
}


def describe(
    workload: Workload, search: Search, steps: Sequence[Change], route: Route, source: Source
) -> list[Finding]:
    low, high = search.ends
    flat = Finding(workload.benchmark, workload.label, workload.title, workload.pass_, "no_change")
    if (low, high) != (0, route.last):
        first, last = (source.name(route.commits[end]) for end in search.ends)
        flat = replace(flat, detail=f"searched from {first} to {last}, where the case runs")
    if not steps:
        return [_with_ratio(flat, search.overall, 1)]
    return [_finding(flat, step, search, route, source) for step in steps]


def traced(merge: Finding, within: Sequence[Finding]) -> Finding:
    """A merge's finding, with the commit of its branch as the culprit if one accounts for it.

    `commits` and `changed_by` stay those of the merge, which is where the line's history has it.
    """
    change = math.log(merge.ratio or 1)
    culprits = [
        finding
        for finding in within
        if finding.first_changed
        and finding.kind == merge.kind
        and (not change or math.log(finding.ratio or 1) / change > 0.5)
    ]
    if len(culprits) != 1:
        changed = ", ".join(commit[:10] for finding in within for commit in finding.candidates)
        detail = f"a merge; candidates in its branch: {changed or 'none was found'}"
        return replace(merge, detail="; ".join(filter(None, (merge.detail, detail))))
    detail = f"came in with the merge {str(merge.changed_by)[:10]}"
    return replace(
        merge,
        first_changed=culprits[0].first_changed,
        candidates=culprits[0].candidates,
        subject=culprits[0].subject,
        detail="; ".join(filter(None, (merge.detail, detail))),
    )


def _finding(flat: Finding, step: Change, search: Search, route: Route, source: Source) -> Finding:
    verdict, meaning = _MEANINGS[step.kind]
    if verdict == "failed":
        places = [step.high] if step.kind == "broken" else sorted(search.obstacles)
        ends = [place for place in places if place in (0, step.low, step.high, route.last)]
        meaning = "; ".join(dict.fromkeys(search.obstacles[place][1] for place in ends))
    elif not route.joined and step.low <= route.turn < step.high:
        meaning = "the two lines have no build in common, so this is where they differ first"
    detail = "; ".join(filter(None, (meaning, flat.detail))) or None
    finding = replace(flat, verdict=verdict, kind=step.kind, detail=detail)
    if step.kind == "unmeasured":
        return finding
    backward = step.high <= route.turn
    before, after = route.commits[step.low], route.commits[step.high]
    if backward:
        before, after = after, before
    candidates = route.candidates(step.low, step.high)
    # Only a sure culprit is named.
    sure = len(candidates) == 1 and verdict != "ambiguous"
    crosses = step.low < route.turn < step.high
    upstream = source.upstream(before), source.upstream(after)
    finding = replace(
        finding,
        last_unchanged=source.name(before),
        first_changed=source.name(after) if sure else None,
        changed_by=source.name(after),
        candidates=[source.name(commit) for commit in candidates],
        side=None if crosses else "base" if backward else "new",
        branch=None if crosses else _branch(source, after),
        subject=source.subject(after) if sure else None,
        commits=[before, after],
        upstream=list(filter(None, upstream)) if all(upstream) else None,
    )
    return _with_ratio(finding, step.reading, -1 if backward else 1)


def _with_ratio(finding: Finding, reading: Reading, sign: int) -> Finding:
    if reading.obstacles or reading == Reading():
        return finding
    change = sign * reading.change
    interval = [math.exp(change - reading.error), math.exp(change + reading.error)]
    times = [reading.seconds, reading.seconds * math.exp(reading.change)] if reading.seconds else []
    return replace(
        finding, ratio=math.exp(change), interval=interval, seconds=times[::sign] or None
    )


# Hundreds of findings ask about the same commit, and each answer takes git for every branch.
@functools.lru_cache(maxsize=64)
def _branch(source: Source, commit: str) -> str | None:
    """The one branch that holds the commit, if only one does."""
    holding = [branch for branch in source.branches if source.is_ancestor(commit, of=branch)]
    return holding[0] if len(holding) == 1 else None
