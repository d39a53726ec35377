"""Every reading, written as it is taken, so that an interrupted run resumes."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..measure.panel import Evidence
from ..suite.core.task import Task


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: dict[str, Evidence] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            self._read()

    def evidence(self, task: Task, lineup: Sequence[str]) -> Evidence:
        """What was found of the task on these very builds before, or nothing yet."""
        return self._entries.setdefault(_key(task, lineup), Evidence())

    def write(self, task: Task, lineup: Sequence[str]) -> None:
        key = _key(task, lineup)
        with self._path.open("a", encoding="utf-8") as file:
            # The newline comes first, so that it ends a line that a kill cut short.
            file.write("\n" + json.dumps([key, asdict(self._entries[key])]))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def _read(self) -> None:
        with self._path.open(encoding="utf-8", errors="replace") as file:
            for line in file:
                with contextlib.suppress(ValueError, TypeError):
                    key, fields = json.loads(line)
                    self._entries[key] = Evidence(**fields)


def _key(task: Task, lineup: Sequence[str]) -> str:
    return " ".join([task.name, task.version, *sorted(commit[:12] for commit in lineup)])
