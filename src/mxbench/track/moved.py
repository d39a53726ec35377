"""What the stored values say has moved, and no search has looked into yet. It measures nothing."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Set
from statistics import fmean
from typing import Literal, NamedTuple

from ..bisect.confirmation import with_findings
from ..bisect.faults import Fault
from ..builds.ancestry import between, predecessors
from ..defaults import DEFAULT_THRESHOLD
from ..history.pairing import are_comparable, are_paired, log_samples
from ..history.steps import find_steps
from ..history.timelines import CaseKey
from ..incidents.incident import size
from ..incidents.stored_series import StoredSeries
from ..stats.judge import Estimate, typical_spread


class Move(NamedTuple):
    before: str
    after: str
    what: Fault | Literal["time", "creep"]
    key: CaseKey


def moves(series: StoredSeries, old: Set[str]) -> list[Move]:
    """Oldest first, without those that ended at an `old` commit."""
    found = (move for move in (*_in_time(series), *_in_faults(series)) if move.after not in old)
    return sorted(found, key=lambda move: (series.lineage.index[move.after], move))


def _in_time(series: StoredSeries) -> Iterator[Move]:
    cases, lineage = series.timelines.cases, series.lineage
    # A large step that a busy machine left in doubt deserves another try.
    large = 1 + 2 * DEFAULT_THRESHOLD
    findings = [f for f in series.findings if f.kind != "unclear" or size(f.ratio or 1) < large]
    stored = find_steps(cases, lineage.parents, series.rule, doubtful=True)
    steps = with_findings(stored, findings, lineage.parents)
    timed = [step for step in steps if step.kind == "time"]
    spans = {step: between(step.before, step.after, lineage.parents) for step in timed}
    # No creep is followed back past a step, or past what is still to be searched.
    stops = {(s.key, c) for s in timed if not (s.creep and s.basis == "bisected") for c in spans[s]}
    exact = {(s.key, s.after) for s in timed if s.basis == "bisected" and not s.creep}
    starts = {(s.key, c): s.before for s in timed if s.creep for c in spans[s]}
    checked = {((f.benchmark, f.case), *f.commits) for f in series.findings}
    for step in timed:
        if step.basis != "bisected":
            is_gradual = step.creep and exact.isdisjoint((step.key, c) for c in spans[step])
            yield Move(step.before, step.after, "creep" if is_gradual else "time", step.key)
    for key, line in itertools.product(cases, lineage.lines.values()):
        latest_first = []
        for commit in reversed(line):
            latest_first += [commit] * (commit in cases[key])
            if (key, commit) in stops:
                break
        if start := _start_of_creep(series, key, latest_first):
            # One that goes on is checked whole, and so stays one.
            start, end = starts.get((key, start), start), latest_first[0]
            if (key, end) not in starts and (key, start, end) not in checked:
                yield Move(start, end, "creep", key)


def _start_of_creep(series: StoredSeries, key: CaseKey, latest_first: list[str]) -> str | None:
    """Where the time began to move one way, if it has passed the threshold and is still moving.

    The history's own scan needs many builds to be sure. One comparison settles it tonight.
    """
    points, changes = series.points(key), list[float]()
    for new, old in itertools.pairwise(latest_first):
        if not (are_comparable(points[old], points[new]) and are_paired(points, old, new)):
            break
        change = math.log(points[new].seconds / points[old].seconds)
        # A build that adds next to nothing is not part of it.
        if changes and change / (changes[0] or math.inf) < 0.25:
            break
        changes.append(change)
    has_passed = len(changes) > 1 and abs(sum(changes)) > math.log1p(DEFAULT_THRESHOLD)
    if not (has_passed and changes[0] / fmean(changes) > 0.5):
        return None
    ends = latest_first[len(changes)], latest_first[0]
    logs = [log_samples(points[commit]) for commit in ends]
    noise = math.hypot(*(Estimate.of(own).reach(typical_spread(logs)) for own in logs))
    return ends[0] if abs(sum(changes)) > noise else None


def _in_faults(series: StoredSeries) -> Iterator[Move]:
    parents, index = series.lineage.parents, series.lineage.index
    searched = {(row.fault, (row.benchmark, row.case), row.commits[1]) for row in series.faults}
    for key, points in series.timelines.cases.items():
        ran = [commit for commit, point in points.items() if point.status == "ok"]
        if len(ran) == len(points) and not any(p.leaked_bytes or p.detail for p in points.values()):
            continue
        found, first = [], min((index[commit] for commit in ran), default=None)
        for after, before in predecessors(points, parents).items():
            # An operator that is new repairs nothing.
            is_new = points[before].status == "skipped" and index[after] == first
            if (after in ran) != (before in ran) and not is_new:
                found.append(Move(before, after, "failure", key))
        for after, before in predecessors(set(ran), parents).items():
            if bool(points[after].leaked_bytes) != bool(points[before].leaked_bytes):
                found.append(Move(before, after, "leak", key))
            if points[after].detail:
                found.append(Move(before, after, "output", key))
        for move in found:
            span = between(move.before, move.after, parents)
            if searched.isdisjoint((move.what, key, commit) for commit in span):
                yield move
