"""Puts what bisection found in the place of the steps that stored values suggest."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..builds.ancestry import Parents, between
from ..defaults import DEFAULT_THRESHOLD
from ..history.pairing import Timeline, are_comparable
from ..history.rule import Step, TimeRule
from ..history.steps import in_order
from ..history.timelines import CaseKey
from .findings import StoredFinding

# Two measurements of one step conflict if their intervals do not meet, and they differ this much.
_TOLERATED = 1.25


def with_findings(
    steps: Sequence[Step], findings: Iterable[StoredFinding], parents: Parents
) -> list[Step]:
    """`findings` are those of the steps' own machine and series.

    A finding settles the stored step that it lies within, whether it confirms it or not.
    """

    @functools.cache
    def span(before: str, after: str) -> frozenset[str]:
        return frozenset(between(before, after, parents))

    by_case: dict[CaseKey, list[StoredFinding]] = defaultdict(list)
    for row in findings:
        by_case[row.benchmark, row.case].append(row)

    def settles(row: StoredFinding, step: Step) -> bool:
        if step.kind != ("fails" if row.verdict == "failed" else "time"):
            return False
        own, stored = span(*row.commits), span(step.before, step.after)
        if row.kind == "drift" and (step.creep or stored <= own):
            # A creep's ends are estimates, which move a little as builds are added.
            return not own.isdisjoint(stored)
        # No change across a part of the span, or across more than it, refutes nothing.
        return own == stored if row.verdict == "no_change" else own <= stored

    unsettled = []
    for step in steps:
        rows = by_case[step.key]
        settling = [row for row in rows if settles(row, step)]
        if step.creep and not step.doubtful and _outgrows(step, settling):
            by_case[step.key] = [r for r in rows if r not in settling or r.kind == "step"]
            unsettled.append(step)
        elif not settling:
            unsettled.append(step)
    found = filter(None, (_as_step(row) for rows in by_case.values() for row in rows))
    return in_order([*unsettled, *dict.fromkeys(found)])


def _outgrows(creep: Step, findings: Sequence[StoredFinding]) -> bool:
    """Whether a creep has gone on beyond the builds that were bisected, and what they explain."""
    assert creep.interval
    if any(row.commits[1] == creep.after for row in findings):
        return False
    explained = sum(math.log(row.ratio or 1) for row in findings)
    least = min(abs(math.log(end)) for end in creep.interval)
    return least > abs(explained) + math.log1p(DEFAULT_THRESHOLD)


def with_one_figure(
    steps: Sequence[Step],
    findings: Sequence[StoredFinding],
    cases: Mapping[CaseKey, Timeline],
    parents: Parents,
    rule: TimeRule,
) -> list[Step]:
    """As `with_findings`, but no step contradicts the stored times without saying so.

    Paired stored times give the figure, since every chart shows them. A finding confirms it, or
    is named as a second measurement that disagrees.
    """
    settled = with_findings(steps, findings, parents)
    found = []
    for step in settled:
        points = cases.get(step.key, {})
        old, new = points.get(step.before), points.get(step.after)
        if (step.kind, step.basis) != ("time", "bisected") or not (old and new):
            found.append(step)
        elif are_comparable(old, new):
            found.append(_reconciled(rule.figure(step.key, step.before, step.after), step))
        elif not (old.leaked_bytes or new.leaked_bytes):
            found.append(step)
    kept = {(step.key, step.before, step.after) for step in settled if step.kind == "time"}
    checked = {((row.benchmark, row.case), *row.commits) for row in findings} - kept
    for step in steps:
        if step.kind == "time" and (step.key, step.before, step.after) in checked:
            found.append(_as_conflict(step, "showed no clear change"))
    return in_order(dict.fromkeys(found))


def _reconciled(stored: Step, second: Step) -> Step:
    assert stored.ratio and second.ratio and second.interval
    gap = abs(math.log(stored.ratio / second.ratio))
    low, high = stored.interval or (stored.ratio, stored.ratio)
    disagree = gap > math.log(_TOLERATED) and (
        high < second.interval[0] or low > second.interval[1]
    )
    # How far the stored times moved, in the second measurement's direction.
    along = math.log(stored.ratio) * math.copysign(1, math.log(second.ratio))
    if along <= 0:
        return _as_conflict(stored, f"read {in_words(second.ratio)}")
    if stored.basis == "unpaired":
        told = f"The stored times, which were not taken in turns, read {in_words(stored.ratio)}."
        return replace(second, conflict=told if disagree else None)
    told = f"A second measurement read {in_words(second.ratio)}."
    return replace(
        second,
        ratio=stored.ratio,
        interval=stored.interval,
        seconds=stored.seconds,
        conflict=told if disagree else None,
    )


def _as_conflict(stored: Step, second: str) -> Step:
    assert stored.ratio
    told = f"The stored times read {in_words(stored.ratio)}, but a second measurement {second}."
    return Step(*stored.key, "conflict", stored.before, stored.after, stored.basis, conflict=told)


def in_words(ratio: float) -> str:
    return f"{max(ratio, 1 / ratio):.3g} times {'slower' if ratio > 1 else 'faster'}"


def _as_step(row: StoredFinding) -> Step | None:
    key, (before, after) = (row.benchmark, row.case), row.commits
    if row.verdict == "failed":
        # A search from one branch to another walks the first backwards in time.
        kind: Any = "recovers" if row.side == "base" else "fails"
        return Step(*key, kind, before, after, "bisected", detail=row.detail)
    if row.verdict == "no_change" or row.kind == "unclear" or not row.ratio or not row.interval:
        return None
    low, high = row.interval
    detail = row.detail if row.verdict == "ambiguous" else None
    seconds = (row.seconds[0], row.seconds[1]) if row.seconds else None
    step = Step(*key, "time", before, after, "bisected", row.ratio, (low, high), detail, seconds)
    return replace(step, creep=row.kind == "drift")
