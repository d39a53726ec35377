"""A bisection on real builds: gets them, measures what the searches ask, and keeps the findings."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ..builds.interpreter import mxnet_python
from ..engine.comparison import Comparison, compare
from ..engine.target import Target, TargetFactory
from ..errors import BuildError
from ..history.lock import locked
from ..history.results import Series
from ..suite.core.declare.workload import Workload
from ..util.console import counted, notice
from ..util.files import digest
from ..util.progress import Progress
from .describing import describe, traced
from .findings import Finding, check_readable, save_findings
from .guide import SuspectGuide
from .question_journal import QuestionJournal
from .route import Route
from .search import Obstacle, Question, Reading, Search, builds_to_go, search_together

_Found = tuple[Workload, Finding]


class Bisection:
    # What changes: "time", "creep", "memory", or a kind of fault.
    _sought = "time"

    def __init__(
        self,
        series: Series,
        route: Route,
        threshold: float,
        timeout: float,
        suspected: Collection[Workload] = (),
        repo: Path | None = None,
        guided: bool = True,
    ) -> None:
        """`suspected` are the cases whose stored results show a step between the ends.

        If it is `guided`, the builds are chosen by the suspects, which `repo` may be read for.
        """
        dtype = series.settings.dtype
        self._guide = SuspectGuide(series.workspace, route, repo, dtype) if guided else None
        self._suspected = suspected
        self._series = series
        self._workspace = series.workspace
        self._source = series.workspace.source
        self._route = route
        self._threshold = threshold
        self._timeout = timeout
        # Holding a build keeps it in the cache.
        self._targets: dict[int, Target] = {}
        self._lost: set[int] = set()
        self._searches: dict[Workload, Search] = {}
        # The searches within the branches of merges, and how to start one.
        self._inner: list[Bisection] = []
        self._along = functools.partial(
            type(self), series, threshold=threshold, timeout=timeout, repo=repo, guided=guided
        )
        self._journals: list[QuestionJournal] = []
        self.findings: dict[Workload, list[Finding]] = {}
        # Whether other work took the core, so that some comparison went by CPU time.
        self.used_cpu_clock = False

    @property
    def builds(self) -> list[str]:
        """The builds that were measured."""
        own = [self._name(place) for place in sorted(self._targets)]
        return own + [name for inner in self._inner for name in inner.builds]

    @property
    def unbuildable(self) -> list[str]:
        own = [self._name(place) for place in sorted(self._lost)]
        return own + [name for inner in self._inner for name in inner.unbuildable]

    @property
    def regressed(self) -> bool:
        """Whether a case is slower at the new end than at the base, or runs only at the base."""
        return any(
            (search.overall.verdict == "changed" and search.overall.change > 0)
            or (0 not in search.obstacles and self._route.last in search.obstacles)
            for search in self._searches.values()
        )

    @property
    def unmeasured(self) -> list[Workload]:
        """The cases that run on neither end."""
        ends = {0, self._route.last}
        return [case for case, search in self._searches.items() if ends <= search.obstacles.keys()]

    def run(self, workloads: Sequence[Workload], save: bool = True) -> list[Finding]:
        """An end that can't be had is an error. Any other build is stepped around."""
        mxnet_python()  # without it, every build would seem broken
        with locked(self._workspace):
            check_readable(self._series)
            found = self._search(workloads)
            findings = [finding for _, finding in found]
            for case, finding in found:
                self.findings.setdefault(case, []).append(finding)
            if save:
                save_findings(self._series, findings, self._route.commits, self._threshold)
            for journal in self._journals:
                journal.discard()
        return findings

    def _search(self, workloads: Sequence[Workload], known: Sequence[str] = ()) -> list[_Found]:
        """In a branch, `known` has the commits that the lines had into which it was merged."""
        route = self._route
        for end in (0, route.last):
            self._targets[end] = self._target(end)
        self._journals.append(journal := self._open_journal())
        for case in workloads:
            self._searches[case] = Search(
                route.last,
                self._threshold,
                route.forks,
                case in self._suspected,
                self._guide,
                self._sought == "creep",
            )
        steps = search_together(self._searches, functools.partial(self._answer, journal))
        found = [
            (case, self._refuting(finding) if case in self._suspected else finding)
            for case, search in self._searches.items()
            for finding in describe(case, search, steps[case], route, self._source)
        ]
        for ends in dict.fromkeys(tuple(f.commits or ()) for _, f in found if f.first_changed):
            found = self._into_merge(found, *ends, known=known)
        return found

    def _into_merge(
        self, found: list[_Found], before: str, commit: str, *, known: Sequence[str]
    ) -> list[_Found]:
        """If the commit is a merge, its findings are traced to the commits of its branch."""
        routes = Route.merged_by(self._source, commit, known)
        if routes is None:
            return found
        own = {c: f for c, f in found if f.first_changed and f.commits == [before, commit]}
        if known and not routes:
            # The branch only caught up with its line, which had these changes before the merge.
            return [(case, finding) for case, finding in found if own.get(case) is not finding]
        within: list[_Found] = []
        for route in routes:
            notice(f"{commit[:12]} is a merge. Going on into its branch.")
            self._inner.append(inner := self._along(route))
            inner._sought = self._sought
            try:
                within += inner._search(list(own), [*known, before])
            except BuildError as error:
                notice(f"{error}\nThe branch can't be searched.")
            self._journals += inner._journals
            self.used_cpu_clock |= inner.used_cpu_clock
        return [
            (case, traced(f, [i for c, i in within if c is case]) if own.get(case) is f else f)
            for case, f in found
        ]

    def _refuting(self, finding: Finding) -> Finding:
        """With its commits, "no change" is stored, and takes the suspected step off the site."""
        if finding.verdict != "no_change":
            return finding
        return replace(finding, commits=[self._route.commits[0], self._route.commits[-1]])

    def _open_journal(self) -> QuestionJournal:
        series = self._series
        what = (series.machine["machine"], series.name, self._threshold, self._timeout, self._route)
        name = f"{self._sought.replace('time', 'bisect')}-{digest(what)}.jsonl"
        journal = QuestionJournal(self._workspace.state_dir / "journals" / name)
        if journal.resumed:
            notice("Resuming the bisection that was interrupted")
        return journal

    def _answer(
        self, journal: QuestionJournal, question: Question, workloads: Sequence[Workload]
    ) -> list[Reading]:
        known = {case: reading for case in workloads if (reading := journal.take(case, question))}
        if wanted := [workload for workload in workloads if workload not in known]:
            self._announce(question, len(wanted))
            obstacles: dict[int, tuple[Obstacle, str]] = {
                place: ("unbuildable", f"{self._name(place)} could not be had")
                for place in (question.low, question.high)
                if not self._have(place)
            }
            # A lost build is not journalled: by the time of a resumption, it may be there.
            new = [Reading(obstacles=obstacles)] * len(wanted)
            if not obstacles:
                journal.write(wanted, question, new := self._measure(question, wanted))
            known.update(zip(wanted, new, strict=True))
        for workload, reading in known.items():
            if self._guide and question.exact and reading.verdict == "changed":
                self._guide.consider(workload, math.exp(reading.change))
        return [known[workload] for workload in workloads]

    def _announce(self, question: Question, count: int) -> None:
        low, high = (_short(self._name(place)) for place in (question.low, question.high))
        to_go = builds_to_go(self._searches.values())
        guess = "about" if not (self._guide and self._guide.has_suspects) else "up to about"
        notice(
            f"{'Judging' if question.exact else 'Trying'} {high} against {low}: "
            + counted(count, "case")
            + (f", {guess} {counted(to_go, 'build')} to go" if to_go else "")
        )

    def _have(self, place: int) -> bool:
        if place not in self._targets and place not in self._lost:
            try:
                self._targets[place] = self._target(place)
            except BuildError as error:
                notice(f"{error}\nStepping around {self._name(place)}.")
                self._lost.add(place)
        return place in self._targets

    def _target(self, place: int) -> Target:
        factory = TargetFactory(self._workspace, self._series.settings, self._timeout)
        return factory.for_commit(self._route.commits[place])

    def _measure(self, question: Question, workloads: Sequence[Workload]) -> list[Reading]:
        low, high = self._targets[question.low], self._targets[question.high]
        of_memory = self._sought == "memory"
        with Progress() as progress:
            results = compare(low, high, workloads, progress, self._threshold, of_memory)
        self.used_cpu_clock |= any(result.clock == "cpu" for result in results)
        return [self._read(result, question) for result in results]

    def _read(self, result: Comparison, question: Question) -> Reading:
        return _reading(result, question)

    def _name(self, place: int) -> str:
        return self._source.name(self._route.commits[place])


