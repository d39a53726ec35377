"""What two stored values say of each other. That depends on whether their builds took turns."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping

from .reader import Point

# One case's values, by commit.
Timeline = Mapping[str, Point]


def are_comparable(one: Point, other: Point) -> bool:
    """The time of a call that leaks depends on what ran before, so it says nothing of speed."""
    return one.status == other.status == "ok" and bool(one.leaked_bytes) == bool(other.leaked_bytes)


def are_paired(points: Timeline, one: str, other: str) -> bool:
    """Whether two builds took turns: with each other, or with the anchor of the other's run."""
    # Most pairs are of one run, and publishing asks very often.
    run = points[one].run
    return bool(run and run == points[other].run) or _meeting(points, one, other) is not None


def log_ratios(points: Timeline, before: str, after: str) -> list[float]:
    """Of `after` over `before`, in each generation that both have.

    If they met only through an anchor, each includes the noise of the measurement against it.
    """
    old, new = _meeting(points, before, after) or (before, after)
    if old == new:
        upper, lower = _over(points, after, new), _over(points, before, old)
        pairs = zip(upper or [0.0] * len(lower), lower or [0.0] * len(upper), strict=False)
        return [high - low for high, low in pairs]
    ratios = [math.log(high / low) for low, high in _in_pairs(points[old], points[new])]
    for sign, link in ((1, _over(points, after, new)), (-1, _over(points, before, old))):
        if link:
            ratios = [ratio + sign * part for ratio, part in zip(ratios, link, strict=False)]
    return ratios


def log_samples(point: Point) -> list[float]:
    """A value's log in each generation. An anchored one carries its anchor's noise as well."""
    logs = list(map(math.log, point.samples))
    if not point.anchor:
        return logs
    # Taking out the drift that two builds share leaves each with half of their ratio's noise.
    centre = math.log(point.seconds)
    return [2 * value - centre for value in logs]


def _in_pairs(old: Point, new: Point) -> Iterator[tuple[float, float]]:
    """Samples of unknown generations get the pairing that shows the most noise."""
    if old.in_order and new.in_order:
        return zip(old.samples, new.samples, strict=False)
    count = min(len(old.samples), len(new.samples))

    def middle(point: Point) -> list[float]:
        return sorted(point.samples)[(len(point.samples) - count) // 2 :][:count]

    return zip(middle(old), reversed(middle(new)), strict=True)


def _over(points: Timeline, commit: str, anchor: str) -> list[float]:
    """The log ratios of a build to its anchor. Empty if `anchor` is the build itself."""
    if commit == anchor:
        return []
    stored = math.log(points[anchor].seconds)
    return [value - stored for value in log_samples(points[commit])]


def _meeting(points: Timeline, one: str, other: str) -> tuple[str, str] | None:
    """For each build, itself or its anchor, such that the two are one build or of one run."""
    first, second = points[one], points[other]
    if second.anchor == one or first.anchor == other:
        return (one, one) if second.anchor == one else (other, other)
    if first.run and first.run == second.run:
        return one, other
    for left, right in itertools.product(
        (one, first.anchor or one), (other, second.anchor or other)
    ):
        if left in points and right in points and points[left].seconds and points[right].seconds:
            run = points[left].run
            if left == right or (run and run == points[right].run):
                return left, right
    return None
