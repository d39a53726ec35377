"""The time that a sweep still needs, from what each workload's readings have cost."""

from __future__ import annotations

import math
import threading
from collections.abc import Hashable, Mapping
from typing import Any


class Forecast:
    """The last cases take few readings but many process starts, so both are counted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seconds: dict[Hashable, float] = {}
        self._left: dict[Hashable, float] = {}
        self._lanes = 1
        self._start_seconds = self._longest = 0.0
        # The seconds that the begun workloads still need, and that they seemed to need at first.
        self._begun_work = self._work_at_first = 0.0
        self._not_begun = 0

    def plan(self, readings_left: Mapping[Any, float], lanes: int) -> None:
        """Call it before each generation, with all workloads that need more."""
        self._left, self._lanes = dict(readings_left), lanes
        begun = [item for item in self._left if item in self._seconds]
        self._begun_work = sum(self._seconds[item] * self._left[item] for item in begun)
        self._longest = max((self._left[item] for item in begun), default=0)
        self._not_begun = len(self._left) - len(begun)

    def note_start(self, seconds: float) -> None:
        self._start_seconds = seconds

    def note_reading(self, item: Hashable, seconds: float, readings_left: float) -> None:
        with self._lock:
            if item in self._seconds:
                self._begun_work -= self._seconds[item] * self._left[item]
            else:
                self._not_begun -= 1
                self._work_at_first += seconds * (1 + readings_left)
            self._seconds[item], self._left[item] = seconds, readings_left
            self._begun_work += seconds * readings_left
            self._longest = max(self._longest, readings_left)

    def has_begun(self, item: Hashable) -> bool:
        return item in self._seconds

    def seconds_for_begun(self) -> float:
        starts = math.ceil(self._longest / self._lanes) * self._start_seconds
        return max(0.0, self._begun_work) / self._lanes + starts

    def seconds_left(self) -> float:
        usual = self._work_at_first / max(1, len(self._seconds))
        return self.seconds_for_begun() + self._not_begun * usual / self._lanes
