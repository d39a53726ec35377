"""`mxbench bisect`: one search between two builds, or one for each step of the stored history."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..defaults import DEFAULT_THRESHOLD
from ..errors import MxbenchError, UsageError
from ..history.machine import current_machine
from ..history.results import Series
from ..history.scope import settings_options
from ..options import Building, Selection, Setup
from ..suite.core.declare.workload import Workload
from ..suspects.git_history import GitHistory
from ..suspects.real_commits import build_commit
from ..util.console import notice
from ..util.formats import Format
from ..workspace import Workspace
from . import report
from .findings import Finding
from .on_commits import on_commits, real_commit
from .proving import Ends, Prover
from .route import Route
from .session import Bisection
from .stored import stored_bisections


@dataclass(frozen=True)
class Bisected:
    findings: list[Finding]
    # What the JSON has beside the results.
    about: dict[str, Any]
    regressed: bool
    # A case that runs on neither end, if it is the user's own or no case runs there.
    blind_to: Workload | None


@dataclass(frozen=True)
class BisectJob:
    selection: Selection
    setup: Setup
    threshold: float
    machine: str | None
    guided: bool
    building: Building

    def run(self, workspace: Workspace, refs: Sequence[str] | None, at_least: float) -> Bisected:
        """Without `refs`, it searches the stored steps of `at_least` or more."""
        building, settings, clone = self.building, self.setup.settings(), None
        building.allow_retries()
        workloads, wheels, named = self.selection.workloads(workspace), workspace, refs or ()
        if refs and building.build_command is not None:
            workspace = on_commits(wheels, building)
            refs = [real_commit(ref, wheels, workspace) for ref in refs]
        elif building.repo is not None:
            clone = GitHistory(Path(building.repo).expanduser()).path
        series = Series(workspace, current_machine(self.machine), settings)
        about: dict[str, Any] = {"base": None, "new": None, "settings": settings.describe()}
        limits, guide = (self.threshold, self.setup.timeout), (clone, self.guided)
        if not refs:
            searches = stored_bisections(series, workloads, at_least, *limits, *guide)
        else:
            base, new = (build_commit(workspace, ref) for ref in refs)
            if base == new:
                same = " and ".join(refs)
                raise UsageError(f"{same} are the same build, so there is nothing to search")
            about |= {"base": workspace.source.name(base), "new": workspace.source.name(new)}
            route = Route.between(workspace.source, base, new)
            searches = iter([(Bisection(series, route, *limits, (), *guide), workloads)])
        findings, builds, unbuildable, unmeasured = [], [], [], []
        regressed = used_cpu_clock = False
        try:
            for bisection, its_workloads in searches:
                findings += bisection.run(its_workloads, save=workspace is wheels)
                if workspace is not wheels and (ends := _as_a_step(wheels, named)):
                    self._keep(wheels, workspace, ends, bisection)
                builds += bisection.builds
                unbuildable += bisection.unbuildable
                unmeasured += bisection.unmeasured
                used_cpu_clock |= bisection.used_cpu_clock
                regressed |= bisection.regressed
        except KeyboardInterrupt:
            notice("Interrupted. The same command resumes the search.")
            raise
        about["clock"] = "cpu" if used_cpu_clock else "wall"
        about["builds"] = list(dict.fromkeys(builds))
        about["unbuildable"] = list(dict.fromkeys(unbuildable))
        blind = (w for w in unmeasured if not w.in_suite or len(unmeasured) == len(workloads))
        return Bisected(findings, about, regressed, next(blind, None))

    def render(self, found: Bisected, format: Format) -> str:
        return report.render(found.findings, format, self._flags(), found.about)

    def _keep(self, wheels: Workspace, compiling: Workspace, ends: Ends, done: Bisection) -> None:
        """The findings may have taken hours, so no trouble with the wheels keeps them back."""
        try:
            Prover(self.setup.factory(wheels), compiling, self.threshold).keep(ends, done)
        except MxbenchError as error:
            notice(f"{error}\nThe findings are not stored.")

    def _flags(self) -> list[str]:
        """Those that repeat this search, but for -b."""
        cases = self.selection.cases
        words = ["--cases", str(cases.resolve())] if isinstance(cases, Path) else []
        words += ["--tier", "large"] * (self.selection.tier == "large")
        if self.threshold != DEFAULT_THRESHOLD:
            words += ["--threshold", f"{100 * self.threshold:g}"]
        return words + shlex.split(settings_options(self.setup.settings()))


def _as_a_step(wheels: Workspace, refs: Sequence[str]) -> Ends | None:
    """The two wheels, if the second descends from the first: only those can hold an incident."""
    with contextlib.suppress(UsageError):
        base, new = map(wheels.commit, refs)
        return (base, new) if wheels.source.is_ancestor(base, of=new) else None
    return None
