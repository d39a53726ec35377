"""`mxbench incidents --explain`: stores suspects and causes for the incidents that lack them.

Each batch is stored when it ends, so the same command goes on after an interruption.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..engine.target import TargetFactory
from ..errors import BuildError, UsageError
from ..explain.investigation import KnownCosts, explain
from ..explain.stored import EXPLANATIONS, save_explanations
from ..history.lock import locked
from ..history.machine import current_machine
from ..history.results import Series
from ..suite.core.declare.workload import Workload
from ..suspects.finding import NoHistory, find_suspects
from ..suspects.stored import SUSPECTS, save_suspects
from ..util.console import notice
from ..util.progress import Progress
from .incident import Incident, IncidentCase, size
from .listing import IncidentList

# So many go first, by their harm and by what is left of them.
_FIRST = 20
# Cases share their processes, whose starts are most of the cost. But a batch is lost as a whole.
_MOST_CASES_AT_ONCE = 32
# If a step does not show again, another case leads the incident, and gets a try.
_MOST_TRIES = 2

Builds = tuple[str, str]


class CauseFinder:
    def __init__(self, listed: IncidentList, at_least: float, progress: Progress) -> None:
        self._listed, self._at_least, self._progress = listed, at_least, progress
        self._workspace, self._settings = listed.workspace, listed.series.timelines.settings
        self._series = Series(
            self._workspace, current_machine(listed.series.owner[0]), self._settings
        )

    def check_hardware(self) -> None:
        """Experiments are stored beside the results that they explain, so the two must match."""
        try:
            self._series.check_hardware()
        except UsageError:
            raise UsageError(
                f"The results of {self._series.machine['machine']} come from other hardware, so "
                "experiments here would not explain them. --no-experiments only ranks suspects."
            ) from None

    def rank(self, repo: Path | None) -> None:
        """For every case, since the suspects decide which cases belong together."""
        ranked = SUSPECTS.read(self._workspace.results_dir)
        due: dict[Builds, dict[Workload, float]] = defaultdict(dict)
        for one in self._incidents():
            for case in one.cases:
                workload = self._workload(case)
                if workload and not one.is_one_commit and (*case.key, *one.commits) not in ranked:
                    due[one.commits][workload] = case.ratio
        for builds in self._progress.track(list(due), "Ranking commits"):
            ratios = due[builds]
            try:
                found = find_suspects(
                    self._workspace,
                    list(ratios),
                    *builds,
                    repo,
                    dtype=self._settings.dtype,
                    ratios=ratios,
                )
            except NoHistory as error:
                notice(f"No suspects for {self._in_words(builds)}: {error}")
                continue
            save_suspects(self._series, *builds, [row.as_row() for row in found])

    def experiment(self, deadline: float) -> int:
        """No batch starts after the deadline, a `time.monotonic`. Gives how many are left."""
        factory = TargetFactory(self._workspace, self._settings)
        lost: set[Builds] = set()
        costs: KnownCosts = {}
        with locked(self._workspace):
            # Causes can split an incident, so the list is made anew after each round.
            while due := [row for row in self._due() if row[0].commits not in lost]:
                for builds, ratios in self._batches(due):
                    if time.monotonic() > deadline:
                        return len(list(self._due()))
                    try:
                        base, new = map(factory.for_commit, builds)
                    except BuildError as error:
                        notice(f"No causes for {self._in_words(builds)}: {error}")
                        lost.add(builds)
                        continue
                    found = explain(
                        base,
                        new,
                        list(ratios),
                        self._progress,
                        profile=False,
                        known_costs=costs,
                    )
                    save_explanations(self._series, *builds, [row.as_row() for row in found])
        return len(list(self._due()))

    def _due(self) -> Iterator[tuple[Incident, Workload, float]]:
        tried = EXPLANATIONS.read(self._workspace.results_dir, self._listed.series.owner)
        for one in self._incidents():
            rows = filter(None, (tried.get((*case.key, *one.commits)) for case in one.cases))
            misses = sum(row.verdict != one.direction for row in rows)
            is_due = (*one.lead.key, *one.commits) not in tried and misses < _MOST_TRIES
            if is_due and (workload := self._workload(one.lead)):
                yield one, workload, one.lead.ratio

    def _batches(
        self, due: Sequence[tuple[Incident, Workload, float]]
    ) -> Iterator[tuple[Builds, dict[Workload, float]]]:
        """The builds of the worst incidents first, and the gains last."""
        present = [one for one in self._incidents() if one.harm]
        largest = sorted(present, key=lambda one: -size(one.left or 1))
        first = {one.id for one in (*present[:_FIRST], *largest[:_FIRST])}
        waiting = sorted(
            due, key=lambda row: (row[0].id not in first, row[0].direction == "faster")
        )
        while waiting:
            head = waiting[0][0]
            batch = [
                row
                for row in waiting
                if (row[0].commits, row[0].direction) == (head.commits, head.direction)
            ][:_MOST_CASES_AT_ONCE]
            waiting = [row for row in waiting if row not in batch]
            yield head.commits, {workload: ratio for _, workload, ratio in batch}

    def _incidents(self) -> list[Incident]:
        found = self._listed.read(self._at_least, with_other_machines=False)
        return [one for one in found if not one.fault]

    def _workload(self, case: IncidentCase) -> Workload | None:
        return self._listed.catalogue.workloads.get(case.key)

    def _in_words(self, builds: Builds) -> str:
        return " to ".join(self._listed.series.lineage.labels[commit] for commit in builds)
