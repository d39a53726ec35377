"""All that one machine's series says: its steps, what is left of them, and any pair's verdicts.

The terminal, the API and the site read their figures here, so they agree.
"""

from __future__ import annotations

import functools
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ..bisect.confirmation import with_one_figure
from ..bisect.faults import FAULTS, StoredFault
from ..bisect.findings import StoredFinding, findings_by_series
from ..builds import differences
from ..builds.git import git
from ..builds.source import Source
from ..engine.environment import CPU_VARIABLE
from ..history.leading import machines_in_order
from ..history.reader import Point
from ..history.rule import Step, TimeRule
from ..history.steps import find_steps
from ..history.timelines import CaseKey, Timelines, read_timelines, without_values
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..workspace import Workspace
from .creeps import with_whole_creeps
from .lineage import Lineage
from .persistence import Persistence, persistence_of, what_is_left


class StoredSeries:
    def __init__(
        self,
        timelines: Timelines,
        findings: Sequence[StoredFinding],
        faults: Sequence[StoredFault],
        source: Source,
    ) -> None:
        self.timelines, self.findings, self.faults = timelines, findings, faults
        self.owner = timelines.machine, timelines.series
        self.name = "/".join(self.owner)
        searched = [row.commits for row in findings] + [list(row.commits) for row in faults]
        commits = set(timelines.builds).union(*searched)
        self.lineage = Lineage(source, commits)
        self.values = sum(map(len, timelines.cases.values()))
        runs = {point.run for points in timelines.cases.values() for point in points.values()}
        self.runs = sorted(filter(None, runs))
        self._codes: dict[tuple[str, str], dict[CaseKey, str]] = {}

    @functools.cached_property
    def rule(self) -> TimeRule:
        return TimeRule(self.timelines.cases)

    @functools.cached_property
    def steps(self) -> dict[CaseKey, list[Step]]:
        cases, parents = self.timelines.cases, self.lineage.parents
        stored = find_steps(cases, parents, self.rule)
        by_case = defaultdict(list)
        for step in with_one_figure(stored, self.findings, cases, parents, self.rule):
            by_case[step.key].append(step)
        return {key: with_whole_creeps(own, parents) for key, own in by_case.items()}

    def is_like(self, other: StoredSeries) -> bool:
        """The same builds and settings, apart from the variable that only some CPUs need."""
        names = {re.sub(rf"-{CPU_VARIABLE}[^-]*", "", one.owner[1]) for one in (self, other)}
        return self is other or (len(names) == 1 and self.owner[0] != other.owner[0])

    def points(self, key: CaseKey) -> Mapping[str, Point]:
        return self.timelines.cases.get(key, {})

    def persistence(self, step: Step) -> list[Persistence]:
        own, lineage = self.steps[step.key], self.lineage
        return persistence_of(step, own, self.points(step.key), lineage.lines, lineage.are_commits)

    def culprit(self, step: Step) -> str | None:
        """The name of the one build that made a step. It may lie in a branch that was merged."""
        if self.lineage.parents[step.after] != step.before:
            return None
        return self._culprits.get((step.key, step.after)) or self.lineage.names[step.after]

    def left(self, step: Step) -> dict[str, float]:
        """The ratio that is left of a step in time, on each branch that still has some of it."""
        ratios = {kept.branch: what_is_left(step, kept) for kept in self.persistence(step)}
        return {branch: ratio for branch, ratio in ratios.items() if ratio}

    def undoings(self, key: CaseKey, after: str) -> dict[str, Step]:
        """By branch, the later step that took back most of the case's step at this build."""
        timed = [step for step in self.steps.get(key, ()) if step.kind == "time"]
        found = {}
        for step in (step for step in timed if step.after == after):
            for kept in self.persistence(step):
                line = self.lineage.lines[kept.branch]
                later = (s for s in timed if line.get(s.after, -1) > line[after])
                back = [s for s in later if s.is_regression != step.is_regression]
                if back and kept.state not in ("present", "gone"):
                    found[kept.branch] = max(back, key=lambda s: abs(math.log(s.ratio or 1)))
        return found

    def latest(self, branch: str) -> str | None:
        """The branch's newest build with values, which need not be its tip."""
        line = self.lineage.lines[branch]
        return max(line.keys() & self.timelines.builds, key=line.__getitem__, default=None)

    def verdicts(self, base: str, new: str, keys: Iterable[CaseKey]) -> str:
        """A letter for each case: s slower, f faster, = no clear change, c measurements conflict,
        x fails, r repaired, b fails on both, l leaks, p leak repaired, o only on one build, and
        a space if on neither."""
        if (base, new) not in self._codes:
            changed = {key: self.points(key) for key in self.rule.changed(base, new)}
            stored = {
                key: "s" if points[new].seconds > points[base].seconds else "f"
                for key, points in changed.items()
            }
            self._codes[base, new] = stored | self._settled.get((base, new), {})
        codes = self._codes[base, new]
        return "".join(
            _without_times(self.points(key).get(base), self.points(key).get(new))
            or codes.get(key, "=")
            for key in keys
        )

    def differences(self, before: str, after: str) -> list[str]:
        """How the two builds were made differently, in phrases."""
        return differences.between(self._description(before), self._description(after)).phrases

    def _description(self, commit: str) -> Mapping[str, Any]:
        return self.timelines.builds.get(commit) or self.lineage.source.description(commit)

    @functools.cached_property
    def _culprits(self) -> dict[tuple[CaseKey, str], str | None]:
        return {((f.benchmark, f.case), f.commits[1]): f.first_changed for f in self.findings}

    @functools.cached_property
    def _settled(self) -> dict[tuple[str, str], dict[CaseKey, str]]:
        """By pair of builds, the verdicts in which a bisection or other builds may have a say."""
        found: dict[tuple[str, str], dict[CaseKey, str]] = defaultdict(dict)
        for step in (step for own in self.steps.values() for step in own):
            if step.kind in ("conflict", "time"):
                codes = "cc" if step.kind == "conflict" else "sf" if step.is_regression else "fs"
                found[step.before, step.after][step.key] = codes[0]
                found[step.after, step.before][step.key] = codes[1]
        return found


