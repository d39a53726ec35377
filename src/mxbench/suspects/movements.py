"""What stored results tell of a step: its direction, what else moved, and a model's profile."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..history.reader import Point, points_of, read_builds
from ..suite.core.declare.workload import Workload
from .footprint import Footprint

# A stored time that changed by this factor has moved, whatever the noise.
_CLEAR_MOVE = 1.5
# Below this factor, not even the direction is sure.
_LEAST_MOVE = 1.1

_Case = tuple[str, str]


class Movement(NamedTuple):
    # None if no step is known.
    is_slower: bool | None = None
    # The functions that moved in the same direction between the same two builds.
    companions: frozenset[str] = frozenset()


class Movements:
    """The stored times of two builds, which are only a hint: no statistics are applied."""

    def __init__(
        self, results_dir: Path, keys: Sequence[str | None], suite: Sequence[Workload]
    ) -> None:
        base, new = keys
        self._points = _stored_points(results_dir, base, new) if base and new else {}
        self._ratios = {case: b.seconds / a.seconds for case, (a, b) in self._points.items()}
        self._movers: dict[tuple[bool, bool], set[str]] = defaultdict(set)
        for workload in suite:
            ratio = self._ratios.get((workload.benchmark, workload.label), 1)
            if max(ratio, 1 / ratio) > _CLEAR_MOVE and (own := Footprint.of(workload)).is_one_call:
                self._movers[ratio > 1, own.dtype == "float16"].update(own.functions)

    def profiled(self, workload: Workload, footprint: Footprint) -> Footprint:
        """A model's operators, each by its part in the step, if both builds have a profile."""
        before, after = self._points.get((workload.benchmark, workload.label), (None, None))
        if not (before and after and before.operators and after.operators):
            return footprint
        gained: dict[str, float] = defaultdict(float)
        for sign, point in ((-1, before), (1, after)):
            for operator, _, share in point.operators:
                gained[operator] += sign * share * point.seconds
        return footprint.by_operators(gained, after.seconds > before.seconds)

    def of(self, workload: Workload, footprint: Footprint, ratio: float | None = None) -> Movement:
        """`ratio` is the workload's own step, if it has just been measured."""
        ratio = ratio or self._ratios.get((workload.benchmark, workload.label), 1)
        if abs(math.log(ratio)) < math.log(_LEAST_MOVE):
            return Movement()
        # float16 has its own conversions under every kernel, and so moves apart from the rest.
        return Movement(ratio > 1, frozenset(self._movers[ratio > 1, footprint.dtype == "float16"]))


def _stored_points(results_dir: Path, base: str, new: str) -> dict[_Case, tuple[Point, Point]]:
    """Each case on both builds, from the fullest of the machines and series that have it."""
    points: dict[tuple[str, str], dict[str, dict[_Case, Point]]] = defaultdict(dict)
    for results, notes in read_builds(results_dir, commits=[base, new]):
        points[results.params["machine"], results.env_name][results.commit_hash] = {
            (name, case): point
            for name in results.get_all_result_keys()
            for case, point in points_of(results, notes, name)
            if point.seconds
        }
    pairs = (
        {case: (own[base][case], own[new][case]) for case in own[base].keys() & own[new].keys()}
        for own in points.values()
        if base in own and new in own
    )
    return {case: pair for own in sorted(pairs, key=len) for case, pair in own.items()}
