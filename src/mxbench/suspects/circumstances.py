"""What is known of a step besides its commits: how the builds differ, and what else moved."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..builds import differences
from ..history.reader import Point, points_of, read_builds
from ..suite.core.declare.workload import Workload
from .build_settings import Topic, topic_of
from .code_evidence import Movement
from .commit_range import BuildFacts
from .footprint import Footprint

# A stored time that changed by this factor has moved, whatever the noise.
_CLEAR_MOVE = 1.5
# Below this factor, not even the direction is sure.
_LEAST_MOVE = 1.1
# A build's list of features settles these.
_LISTED_TOPICS: frozenset[Topic] = frozenset({"onednn", "float16", "index_size", "vectors"})
# Even an operator whose own time stayed may have handed on another layout.
_LEAST_PART = 0.1

_Case = tuple[str, str]


def build_facts(base: Mapping[str, Any], new: Mapping[str, Any], are_wheels: bool) -> BuildFacts:
    found = differences.between(base, new)
    different: dict[Topic, str] = {}
    for phrase in found.phrases:
        name = phrase.split()[0]
        topic = "toolchain" if name == "compiler" else topic_of(name)
        # The Fortran and OpenMP runtimes come and go with the packaging.
        if topic and (name not in found.libraries or topic in ("blas", "onednn")):
            different.setdefault(topic, phrase)
    onednn = differences.has_onednn(base), differences.has_onednn(new)
    alike = set(_LISTED_TOPICS) if found.complete else set()
    if None not in onednn and onednn[0] == onednn[1]:
        alike.add("onednn")
        different.pop("onednn", None)
    return BuildFacts(onednn, different, frozenset(alike - set(different)), are_wheels)


def by_operators(footprint: Footprint, changes: Mapping[str, float], is_slower: bool) -> Footprint:
    """A model's operators, each by its part in the step. `changes` has the seconds each gained."""
    moved: dict[str, float] = defaultdict(float)
    for operator, seconds in changes.items():
        moved[operator.removesuffix(" backward")] += seconds if is_slower else -seconds
    largest = max(moved.values(), default=0)
    if largest <= 0:
        return footprint
    parts = (max(_LEAST_PART, round(seconds / largest, 2)) for seconds in moved.values())
    return replace(footprint, functions=tuple(moved), weights=tuple(parts))


class Movements:
    """The stored times of two builds, which are only a hint: no statistics are applied."""

    def __init__(
        self, results_dir: Path, keys: Sequence[str | None], suite: Sequence[Workload]
    ) -> None:
        base, new = keys
        self._points = _stored_points(results_dir, base, new) if base and new else {}
        self._ratios = {case: b.seconds / a.seconds for case, (a, b) in self._points.items()}
        movers: dict[tuple[bool, bool], set[str]] = defaultdict(set)
        for workload in suite:
            ratio = self._ratios.get((workload.benchmark, workload.label), 1)
            if abs(math.log(ratio)) > math.log(_CLEAR_MOVE):
                footprint = Footprint.of(workload)
                if footprint.is_one_call:
                    movers[ratio > 1, footprint.dtype == "float16"].update(footprint.functions)
        self._movers = {kind: frozenset(functions) for kind, functions in movers.items()}

    def profiled(self, workload: Workload, footprint: Footprint) -> Footprint:
        """A model's operators, each by its part in the step, if both builds have a profile."""
        before, after = self._points.get((workload.benchmark, workload.label), (None, None))
        if not (before and after and before.operators and after.operators):
            return footprint
        moved: dict[str, float] = defaultdict(float)
        for sign, point in ((-1, before), (1, after)):
            for operator, _, share in point.operators:
                moved[operator] += sign * share * point.seconds
        return by_operators(footprint, moved, after.seconds > before.seconds)

    def of(self, workload: Workload, footprint: Footprint, ratio: float | None = None) -> Movement:
        """`ratio` is the workload's own step, if it has just been measured."""
        ratio = ratio or self._ratios.get((workload.benchmark, workload.label), 1)
        if abs(math.log(ratio)) < math.log(_LEAST_MOVE):
            return Movement()
        # float16 has its own conversions under every kernel, and so moves apart from the rest.
        kind = ratio > 1, footprint.dtype == "float16"
        return Movement(ratio > 1, self._movers.get(kind, frozenset()))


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
