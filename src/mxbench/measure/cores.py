"""Chooses the cores to measure on."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

_WATCH_SECONDS = 0.05
# The kernel counts in ticks of 10 ms. A core that idled for half the watch is as good as any.
_IDLE_ENOUGH_TICKS = 3


def idlest(count: int) -> list[int]:
    """Cores that nothing else is busy on, the last first: the first ones take most interrupts."""
    before = _idle_ticks()
    time.sleep(_WATCH_SECONDS)
    after = _idle_ticks()

    def rank(core: int) -> tuple[int, int]:
        return min(after.get(core, 0) - before.get(core, 0), _IDLE_ENOUGH_TICKS), core

    return sorted(os.sched_getaffinity(0), key=rank)[-count:]


def _idle_ticks() -> dict[int, int]:
    rows = re.findall(r"^cpu(\d+) \d+ \d+ \d+ (\d+)", Path("/proc/stat").read_text(), re.M)
    return {int(core): int(ticks) for core, ticks in rows}
