"""The time that a call takes, without the time that other programs had its core."""

from __future__ import annotations

import contextlib
import os
import resource
import time
from typing import NamedTuple

# A call that ran for this share of the elapsed time had the core to itself.
_UNDISTURBED_SHARE = 0.98


class Elapsed(NamedTuple):
    seconds: float
    # True if the process lost its core, so that `seconds` comes from its CPU time.
    corrected: bool


class Clock:
    """Wall time where the process kept its core. Otherwise CPU time, plus the time that it slept.

    The kernel tells how long each thread was ready to run and did not. What remains of the wall
    time, after that and the CPU time, is a wait of the call's own. On several threads, only the
    time in which none of them ran is left out: they also queue behind each other, as for any user.
    """

    def __init__(self, corrects: bool) -> None:
        """The CPU time of a process that waits for a GPU tells nothing."""
        self._files: list[int] = []
        for thread in os.listdir("/proc/self/task") if corrects else ():
            with contextlib.suppress(OSError):
                self._files.append(os.open(f"/proc/self/task/{thread}/schedstat", os.O_RDONLY))

    def __del__(self) -> None:
        for file in self._files:
            os.close(file)

    def start(self) -> None:
        self._queued = self._queued_seconds()
        self._cpu = _cpu_seconds()
        self._wall = time.perf_counter()

    def stop(self) -> Elapsed:
        wall = time.perf_counter() - self._wall
        cpu = _cpu_seconds() - self._cpu
        if cpu >= _UNDISTURBED_SHARE * wall or not self._files:
            return Elapsed(wall, corrected=False)
        lost = min(max(0, self._queued_seconds() - self._queued), wall - cpu)
        # The threads of one call also queue behind each other, briefly.
        if lost <= (1 - _UNDISTURBED_SHARE) * wall:
            return Elapsed(wall, corrected=False)
        return Elapsed(wall - lost, corrected=True)

    def _queued_seconds(self) -> float:
        nanoseconds = 0
        for file in self._files:
            with contextlib.suppress(OSError):  # the thread has ended
                nanoseconds += int(os.pread(file, 64, 0).split()[1])
        return nanoseconds / 1e9


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
