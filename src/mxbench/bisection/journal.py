"""Every reading, written as it is taken. A search that is given them again takes the same path."""

from __future__ import annotations

import contextlib
import json
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..suite.core.task import Task
from .search import Question, Reading


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._earlier: dict[str, deque[Reading]] = defaultdict(deque)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            self._read()
        self.resumed = bool(self._earlier)

    def take(self, task: Task, question: Question) -> Reading | None:
        """Each reading serves once, so a question that is asked again gets a new answer."""
        readings = self._earlier[_key(task, question)]
        return readings.popleft() if readings else None

    def write(self, tasks: Sequence[Task], question: Question, readings: Sequence[Reading]) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            for task, reading in zip(tasks, readings, strict=True):
                # The newline comes first, so that it ends a line that a kill cut short.
                file.write("\n" + json.dumps([_key(task, question), asdict(reading)]))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def _read(self) -> None:
        with self._path.open(encoding="utf-8", errors="replace") as file:
            for line in file:
                with contextlib.suppress(ValueError, TypeError, KeyError):
                    key, fields = json.loads(line)
                    obstacles = {int(at): tuple(why) for at, why in fields["obstacles"].items()}
                    self._earlier[key].append(Reading(**fields | {"obstacles": obstacles}))


def _key(task: Task, question: Question) -> str:
    return json.dumps([task.name, task.version, task.spec, asdict(question)])
