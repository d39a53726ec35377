"""Tells how fast the core is at this moment, by a few µs of work that is the same on every build.

A neighbour on the other hyperthread can halve a core's speed, and come and go within a millisecond.
"""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import NamedTuple

_WORK = range(300)


class Part(NamedTuple):
    """Seconds per call, and what the reference loop took on either side of those calls."""

    seconds: float
    loop_before: float
    loop_after: float


def loop_seconds() -> float:
    sum(_WORK)  # The call before has left the loop cold.
    start = time.perf_counter()
    sum(_WORK)
    return time.perf_counter() - start


def between_loops(timings: Iterable[float]) -> list[Part]:
    """`timings` must be lazy, so that each is taken after one loop and before the next."""
    parts, before = [], loop_seconds()
    for seconds in timings:
        after = loop_seconds()
        parts.append(Part(seconds, before, after))
        before = after
    return parts
