"""All that the generations so far have told of one case, by the key of each build."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from ..stats.judge import Estimate


@dataclass
class Evidence:
    # For each generation, the log of each build's mean seconds per call. A build whose verdicts
    # are settled leaves for good, so the readings of two builds pair up in their order.
    generations: list[dict[str, float]] = field(default_factory=list)
    # The timed calls of each build, in all generations.
    calls: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    # How a build's output differs from that of the build it was held against.
    output_changes: dict[str, str] = field(default_factory=dict)
    # The peak bytes of one call, and what it left allocated, from each process that was asked.
    peak_bytes: dict[str, list[int]] = field(default_factory=dict)
    leaked_bytes: dict[str, list[int]] = field(default_factory=dict)
    # For a model: each operator, its calls, and its share of the time, on each build.
    operators: dict[str, list[list[Any]]] = field(default_factory=dict)
    # The generations in which other work took the core, so that CPU time was used.
    cpu_clock_generations: int = 0

    def add(self, other: Evidence) -> None:
        """Enter what one more generation found."""
        self.generations += other.generations
        self.output_changes |= other.output_changes
        self.operators |= other.operators
        self.cpu_clock_generations += other.cpu_clock_generations
        for key, calls in other.calls.items():
            self.calls[key] = self.calls.get(key, 0) + calls
        for key, peaks in other.peak_bytes.items():
            self.peak_bytes.setdefault(key, []).extend(peaks)
        for key, leaks in other.leaked_bytes.items():
            self.leaked_bytes.setdefault(key, []).extend(leaks)

    def runs_on(self, key: str) -> bool:
        return key not in self.skipped and key not in self.failed

    def leak(self, key: str) -> int:
        """A leak counts if every process of some build showed it, and any process of this one.

        An uneven leak escapes a process now and then, which must not set its builds apart.
        """
        is_real = any(min(own) for own in self.leaked_bytes.values())
        return min(filter(None, self.leaked_bytes.get(key, ())), default=0) if is_real else 0

    @property
    def clock(self) -> str:
        return "cpu" if 2 * self.cpu_clock_generations >= max(1, len(self.generations)) else "wall"

    def log_ratios(self, base: str, new: str) -> list[float]:
        return [row[new] - row[base] for row in self.generations if base in row and new in row]

    def log_times(self) -> dict[str, list[float]]:
        """For each build that runs the case, its log time in each generation, without the drift."""
        rows = [{k: own for k, own in row.items() if self.runs_on(k)} for row in self.generations]
        if not rows or not (first := rows[0]):
            return {}
        times: dict[str, list[float]] = {key: [] for key in first}
        drifts = []
        for row in filter(None, rows):
            drifts.append(fmean(own - fmean(times[k] or [own]) for k, own in row.items()))
            for key, own in row.items():
                # Alone, a build's own spread can't be told from the machine's.
                times[key].append(own - drifts[-1] * (len(first) > 1))
        usual = Estimate.of(drifts).mean * (len(first) > 1)
        return {key: [value + usual for value in own] for key, own in times.items()}

    def seconds(self) -> dict[str, float]:
        """The mean cost of a call on each build that runs the case."""
        return {key: math.exp(Estimate.of(own).mean) for key, own in self.log_times().items()}
