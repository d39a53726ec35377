"""Puts what bisection found in the place of the steps that stored values suggest."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..store.timelines import CaseKey
from .steps import Parents, Step


def with_findings(
    steps: Sequence[Step], findings: Iterable[Mapping[str, Any]], parents: Parents
) -> list[Step]:
    """`findings` are the stored rows of the steps' own machine and series.

    A finding settles the stored step that it lies within, whether it confirms it or not.
    """

    @functools.cache
    def span(before: str, after: str) -> frozenset[str]:
        """The commits that may have brought a change between the two."""
        commits: list[str] = []
        commit: str | None = after
        while commit and commit != before:
            commits.append(commit)
            commit = parents.get(commit)
        return frozenset(commits if commit else [after])

    by_case: dict[CaseKey, list[Mapping[str, Any]]] = defaultdict(list)
    for row in findings:
        if row["commits"]:
            by_case[row["benchmark"], row["case"]].append(row)

    def settles(row: Mapping[str, Any], step: Step) -> bool:
        if step.kind != ("fails" if row["verdict"] == "failed" else "time"):
            return False
        own, stored = span(*row["commits"]), span(step.before, step.after)
        # No change across a part of the span, or across more than it, refutes nothing.
        return own == stored if row["verdict"] == "no_change" else own <= stored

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


def _as_step(row: Mapping[str, Any]) -> Step | None:
    key, (before, after) = (row["benchmark"], row["case"]), row["commits"]
    if row["verdict"] == "failed":
        # A search from one branch to another walks the first backwards in time.
        kind: Any = "recovers" if row["side"] == "base" else "fails"
        return Step(*key, kind, before, after, "bisected", detail=row["detail"])
    if row["verdict"] == "no_change" or row["kind"] == "unclear" or not row["ratio"]:
        return None
    low, high = row["interval"]
    detail = row["detail"] if row["verdict"] == "ambiguous" else None
    return Step(*key, "time", before, after, "bisected", row["ratio"], (low, high), detail)
