"""Records a history from what a cluster measures, one share after another."""

from __future__ import annotations

import copy
import functools
import json
import threading
from collections.abc import Callable, Mapping

from ..measure.panel import Evidence
from ..progress import Progress
from ..record import plan, values
from ..record.journal import Journal
from ..record.run import Recorder, Storing
from ..store.results import Series
from ..suite.core.task import Task
from . import remote
from .crew import Crew, Share
from .luggage import TaskName, make_kit


class CrewRecorder(Recorder):
    """Plans and stores here, and has the crew measure."""

    def __init__(self, series: Series, timeout: float, progress: Progress, crew: Crew) -> None:
        super().__init__(series, timeout, progress)
        self._crew = crew

    def _builds_that_fit(self) -> int:
        return self._crew.builds_that_fit()

    def _measure_and_store(
        self, lineups: Mapping[Task, plan.Lineup], journal: Journal, storing: Storing
    ) -> None:
        builds = self._builds_of(lineups)
        kit = make_kit(self._workspace.suite_dir, builds, self._series.settings, self._timeout)
        arrivals = _Arrivals(lineups, journal)
        topic = self._crew.listen(arrivals.hear)

        def job(share: Share) -> Callable[[], list[Evidence]]:
            names = [TaskName.of(task) for task in share]
            commits, begun = [lineups[task].commits for task in share], arrivals.so_far(share)
            return functools.partial(
                remote.record_share, kit, names, commits, begun, self._parents, topic
            )

        def finish(share: Share, found: list[Evidence]) -> None:
            arrivals.finish(share, found)
            self._store({task: lineups[task] for task in share}, journal)

        with storing:
            self._store({t: lineups[t] for t in lineups if not arrivals.awaits(t)}, journal)
            if pending := list(filter(arrivals.awaits, lineups)):
                self._crew.carry_out(kit, builds, pending, job, finish, self._progress)


class _Arrivals:
    """Journals the workers' readings as they are taken, so that a lost share is continued."""

    def __init__(self, lineups: Mapping[Task, plan.Lineup], journal: Journal) -> None:
        self._lineups, self._journal = lineups, journal
        self._evidence = {t: journal.evidence(t, lineup.commits) for t, lineup in lineups.items()}
        self._pending = {t.name: t for t in lineups if values.needs_more(self._evidence[t])}
        self._lock = threading.Lock()

    def awaits(self, task: Task) -> bool:
        return task.name in self._pending

    def so_far(self, share: Share) -> list[Evidence]:
        with self._lock:
            return copy.deepcopy([self._evidence[task] for task in share])

    def hear(self, message: str) -> None:
        name, fields = json.loads(message)
        with self._lock:
            # A message can arrive after its share's result.
            if task := self._pending.get(name):
                self._write(task, Evidence(**fields))

    def finish(self, share: Share, found: list[Evidence]) -> None:
        with self._lock:
            for task, evidence in zip(share, found, strict=True):
                del self._pending[task.name]
                self._write(task, evidence)

    def _write(self, task: Task, evidence: Evidence) -> None:
        vars(self._evidence[task]).update(vars(evidence))
        self._journal.write(task, self._lineups[task].commits)
