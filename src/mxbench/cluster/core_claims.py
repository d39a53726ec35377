"""Gives each measurement on a host cores of its own, whichever process it runs in."""

from __future__ import annotations

import contextlib
import errno
import os
import random
import socket
import time
from collections.abc import Callable, Iterator

from ..suite.core.worker.topology import physical

_RETRY_SECONDS = 0.5


@contextlib.contextmanager
def claimed(count: int, ctx: str, while_waiting: Callable[[], None]) -> Iterator[list[int]]:
    """Wait for cores and any GPU. This thread, and the processes it starts, stay on the cores."""
    allowed = os.sched_getaffinity(0)
    while True:
        with contextlib.ExitStack() as claims:
            if (ctx == "cpu" or _lock(ctx, claims)) and (cores := _claim(count, allowed, claims)):
                claims.callback(os.sched_setaffinity, 0, allowed)
                os.sched_setaffinity(0, cores)
                yield cores
                return
        while_waiting()
        # At random, or two that each need several cores could keep each other out for ever.
        time.sleep(random.uniform(0, _RETRY_SECONDS))


def _claim(count: int, allowed: set[int], claims: contextlib.ExitStack) -> list[int] | None:
    """Hyperthreads disturb each other, so a claim covers a whole physical core."""
    threads: dict[str, list[int]] = {}
    # The last cores first: the first ones take most interrupts.
    for core in sorted(allowed, reverse=True):
        threads.setdefault(physical(core).strip(), []).append(core)
    held: list[list[int]] = []
    for name in threads:
        if len(held) < count and _lock(f"core {name}", claims):
            held.append(threads[name])
    if len(held) < min(count, len(threads)):
        return None
    return [*(own[0] for own in held), *(core for own in held for core in own[1:])][:count]


def _lock(name: str, claims: contextlib.ExitStack) -> bool:
    """A name in Linux's abstract socket namespace: all users see it, and it ends with its owner."""
    lock = claims.enter_context(socket.socket(socket.AF_UNIX))
    try:
        lock.bind(f"\0mxbench {name}")
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return False
    return True
