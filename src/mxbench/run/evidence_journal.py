"""Every reading, written as it is taken, so that an interrupted run resumes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..engine.generation import Evidence
from ..suite.core.declare.workload import Workload
from ..util import disk
from ..util.journal_file import JournalFile


class EvidenceJournal:
    def __init__(self, path: Path) -> None:
        self._file = JournalFile(path)
        self._entries = dict(self._file.read(lambda fields: Evidence(**fields)))

    def evidence(self, workload: Workload, lineup: Sequence[str]) -> Evidence:
        """What was found of the workload on these very builds before, or nothing yet."""
        return self._entries.setdefault(_key(workload, lineup), Evidence())

    def write(self, workload: Workload, lineup: Sequence[str]) -> None:
        key = _key(workload, lineup)
        for failure in self._entries[key].failed.values():
            disk.rule_out_as_cause(failure)
        self._file.append(key, asdict(self._entries[key]))

    def discard(self) -> None:
        self._file.discard()


def _key(workload: Workload, lineup: Sequence[str]) -> str:
    return " ".join([workload.name, workload.version, *sorted(commit[:12] for commit in lineup)])
