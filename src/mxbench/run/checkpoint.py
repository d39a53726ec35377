"""How far one run has come, so that the same command goes on from there.

Readings serve only the very builds that took turns on them. So a resumed run must form the same
groups, whatever the free memory is now, and however many of a group's files were written.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict

from ..engine.evidence import Evidence
from ..history.results import Series
from ..suite.core.declare.workload import Workload
from ..util import disk
from ..util.console import notice
from ..util.files import digest
from ..util.journal_file import JournalFile
from .anchors import Lineup


class Checkpoint:
    """Use it under the workspace's lock."""

    def __init__(self, series: Series, workloads: Sequence[Workload], options: object) -> None:
        """`options` are whatever else tells this command from another, by its repr."""
        cases = [(workload.name, workload.version) for workload in workloads]
        name = f"run-{digest((series.machine['machine'], series.name, cases, options))}.jsonl"
        self._workloads = workloads
        self._agenda = JournalFile(series.workspace.state_dir / "agendas" / name)
        self._readings = JournalFile(series.workspace.state_dir / "journals" / name)
        # The builds that are stored, and what is due on each build of the group at hand.
        self.stored: set[str] = set()
        self.unfinished: dict[str, set[Workload]] = {}
        for step, builds in self._agenda.read(dict):
            self.stored.update(builds if step == "stored" else ())
            self.unfinished = {c: {workloads[i] for i in own} for c, own in builds.items() if own}
        self._evidence = dict(self._readings.read(lambda fields: Evidence(**fields)))
        if self.stored or self.unfinished:
            notice("Resuming the run that was interrupted")

    def begin(self, due: Mapping[str, Set[Workload]]) -> None:
        positions = {c: [i for i, w in enumerate(self._workloads) if w in due[c]] for c in due}
        self._agenda.append("begun", positions)

    def finish(self, stored: Iterable[str]) -> None:
        self._agenda.append("stored", dict.fromkeys(stored))
        self._readings.discard()
        self._evidence.clear()

    def evidence(self, workload: Workload, lineup: Lineup) -> Evidence:
        """What was found of the workload on these very builds before, or nothing yet."""
        return self._evidence.setdefault(_key(workload, lineup), Evidence())

    def write(self, workload: Workload, lineup: Lineup) -> None:
        evidence = self.evidence(workload, lineup)
        for failure in evidence.failed.values():
            disk.rule_out_as_cause(failure)
        self._readings.append(_key(workload, lineup), asdict(evidence))

    def discard(self) -> None:
        self._agenda.discard()


def _key(workload: Workload, lineup: Lineup) -> str:
    return " ".join([workload.name, *sorted(commit[:12] for commit in lineup.commits)])
