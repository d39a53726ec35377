"""The search for one case's steps along a route of builds. It measures nothing: it asks.

Builds are positions on the route, and changes are log ratios, later position over earlier.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from .guide import Guide

# How often a comparison that stays inconclusive is made.
_ATTEMPTS = 3
# The same for a stored step between neighbours, of which there are thousands.
_ATTEMPTS_TO_CONFIRM = 2

Obstacle = Literal["unbuildable", "unsupported", "failed"]
# step: confirmed between neighbours. hidden: among builds that can't run the case. drift: in no
# one build. unclear: the noise allows no verdict. broken: the case fails from here on.
# unmeasured: no two builds run it.
ChangeKind = Literal["step", "hidden", "drift", "unclear", "broken", "unmeasured"]


@dataclass(frozen=True)
class Question:
    low: int
    high: int
    # Whether its verdict counts. If not, the reading only steers the search.
    exact: bool


@dataclass(frozen=True)
class Reading:
    change: float = 0.0
    # Half the width of the change's 95% interval.
    error: float = 0.0
    verdict: Literal["changed", "same", "inconclusive"] = "inconclusive"
    # For each end that could not run the case, why, and the message.
    obstacles: dict[int, tuple[Obstacle, str]] = field(default_factory=dict)
    # The time of one call at the lower position.
    seconds: float | None = None


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    low: int
    high: int
    reading: Reading = field(default_factory=Reading)


Case = TypeVar("Case", bound=Hashable)
Result = TypeVar("Result")
Asking = Generator[Question, Reading, Result]
Span = tuple[int, int]


class Search:
    def __init__(
        self,
        last: int,
        threshold: float,
        forks: Sequence[int] = (),
        suspected: bool = False,
        guide: Guide | None = None,
        gradual: bool = False,
    ) -> None:
        """The route has the positions 0 to `last`. `forks` are tried before any others.

        If earlier measurements `suspected` a step, the comparison of the ends is a fresh one.
        A `guide` chooses the builds to try in place of plain halving. If the change is known to
        be `gradual`, the comparison of the ends is all that it takes.
        """
        self._guide, self._gradual = guide, gradual
        self._ends_confirm = suspected and last == 1
        self._limit = math.log1p(threshold)
        self._forks = forks
        self.obstacles: dict[int, tuple[Obstacle, str]] = {}
        # The outermost builds that run the case, and their comparison.
        self.ends: Span = (0, last)
        self.overall = Reading()
        # The spans that are known to need splitting.
        self.open: set[Span] = set()

    def run(self) -> Asking[list[Change]]:
        low, high = self.ends
        broken: list[Change] = []
        self.overall = yield from self._judge(low, high)
        if low in self.obstacles and high not in self.obstacles:
            low, _ = yield from self._edge(runs=high, stops=low)
        elif high in self.obstacles and low not in self.obstacles:
            high, beyond = yield from self._edge(runs=low, stops=high)
            if self.obstacles[beyond][0] == "failed":
                broken = [Change("broken", high, beyond)]
        if (low, high) != self.ends and low < high:
            self.ends = low, high
            self.overall = yield from self._judge(low, high)
        if self.overall.obstacles:
            return broken or [Change("unmeasured", *self.ends)]
        if self.overall.verdict == "changed" and (self._ends_confirm or self._gradual):
            return [Change("drift" if self._gradual else "step", low, high, self.overall)]
        if self.overall.verdict == "changed":
            return (yield from self._steps(low, high, self.overall.change)) + broken
        unclear = [Change("unclear", low, high, self.overall)] if self._counts(self.overall) else []
        return unclear + broken

    def _steps(self, low: int, high: int, change: float, depth: int = 0) -> Asking[list[Change]]:
        """The steps within a span that seems to hold `change`, after `depth` splits."""
        self.open.add((low, high))
        probe = yield from self._probe(low, high, depth)
        self.open.discard((low, high))
        if probe is None:
            return (yield from self._confirm(low, high))
        middle, first = probe
        changes = {(low, middle): first.change, (middle, high): change - first.change}
        lesser, greater = sorted(changes, key=lambda side: abs(changes[side]))
        at_a_glance = self._is_negligible(changes[lesser], first.error, change)
        if at_a_glance:
            sides = {greater: changes[greater]}
        else:
            sides = yield from self._changed_sides(lesser, greater, change)
        self.open.update(sides)
        steps: list[Change] = []
        for side in sorted(sides):
            steps += yield from self._steps(*side, sides[side], depth + 1)
        if at_a_glance and (not steps or abs(_rest(change, steps)) > abs(change) / 3):
            # The estimate may have sent us the wrong way.
            reading = yield from self._judge(*lesser)
            if self._counts(reading):
                steps += yield from self._steps(*lesser, reading.change, depth + 1)
        steps.sort(key=lambda step: step.low)
        if self._is_drift(steps, change, middle):
            reading = yield from self._judge(low, high)
            if reading.verdict == "changed":
                return [Change("drift", low, high, reading)]
            if not steps and (reading.obstacles or self._counts(reading)):
                return [Change("unclear", low, high, reading)]
        return steps

    def _changed_sides(
        self, lesser: Span, greater: Span, change: float
    ) -> Asking[dict[Span, float]]:
        """Measure more where an estimate leaves doubt. That costs no build."""
        small = yield from self._judge(*lesser)
        if not small.obstacles and self._is_negligible(small.change, small.error, change):
            return {greater: change - small.change}
        large = yield from self._judge(*greater)
        readings = {lesser: small, greater: large}
        # Builds are dear: a doubtful side gets them only if it holds much of the change.
        return {
            side: reading.change
            for side, reading in readings.items()
            if reading.verdict == "changed"
            or (self._counts(reading) and abs(reading.change) > abs(change) / 3)
        }

    def _confirm(self, low: int, high: int) -> Asking[list[Change]]:
        """Always a new comparison: the readings that led here were picked for being large."""
        reading = yield from self._judge(low, high)
        if reading.verdict == "changed":
            return [Change("step" if high - low == 1 else "hidden", low, high, reading)]
        doubt = reading.obstacles or self._counts(reading)
        return [Change("unclear", low, high, reading)] if doubt else []

    def _probe(self, low: int, high: int, depth: int) -> Asking[tuple[int, Reading] | None]:
        """A build between the two that runs the case, and its estimate against `low`."""
        if self._guide and high - low > 1 and low not in self.obstacles:
            guided = self._guide.pick((low, high), self.ends, depth, self._halfway)
            if guided not in self.obstacles:
                reading = yield from self._ask(Question(low, guided, exact=False))
                if not reading.obstacles:
                    return guided, reading
        misses = 0
        while low not in self.obstacles and (middle := self._pick(low, high, misses)) is not None:
            reading = yield from self._ask(Question(low, middle, exact=False))
            if not reading.obstacles:
                return middle, reading
            misses += 1
        return None

    def _edge(self, runs: int, stops: int) -> Asking[Span]:
        """The closest pair of a build that runs the case and one that does not, between these."""
        anchor, misses = runs, 0
        while (middle := self._pick(min(runs, stops), max(runs, stops), misses)) is not None:
            yield from self._ask(Question(min(anchor, middle), max(anchor, middle), exact=False))
            if middle not in self.obstacles:
                runs, misses = middle, 0
            elif self.obstacles[middle][0] == "unbuildable":
                misses += 1
            else:
                stops, misses = middle, 0
        return runs, stops

    def _halfway(self, low: int, high: int) -> int:
        """What `_pick` gives where every build runs the case."""
        return next((fork for fork in self._forks if low < fork < high), (low + high) // 2)

    def _pick(self, low: int, high: int, misses: int) -> int | None:
        """Depends on no reading, so that cases with the same culprit ask for the same builds."""
        untried = [place for place in range(low + 1, high) if place not in self.obstacles]
        if not untried:
            return None
        if forks := [fork for fork in self._forks if fork in untried]:
            return forks[0]
        # Broken builds come in runs, so each further miss doubles the distance kept from them.
        berth = 1 << max(0, misses - 1)
        clear = [p for p in untried if all(abs(p - bad) >= berth for bad in self.obstacles)]
        centre = (untried[(len(untried) - 1) // 2] + untried[len(untried) // 2]) / 2
        return min(clear or untried, key=lambda place: abs(place - centre))

    def _judge(self, low: int, high: int) -> Asking[Reading]:
        for _ in range(_ATTEMPTS_TO_CONFIRM if self._ends_confirm else _ATTEMPTS):
            reading = yield from self._ask(Question(low, high, exact=True))
            slight = max(abs(reading.change), reading.error / 2) < self._limit / 2
            # A step this near the threshold would stay in doubt, and it matters least.
            slight |= self._ends_confirm and abs(reading.change) < 2 * self._limit
            if reading.verdict != "inconclusive" or reading.obstacles or slight:
                break
        return reading

    def _ask(self, question: Question) -> Asking[Reading]:
        reading = yield question
        self.obstacles |= reading.obstacles
        return reading

    def _counts(self, reading: Reading) -> bool:
        """Changed, or more likely so than not."""
        return reading.verdict != "same" and abs(reading.change) > self._limit

    def _is_negligible(self, part: float, error: float, whole: float) -> bool:
        return abs(part) < self._limit and abs(part) + error < abs(whole) / 2

    def _is_drift(self, steps: Sequence[Change], change: float, middle: int) -> bool:
        """Whether the span is better told as one drift than by what was found in its halves."""
        if not steps:
            return True
        # A piece of a drift that is close to the threshold comes out as unclear.
        gradual = all(
            step.reading.change * change > 0
            and (step.kind == "drift" or (step.kind == "unclear" and step.high - step.low > 1))
            for step in steps
        )
        spreads = len(steps) > 1 or abs(_rest(change, steps)) > self._limit / 2
        return gradual and spreads and middle not in self._forks


def _rest(change: float, steps: Sequence[Change]) -> float:
    return change - sum(step.reading.change for step in steps)


def search_together(
    searches: Mapping[Case, Search],
    measure: Callable[[Question, Sequence[Case]], Sequence[Reading]],
) -> dict[Case, list[Change]]:
    """Runs the searches in step, so that cases share builds and processes.

    `measure` answers one question for all the cases that ask it.
    """
    running = {case: search.run() for case, search in searches.items()}
    asked = {case: next(run) for case, run in running.items()}
    found: dict[Case, list[Change]] = {}
    while asked:
        # The widest first: a case that had to measure more then catches up with the others.
        question = max(asked.values(), key=lambda q: (q.high - q.low, q.exact, -q.low))
        cases = [case for case in asked if asked[case] == question]
        for case, reading in zip(cases, measure(question, cases), strict=True):
            try:
                asked[case] = running[case].send(reading)
            except StopIteration as end:
                found[case] = end.value
                del asked[case]
    return {case: found[case] for case in searches}


def builds_to_go(searches: Iterable[Search]) -> int:
    """If each span that is open holds one step, and every build works."""
    spans = {span for search in searches for span in search.open}
    return sum((high - low - 1).bit_length() for low, high in spans)
