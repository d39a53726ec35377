"""Tells the host that calls still return, so that its timeout holds for each call by itself."""

from __future__ import annotations

import time
from collections.abc import Callable

# A beat wakes the host on the core that is being measured, so short requests send none.
_LEAST_INTERVAL_SECONDS = 0.05

_send: Callable[[], object] | None = None
_last = 0.0


def start(send: Callable[[], object]) -> None:
    """Call it as each request arrives."""
    global _send, _last
    _send, _last = send, time.monotonic()


def beat() -> None:
    if _send and time.monotonic() - _last > _LEAST_INTERVAL_SECONDS:
        _send()
        start(_send)
