"""Measures cases on any number of builds, for as long as the judge wants more of them."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..defaults import DEFAULT_THRESHOLD
from ..stats.judge import LEAST_GENERATIONS, Judgement, judge, judge_memory
from ..suite.core.declare.workload import Workload
from .evidence import Evidence
from .generation import Generation, Order

# The keys of a base and of a new build.
Pair = tuple[str, str]
# Luck would have to hide a leak from each process of one build, and show it in each of the other.
_GENERATIONS_FOR_A_LEAK = 6


@dataclass
class Trial:
    """Gives a sweep its `needs` and its `read`. Each build is judged against its predecessor."""

    # For each workload: the keys of the builds that take turns on it, and what is known so far.
    lineups: Mapping[Workload, tuple[str, ...]]
    evidence: Mapping[Workload, Evidence]
    # Gives the predecessor of each of these builds that has one among them.
    predecessors: Callable[[tuple[str, ...]], Mapping[str, str]]
    threshold: float = DEFAULT_THRESHOLD
    # The share of a selection that these workloads are, and so of its false discoveries.
    share: float = 1.0
    with_memory: bool = True
    # A history also stores models' profiles, and the time of a case that only one build runs.
    for_history: bool = False
    # What a build loads in the place of a workload, such as the same model in another mode.
    variants: Mapping[tuple[Workload, str], Workload] = field(default_factory=dict)
    # Further builds to judge, each against this one. Their outputs may well differ.
    rivals: Mapping[str, str] = field(default_factory=dict)

    # The judgements as of the last `needs`.
    time: dict[Pair, dict[Workload, Judgement]] = field(init=False, default_factory=dict)
    memory: dict[Pair, dict[Workload, Judgement]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.predecessors = functools.cache(self.predecessors)
        # The builds that each workload still needs, and the workloads whose memory is in doubt.
        self._open: dict[Workload, set[str]] = {}
        self._started: set[str] = set()
        self._memory_in_doubt: set[Workload] = set()

    def needs(self) -> dict[Workload, int]:
        """The further generations that each workload needs at least."""
        self._review()
        needs = defaultdict[Workload, int](int)
        self._open, self._memory_in_doubt = defaultdict(set), set()

        def want(workload: Workload, keys: tuple[str, ...], count: int) -> None:
            latest = self.evidence[workload].generations[-1:]
            if count > 0 and all(key in row for row in latest for key in keys):
                needs[workload] = max(needs[workload], count)
                self._open[workload].update(keys)

        for workload in filter(self._has_use, self.lineups):
            count = len(self.evidence[workload].generations)
            want(workload, self._running(workload), LEAST_GENERATIONS - count)
        for judgements in (self.time, self.memory):
            for pair, own in judgements.items():
                for workload, judgement in own.items():
                    want(workload, pair, judgement.wanted)
                    if judgements is self.memory and judgement.verdict != "same":
                        self._memory_in_doubt.add(workload)
        for (base, new), own in self.time.items():
            for workload in own:
                found = self.evidence[workload]
                if bool(found.leak(base)) != bool(found.leak(new)):
                    want(workload, (base, new), _GENERATIONS_FOR_A_LEAK - len(found.generations))
        self._started = set().union(*self._open.values())
        return dict(needs)

    def read(self, generation: Generation, workload: Workload) -> bool:
        found = self.evidence[workload]
        is_first = not found.generations
        keys = tuple(key for key in self._running(workload) if key in self._started)
        has_memory = self.with_memory and workload.has_memory_series
        order = Order(
            self.predecessors(keys),
            memory=has_memory and (is_first or workload in self._memory_in_doubt),
            profile=self.for_history and is_first and workload.has_operator_profile,
            threshold=self.threshold,
            bystanders=self._started - self._open[workload],
        )
        loads = {key: self.variants.get((workload, key), workload) for key in keys}
        generation.measure(loads, found, order)
        return self._has_use(workload)

    def open_keys(self) -> set[str]:
        """The builds that the next generation needs."""
        return self._started

    def _has_use(self, workload: Workload) -> bool:
        return len(self._running(workload)) > (0 if self.for_history else 1)

    def _running(self, workload: Workload) -> tuple[str, ...]:
        return tuple(filter(self.evidence[workload].runs_on, self.lineups[workload]))

    def _review(self) -> None:
        cases = defaultdict[Pair, dict[Workload, Evidence]](dict)
        for workload in self.lineups:
            keys = self._running(workload)
            for new, base in (*self.predecessors(keys).items(), *self.rivals.items()):
                if new in keys and base in keys:
                    cases[base, new][workload] = self.evidence[workload]
        for (base, new), own in cases.items():
            ratios = {workload: found.log_ratios(base, new) for workload, found in own.items()}
            peaks = {
                workload: (found.peak_bytes[base], found.peak_bytes[new])
                for workload, found in own.items()
                if {base, new} <= found.peak_bytes.keys()
            }
            self.time[base, new] = judge(ratios, self.threshold, self.share)
            self.memory[base, new] = judge_memory(peaks, self.threshold, self.share)