class CreepCheck(Bisection):
    """For a change that stored builds show to be gradual. It needs no build between its ends."""

    _sought = "creep"


class MemoryBisection(Bisection):
    """For a step in the peak memory of one call. Do not save: stored findings are of time."""

    _sought = "memory"


def _reading(result: Comparison, question: Question) -> Reading:
    if result.base_bytes is not None and result.new_bytes is not None:
        if result.memory_verdict in ("same", None):
            return Reading(verdict=result.memory_verdict or "inconclusive")
        change = math.log(max(result.new_bytes, 1) / max(result.base_bytes, 1))
        return Reading(change, verdict="changed")
    if result.ratio is None or result.interval is None:
        kind: Obstacle = "failed" if result.verdict == "failed" else "unsupported"
        seconds = {question.low: result.base_seconds, question.high: result.new_seconds}
        why = kind, result.detail or kind
        return Reading(obstacles={place: why for place in seconds if seconds[place] is None})
    change, error = math.log(result.ratio), math.log(result.interval[1] / result.interval[0]) / 2
    reading = Reading(change, error, seconds=result.base_seconds)
    if result.verdict in ("slower", "faster"):
        return replace(reading, verdict="changed")
    return replace(reading, verdict="same") if result.verdict == "same" else reading


def _short(name: str) -> str:
    return name[:12] if len(name) == 40 and name.isalnum() else name
