"""Every reading, written as it is taken, so that an interrupted run resumes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from .. import disk
from ..journal_file import JournalFile
from ..measure.panel import Evidence
from ..suite.core.task import Task


class Journal:
    def __init__(self, path: Path) -> None:
        self._file = JournalFile(path)
        self._entries = dict(self._file.read(lambda fields: Evidence(**fields)))

    def evidence(self, task: Task, lineup: Sequence[str]) -> Evidence:
        """What was found of the task on these very builds before, or nothing yet."""
        return self._entries.setdefault(_key(task, lineup), Evidence())

    def write(self, task: Task, lineup: Sequence[str]) -> None:
        key = _key(task, lineup)
        for failure in self._entries[key].failed.values():
            disk.rule_out_as_cause(failure)
        self._file.append(key, asdict(self._entries[key]))

    def discard(self) -> None:
        self._file.discard()


def _key(task: Task, lineup: Sequence[str]) -> str:
    return " ".join([task.name, task.version, *sorted(commit[:12] for commit in lineup)])
