"""Puts what bisection found in the place of the steps that stored values suggest."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ..builds.ancestry import Parents, between
from ..store.findings import StoredFinding, as_typed
from ..store.timelines import CaseKey
from .steps import Step


def with_findings(
    steps: Sequence[Step], findings: Iterable[StoredFinding | dict[str, Any]], parents: Parents
) -> list[Step]:
    """`findings` are those of the steps' own machine and series.

    A finding settles the stored step that it lies within, whether it confirms it or not.
    """

    @functools.cache
    def span(before: str, after: str) -> frozenset[str]:
        return frozenset(between(before, after, parents))

    by_case: dict[CaseKey, list[StoredFinding]] = defaultdict(list)
    for row in map(as_typed, findings):
        by_case[row.benchmark, row.case].append(row)

    def settles(row: StoredFinding, step: Step) -> bool:
        if step.kind != ("fails" if row.verdict == "failed" else "time"):
            return False
        own, stored = span(*row.commits), span(step.before, step.after)
        # No change across a part of the span, or across more than it, refutes nothing.
        return own == stored if row.verdict == "no_change" else own <= stored

    unsettled = [
        step
        for step in steps
        if not any(settles(row, step) for row in by_case.get((step.benchmark, step.case), ()))
    ]
    found = [step for rows in by_case.values() for row in rows if (step := _as_step(row))]
    return sorted(
        [*unsettled, *dict.fromkeys(found)],
        key=lambda step: (step.benchmark, step.case, step.kind, step.after),
    )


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
    return Step(*key, "time", before, after, "bisected", row.ratio, (low, high), detail)
