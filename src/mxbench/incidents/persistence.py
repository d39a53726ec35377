"""Whether a step lasted, on each branch that holds it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ..defaults import DEFAULT_THRESHOLD
from ..history.pairing import Timeline, are_comparable, are_paired
from ..history.rule import Step

_LIMIT = math.log1p(DEFAULT_THRESHOLD)
# The log ratio that stands for a failure, or for a change from or to zero bytes.
_TOTAL = 50.0

# For each branch, the place of each of its commits: a later commit has a higher one.
Lines = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Persistence:
    branch: str
    # reduced: less than half is left. undone: by a later step. faded: by no one step.
    # gone: the case no longer runs.
    state: Literal["present", "reduced", "undone", "faded", "gone"]
    # The commit that undid the step, or else the latest that has the case, if it is a later one.
    commit: str | None = None
    # That latest value over the one before the step.
    ratio: float | None = None


def persistence_of(
    step: Step, own_steps: Sequence[Step], points: Timeline, lines: Lines, reverts: bool = False
) -> list[Persistence]:
    """`own_steps` and `points` are all those of the step's case.

    With `reverts`, builds are single commits, so a step of the very opposite size undoes another.
    """
    return [
        _undoing(step, own_steps, branch, line, reverts) or _at_the_tip(step, points, branch, line)
        for branch, line in lines.items()
        if step.after in line and step.kind != "conflict"
    ]


def what_is_left(step: Step, kept: Persistence) -> float | None:
    """The ratio of a step in time that a branch still has. Later steps do not add to it."""
    if step.kind != "time" or not step.ratio or kept.state not in ("present", "reduced"):
        return None
    return (min if step.ratio > 1 else max)(step.ratio, kept.ratio or step.ratio)


def _undoing(
    step: Step, own_steps: Sequence[Step], branch: str, line: Mapping[str, int], reverts: bool
) -> Persistence | None:
    kinds = ("fails", "recovers") if step.kind in ("fails", "recovers") else (step.kind,)
    later = [s for s in own_steps if s.kind in kinds and line.get(s.after, -1) > line[step.after]]
    size = left = _size(step)
    standing = [step]
    for other in sorted(later, key=lambda other: line[other.after]):
        left += _size(other)
        mirrored = next((s for s in reversed(standing) if reverts and _mirrors(s, other)), None)
        if mirrored is step or left * math.copysign(1, size) < min(_LIMIT, abs(size) / 2):
            return Persistence(branch, "undone", other.after)
        standing = [s for s in standing if s is not mirrored] if mirrored else [*standing, other]
    return None


def _mirrors(one: Step, other: Step) -> bool:
    error = sum(math.log(s.interval[1] / s.interval[0]) / 2 for s in (one, other) if s.interval)
    return abs(_size(one) + _size(other)) < min(_LIMIT + error, abs(_size(one)) / 4)


def _at_the_tip(step: Step, points: Timeline, branch: str, line: Mapping[str, int]) -> Persistence:
    later = [commit for commit in points if line.get(commit, -1) > line[step.after]]
    if not later:
        return Persistence(branch, "present")
    latest = max(later, key=line.__getitem__)
    old, new = points.get(step.before), points[latest]
    if new.status == "skipped" or (new.status == "failed" and step.kind != "fails"):
        return Persistence(branch, "gone", latest)
    if step.kind == "leak":
        return Persistence(branch, "present" if new.leaked_bytes else "undone", latest)
    ratio = None
    timed = old and are_comparable(old, new) and are_paired(points, step.before, latest)
    if step.kind == "time" and old and timed:
        ratio = new.seconds / old.seconds
    elif step.kind == "memory" and old and old.peak_bytes and new.peak_bytes:
        ratio = new.peak_bytes / old.peak_bytes
    if not ratio:
        return Persistence(branch, "present", latest)
    left = math.log(ratio) * math.copysign(1, _size(step))
    if left < _LIMIT:
        return Persistence(branch, "faded", latest, ratio)
    reduced = step.ratio and math.expm1(left) < math.expm1(abs(_size(step))) / 2
    return Persistence(branch, "reduced" if reduced else "present", latest, ratio)


def _size(step: Step) -> float:
    if step.ratio:
        return math.log(step.ratio)
    return _TOTAL if step.is_regression else -_TOTAL
