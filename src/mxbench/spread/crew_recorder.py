"""Records a history from what a cluster measures, one share after another."""

from __future__ import annotations

import functools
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
        evidence = {task: journal.evidence(task, lineups[task].commits) for task in lineups}
        builds = self._builds_of(lineups)
        kit = make_kit(self._workspace.suite_dir, builds, self._series.settings, self._timeout)

        def job(share: Share) -> Callable[[], list[Evidence]]:
            names = [TaskName.of(task) for task in share]
            commits = [lineups[task].commits for task in share]
            return functools.partial(remote.record_share, kit, names, commits, self._parents)

        def finish(share: Share, found: list[Evidence]) -> None:
            for task, whole in zip(share, found, strict=True):
                # Readings that another host began are dropped, not continued.
                vars(evidence[task]).update(vars(whole))
                journal.write(task, lineups[task].commits)
            self._store({task: lineups[task] for task in share}, journal)

        with storing:
            earlier = {t: lineups[t] for t in lineups if not values.needs_more(evidence[t])}
            self._store(earlier, journal)
            if pending := [task for task in lineups if task not in earlier]:
                self._crew.carry_out(kit, builds, pending, job, finish, self._progress)
