"""The steps that a series' stored values show: in time, memory, leaks and failures."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..builds.ancestry import Parents, predecessors
from .pairing import Timeline, are_comparable
from .reader import Point
from .rule import Basis, Step, StepKind, TimeRule
from .shifts import find_shifts
from .timelines import CaseKey

# Builds, each after its nearest ancestor among them.
Links = list[tuple[str, str]]


def find_steps(
    cases: Mapping[CaseKey, Timeline],
    parents: Parents,
    rule: TimeRule | None = None,
    doubtful: bool = False,
) -> list[Step]:
    """The steps of one machine's series. `parents` gives each commit's first parent.

    With `doubtful`, also those that are worth measuring again before anyone is told of them.
    """
    # Cut down to the measured builds, so that no case walks through a long history.
    parents = predecessors({commit for points in cases.values() for commit in points}, parents)
    rule = rule or TimeRule(cases)

    # Most cases have values on the same builds.
    @functools.cache
    def links_among(commits: tuple[str, ...]) -> Links:
        return [(old, new) for new, old in predecessors(dict.fromkeys(commits), parents).items()]

    steps: list[Step] = []
    # By case, the links across which the judge sees no step: each build's predecessor.
    level: dict[CaseKey, dict[str, str]] = {}
    doubts: list[Step] = []
    for key, points in cases.items():

        def links(counts: Callable[[Point], object], points: Timeline = points) -> Links:
            return links_among(tuple(commit for commit in points if counts(points[commit])))

        level[key] = {}
        for before, after in links(lambda point: point.status == "ok"):
            if key in rule.changed(before, after):
                steps.append(rule.figure(key, before, after))
            elif are_comparable(points[before], points[after]):
                level[key][after] = before
                if doubtful and rule.is_doubtful(key, before, after):
                    doubts.append(replace(rule.figure(key, before, after), doubtful=True))
            elif leaked := points[after].leaked_bytes:
                steps.append(_step(key, points, "leak", before, after, leaked_bytes=leaked))
        steps += _memory_steps(key, rule, links(lambda point: point.peaks))
        steps += _failures(key, points, links(lambda point: point.status != "skipped"))
    shifts = list(find_shifts(cases, level, rule.threshold))
    covered = {(step.key, commit) for step, commits in shifts for commit in commits}
    steps += [step for step, _ in shifts if doubtful or not step.doubtful]
    return in_order([*steps, *(step for step in doubts if (step.key, step.after) not in covered)])


def in_order(steps: Iterable[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: (step.benchmark, step.case, step.kind, step.after))


def _memory_steps(key: CaseKey, rule: TimeRule, links: Links) -> Iterator[Step]:
    points = rule.cases[key]
    for before, after in links:
        old, new = points[before].peak_bytes or 0, points[after].peak_bytes or 0
        if old != new and key in rule.memory_changed(before, after):
            yield _step(key, points, "memory", before, after, ratio=new / old if old else None)


def _failures(key: CaseKey, points: Timeline, links: Links) -> Iterator[Step]:
    for before, after in links:
        if points[after].status == "failed" != points[before].status:
            yield _step(key, points, "fails", before, after, detail=points[after].detail)
        elif points[before].status == "failed" != points[after].status:
            yield _step(key, points, "recovers", before, after, detail=points[before].detail)


def _step(
    key: CaseKey, points: Timeline, kind: StepKind, before: str, after: str, **fields: Any
) -> Step:
    basis: Basis = "paired" if points[before].run and points[after].run else "unpaired"
    return Step(*key, kind, before, after, basis, **fields)
