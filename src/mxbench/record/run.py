"""Measures builds in groups that fit in memory, and stores each group when it is done."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from ..builds.build import Build
from ..builds.devices import build_for
from ..console import notice
from ..errors import BuildError
from ..measure.worker import Worker, workers_that_fit
from ..progress import Progress
from ..store.asv_format import save_benchmark_list
from ..store.lock import locked
from ..store.results import Entry, Series
from ..suite.core.task import Task
from . import plan, values
from .agenda import Agenda
from .journal import Journal
from .readings import take_readings

# Stands around all the writes of one group.
Storing = AbstractContextManager[None]


@dataclass
class Tally:
    """What a run did for one build."""

    build: str
    # Of "measured", "skipped", "failed" and "stored_before".
    cases: Counter[str] = field(default_factory=Counter)
    error: str | None = None


class Recorder:
    def __init__(
        self, series: Series, timeout: float, progress: Progress, lanes: int | None = None
    ) -> None:
        self._lanes = lanes
        self._series = series
        self._workspace = series.workspace
        self._source = series.workspace.source
        self._timeout = timeout
        self._progress = progress
        self._open = functools.cache(series.open)
        self._builds: dict[str, Build] = {}
        self._tallies: dict[str, Tally] = {}

    def run(
        self, commits: Sequence[str], tasks: Sequence[Task], again: bool, most_builds: int | None
    ) -> list[Tally]:
        """Measure what is not stored yet, or with `again` everything."""
        self._parents = self._source.parents(*commits)
        self._tallies = {commit: Tally(self._source.name(commit)) for commit in commits}
        size = max(1, (most_builds or self._builds_that_fit()) - plan.MOST_GUESTS)
        with locked(self._workspace):
            save_benchmark_list(self._workspace)
            agenda = Agenda(self._series, commits, tasks, again, (most_builds, self._timeout))
            missing = {c: self._missing(c, tasks, agenda.to_redo(c)) for c in commits}
            groups = agenda.groups([commit for commit in commits if missing[commit]], size)
            while groups:
                group = [commit for commit in groups.pop(0) if self._have(commit)]
                wanted = {task: [c for c in group if task in missing[c]] for task in tasks}
                # A value that is about to be replaced anchors nothing.
                later = set().union(*groups) if again else set()
                self._record({task: c for task, c in wanted.items() if c}, later, agenda)
                self._builds.clear()  # a build that is held stays in the size-bounded cache
            agenda.discard()
        return list(self._tallies.values())

    def _missing(self, commit: str, tasks: Sequence[Task], redo: set[Task]) -> set[Task]:
        missing = {task for task in tasks if task in redo or not self._open(commit).note(task)}
        self._tallies[commit].cases["stored_before"] = len(tasks) - len(missing)
        return missing

    def _have(self, commit: str) -> bool:
        try:
            self._builds[commit] = build_for(self._source, commit, self._series.settings)
        except BuildError as error:
            notice(str(error))
            self._tallies[commit].error = str(error)
        return commit in self._builds

    def _record(
        self, wanted: Mapping[Task, Sequence[str]], outdated: set[str], agenda: Agenda
    ) -> None:
        stored = (c for c in self._parents if c not in outdated and self._series.path(c).exists())
        lineups = plan.plan(
            wanted, stored, lambda c, task: self._open(c).value(task) is not None, self._parents
        )
        if lineups:
            journal = agenda.journal(wanted)
            self._measure_and_store(lineups, journal, agenda.storing(wanted))
            journal.discard()

    def _measure_and_store(
        self, lineups: Mapping[Task, plan.Lineup], journal: Journal, storing: Storing
    ) -> None:
        workers = {
            commit: Worker(build, self._workspace.suite_dir, self._series.settings, self._timeout)
            for commit, build in self._builds_of(lineups).items()
        }
        commits = {task: lineup.commits for task, lineup in lineups.items()}
        evidence = {task: journal.evidence(task, commits[task]) for task in commits}

        def write(task: Task) -> None:
            journal.write(task, commits[task])

        take_readings(workers, commits, self._parents, evidence, write, self._progress, self._lanes)
        with storing:
            self._store(lineups, journal)

    def _builds_that_fit(self) -> int:
        return workers_that_fit()

    def _builds_of(self, lineups: Mapping[Task, plan.Lineup]) -> dict[str, Build]:
        commits = {commit for lineup in lineups.values() for commit in lineup.commits}
        return {
            commit: self._builds.get(commit)
            or build_for(self._source, commit, self._series.settings)
            for commit in commits
        }

    def _store(self, lineups: Mapping[Task, plan.Lineup], journal: Journal) -> None:
        by_commit: dict[str, dict[Task, Entry]] = {}
        for task, lineup in lineups.items():
            seconds = self._open(lineup.anchor).value(task) if lineup.anchor else None
            anchor = (lineup.anchor, seconds) if lineup.anchor and seconds else None
            found = values.entries(journal.evidence(task, lineup.commits), anchor)
            for commit in lineup.wanted:
                by_commit.setdefault(commit, {})[task] = found[commit]
        run = {
            "method": "paired",
            "date": datetime.now(UTC).isoformat(timespec="seconds"),
            "builds": sorted({c for lineup in lineups.values() for c in lineup.commits}),
            **asdict(self._series.settings),
        }
        for commit, entries in by_commit.items():
            build = self._builds[commit]
            description = {
                "name": build.name,
                "upstream": self._source.upstream(commit),
                "version": build.version,
                "features": build.features,
                "libraries": build.libraries,
            }
            self._open(commit).save(entries, description, run)
            self._tallies[commit].cases.update(
                "measured" if entry.samples else "skipped" if entry.skipped else "failed"
                for entry in entries.values()
            )
