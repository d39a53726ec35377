"""A progress bar with the time left. Without a terminal it prints a line now and then."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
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
        self._seconds_left: Callable[[], float] | None = None

    def __enter__(self) -> Progress:
        self._bar.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def expect(
        self, steps: int, description: str, seconds_left: Callable[[], float] | None = None
    ) -> None:
        """Say how many steps are to come, and how to tell the time left if they are unequal."""
        if not self._done:
            self._started = self._drawn = time.monotonic()  # fetching builds is no guide
        self._total = self._done + steps
        self._description, self._seconds_left = description, seconds_left

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        interval = _LOG_SECONDS if self._bar.disable else _TERMINAL_SECONDS
        if self._quiet or now - self._drawn < interval:
            return
        self._drawn = now
        spent = now - self._started
        by_steps = spent / self._done * (self._total - self._done)
        left = max(1.0, self._seconds_left() if self._seconds_left else by_steps)
        status = f"{spent / (spent + left):.0%}, about {timedelta(seconds=round(left))} left"
        if self._bar.disable:
            notice(f"{self._description}: {status}")
            return
        self._bar.update(
            self._id,
            description=self._description,
            completed=spent,
            total=spent + left,
            status=status,
            refresh=True,
        )

    def track(self, items: Sequence[Item], description: str) -> Iterator[Item]:
        self.expect(len(items), description)
        for item in items:
            yield item
            self.advance()
