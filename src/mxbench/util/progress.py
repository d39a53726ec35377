"""A progress bar with the time left. Without a terminal it prints a line now and then."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

import rich.console
import rich.progress

from .console import notice

Item = TypeVar("Item")
_TERMINAL_SECONDS, _LOG_SECONDS = 0.25, 15.0


class Progress:
    """Draws only when told of progress: a drawing thread would disturb the measurements."""

    def __init__(self, quiet: bool = False) -> None:
        console = rich.console.Console(stderr=True)
        self._quiet = quiet
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TextColumn("{task.fields[status]}"),
            console=console,
            auto_refresh=False,
            transient=True,
            disable=quiet or not console.is_terminal,
        )
        self._id = self._bar.add_task("", status="")
        self._started = self._drawn = time.monotonic()
        self._done = self._total = 0
        self._description = ""

    def __enter__(self) -> Progress:
        self._bar.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def expect(self, steps: int, description: str) -> None:
        """Say how many steps are still to come, as far as is known."""
        if not self._done:
            self._started = self._drawn = time.monotonic()  # fetching builds is no guide
        self._total = self._done + steps
        self._description = description

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        interval = _LOG_SECONDS if self._bar.disable else _TERMINAL_SECONDS
        if self._quiet or now - self._drawn < interval:
            return
        self._drawn = now
        total = max(self._total, self._done)
        left = timedelta(seconds=round((now - self._started) / self._done * (total - self._done)))
        status = f"{self._done / total:.0%}, about {left} left"
        if self._bar.disable:
            notice(f"{self._description}: {status}")
            return
        self._bar.update(
            self._id,
            description=self._description,
            completed=self._done,
            total=total,
            status=status,
            refresh=True,
        )

    def track(self, items: Sequence[Item], description: str) -> Iterator[Item]:
        self.expect(len(items), description)
        for item in items:
            yield item
            self.advance()