def _without_times(base: Point | None, new: Point | None) -> str:
    """The verdict of a case whose two times can't be held against each other, or else nothing."""
    statuses = tuple(point.status if point else "skipped" for point in (base, new))
    if statuses[1] == "failed":
        return "b" if statuses[0] == "failed" else "x"
    if statuses == ("failed", "ok"):
        return "r"
    if not (base and new) or statuses != ("ok", "ok"):
        return " " if statuses == ("skipped", "skipped") else "o"
    if bool(base.leaked_bytes) == bool(new.leaked_bytes):
        return ""
    return "l" if new.leaked_bytes else "p"


def read_series(
    workspace: Workspace,
    suite: Sequence[Workload],
    only: Collection[str] | None = None,
    machine: str | None = None,
) -> list[StoredSeries]:
    """Every series, the leading machine's first. `only` narrows them to these commits."""
    known = set(git(workspace.source.repository, "rev-list", "--all").split())
    shown = known if only is None else known.intersection(only)
    findings = defaultdict(list)
    for owner, rows in findings_by_series(workspace.results_dir).items():
        findings[owner] = [row for row in rows if shown.issuperset(row.commits)]
    versions = {workload.benchmark: workload.version for workload in suite}
    every = read_timelines(workspace.results_dir, versions, machine)
    stored = {(own.machine, own.series): own for own in every}
    found = []
    for owner in sorted({*stored, *(own for own in findings if machine in (None, own[0]))}):
        timelines = stored.get(owner) or without_values(workspace.results_dir, *owner)
        if strangers := timelines.builds.keys() - known:
            notice(f"Leaving out {len(strangers)} builds of {owner[0]} that the history lacks.")
        timelines.keep_only(shown)
        if timelines.cases or findings[owner]:
            located = FAULTS.read(workspace.results_dir, owner).values()
            faults = [row for row in located if shown.issuperset(row.commits)]
            found.append(StoredSeries(timelines, findings[owner], faults, workspace.source))
    in_order = [machine] if machine else machines_in_order(workspace.results_dir)
    ranks = {name: place for place, name in enumerate(in_order)}
    return sorted(found, key=lambda one: (ranks.get(one.owner[0], len(ranks)), -one.values))
