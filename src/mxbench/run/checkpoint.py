"""How far one `mxbench run` command has come, so that the same command goes on from there.

A journal's readings serve only the very builds that took turns on them. So a resumed run must form
the same groups, whatever the free memory is now, and however many of a group's files were written.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Mapping, Sequence

from ..history.results import Series
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..util.files import digest, write_text
from .evidence_journal import EvidenceJournal


class Checkpoint:
    """Use it under the workspace's lock."""

    def __init__(
        self,
        series: Series,
        commits: Sequence[str],
        workloads: Sequence[Workload],
        again: bool,
        options: object,
    ) -> None:
        """`options` are whatever else tells this command from another, by its repr."""
        self._workloads = workloads
        self._again = again
        cases = [(workload.name, workload.version) for workload in workloads]
        what = (series.machine["machine"], series.name, list(commits), cases, again, options)
        self._name = f"run-{digest(what)}"
        self._journals = series.workspace.state_dir / "journals"
        self._path = series.workspace.state_dir / "agendas" / f"{self._name}.json"
        self._groups: list[list[str]] = []
        self._stored: list[str] = []
        # For each build of a group whose files are being written, its workloads by position.
        self._storing: dict[str, list[int]] = {}
        with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
            self._groups, self._stored, self._storing = json.loads(self._path.read_bytes())
            notice("Resuming the run that was interrupted")

    def to_redo(self, commit: str) -> set[Workload]:
        """The workloads that are due on a build even if it has values for them."""
        if self._again and commit not in self._stored:
            return set(self._workloads)
        return {self._workloads[position] for position in self._storing.get(commit, ())}

    def groups(self, queue: Sequence[str], size: int) -> list[list[str]]:
        """The queue in groups: those that the command formed before, and new ones of this size."""
        due, placed = set(queue), {commit for group in self._groups for commit in group}
        new = [commit for commit in queue if commit not in placed]
        self._groups += [new[start : start + size] for start in range(0, len(new), size)]
        self._save()
        return list(filter(None, ([c for c in group if c in due] for group in self._groups)))

    def journal(self, wanted: Mapping[Workload, Sequence[str]]) -> EvidenceJournal:
        """The readings of one group."""
        group = sorted({commit for commits in wanted.values() for commit in commits})
        return EvidenceJournal(self._journals / f"{self._name}-{digest(group)}.jsonl")

    @contextlib.contextmanager
    def storing(self, wanted: Mapping[Workload, Sequence[str]]) -> Iterator[None]:
        """Unless the block ends well, the whole group stays due, and its journal fills it again."""
        group: dict[str, list[int]] = {}
        for position, workload in enumerate(self._workloads):
            for commit in wanted.get(workload, ()):
                group.setdefault(commit, []).append(position)
        self._storing |= group
        self._save()
        yield
        self._storing = {c: workloads for c, workloads in self._storing.items() if c not in group}
        self._stored += list(group)
        self._save()

    def discard(self) -> None:
        for journal in self._journals.glob(f"{self._name}-*"):
            journal.unlink()
        self._path.unlink(missing_ok=True)

    def _save(self) -> None:
        write_text(self._path, json.dumps([self._groups, self._stored, self._storing]))
