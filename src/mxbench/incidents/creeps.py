"""Makes one creep of the pieces that searches found, and one range for the cases that share it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..builds.ancestry import Parents, ancestors, between
from ..history.rule import Step


def with_whole_creeps(steps: Sequence[Step], parents: Parents) -> list[Step]:
    """Of one case's steps. Nightly searches find a creep piece by piece."""
    if sum(step.creep for step in steps) < 2:
        return list(steps)
    whole: list[Step] = []
    for step in sorted(steps, key=lambda step: len(list(ancestors(step.after, parents)))):
        earlier = _continued_by(step, whole, parents) if step.creep else None
        whole = [other for other in whole if other is not earlier]
        whole.append(_joined(earlier, step) if earlier else step)
    return whole


def creep_ranges(steps: Iterable[Step], parents: Parents) -> dict[Step, tuple[str, str]]:
    """Creeps of one direction that overlap get one range, since their ends are only estimates."""
    clusters: dict[bool, list[tuple[set[str], list[Step]]]] = defaultdict(list)
    for step in (step for step in steps if step.creep):
        span, own = set(between(step.before, step.after, parents)), clusters[step.is_regression]
        # Two branches may part within a creep. Those of each then keep their own range.
        met = [c for c in own if step.after in c[0] or extent(c[1], parents)[1] in span]
        own[:] = [c for c in own if c not in met]
        own.append((span.union(*(c[0] for c in met)), [step, *(s for c in met for s in c[1])]))
    every = (own for found in clusters.values() for _, own in found)
    return {step: ends for own in every for ends in [extent(own, parents)] for step in own}


def extent(steps: Sequence[Step], parents: Parents) -> tuple[str, str]:
    """The earliest build before any of the steps, and the latest after one."""
    befores, afters = {step.before for step in steps}, {step.after for step in steps}

    def depth(commit: str) -> tuple[int, str]:
        return len(list(ancestors(commit, parents))), commit

    return min(befores, key=depth), max(afters, key=depth)


def _continued_by(step: Step, earlier: Sequence[Step], parents: Parents) -> Step | None:
    """The last creep, unless the time has turned since or paused for longer than the two last."""
    line = [step.before, *ancestors(step.before, parents)]
    for other in reversed([s for s in earlier if s.kind == "time" and s.after in line]):
        if other.is_regression != step.is_regression:
            return None
        if other.creep:
            length = sum(len(between(s.before, s.after, parents)) for s in (other, step))
            return other if line.index(other.after) <= length else None
    return None


def _joined(first: Step, second: Step) -> Step:
    assert first.ratio and second.ratio and first.interval and second.interval
    low, high = (one * other for one, other in zip(first.interval, second.interval, strict=True))
    ratio = first.ratio * second.ratio
    return replace(second, before=first.before, ratio=ratio, interval=(low, high), seconds=None)
