"""Chooses the cores to measure on."""

from __future__ import annotations

import os
import time
from pathlib import Path

from ..suite.core.worker import cgroups, topology

_WATCH_SECONDS, _MOST_WATCHES = 0.05, 5
# The kernel counts in ticks of 10 ms. A core that idled for half the watch is as good as any.
_IDLE_ENOUGH_TICKS = 3
# The place of idle time among a core's counters.
_IDLE = 3


def for_lanes(most_lanes: int, threads: int) -> list[list[int]]:
    """The cores of each lane. Busy cores get lanes only if no core is idle."""
    for _ in range(_MOST_WATCHES):
        chosen = _share_out(_idleness(), most_lanes, threads)
        # A moment's work on a core is no reason to leave it unused for minutes.
        if len(chosen) >= min(most_lanes, _quota() // threads):
            break
    return chosen


def _share_out(idle: dict[int, int], most_lanes: int, threads: int) -> list[list[int]]:
    # The last cores first: the first ones take most interrupts.
    ranked = sorted(idle, key=lambda core: (idle[core], core), reverse=True)
    # On one thread the clock leaves out what others take, so one busy core is as good as the next.
    enough = 0 if threads == 1 and not any(idle.values()) else _IDLE_ENOUGH_TICKS
    free = [core for core in topology.real_cores(ranked) if idle[core] >= enough]
    count = min(most_lanes, min(len(free), _quota()) // threads)
    if count < 2:
        # Hyperthreads of a core that is taken come last, however idle they are.
        return [topology.real_cores_first(ranked)[:threads]]
    return [free[lane * threads : (lane + 1) * threads] for lane in range(count)]


def _idleness() -> dict[int, int]:
    before = ticks()
    time.sleep(_WATCH_SECONDS)
    after = ticks()
    idle = {core: after[core][_IDLE] - before[core][_IDLE] for core in after.keys() & before}
    return {core: min(idle.get(core, 0), _IDLE_ENOUGH_TICKS) for core in os.sched_getaffinity(0)}


def ticks() -> dict[int, list[int]]:
    """The first eight counters in /proc/stat, of each core that this process may use."""
    rows = map(str.split, Path("/proc/stat").read_text().splitlines())
    names = {f"cpu{core}": core for core in os.sched_getaffinity(0)}
    return {names[row[0]]: list(map(int, row[1:9])) for row in rows if row[0] in names}


def _quota() -> int:
    """How many cores a container may keep busy without being throttled."""
    return cgroups.cores() or len(os.sched_getaffinity(0))
