"""`mxbench bisect`: one search between two builds, or one for each step of the stored history."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..builds.commits import RETRY_VARIABLE
from ..defaults import DEFAULT_THRESHOLD
from ..errors import UsageError
from ..history.machine import current_machine
from ..history.results import Series
from ..options import Selection, Setup
from ..suite.core.declare.workload import Workload
from ..suspects.git_history import GitHistory
from ..suspects.real_commits import build_commit
from ..util.console import notice
from ..util.formats import Format
from ..workspace import Workspace
from . import report
from .findings import Finding
from .on_commits import on_commits
from .route import Route
from .session import Bisection
from .stored import stored_bisections


@dataclass(frozen=True)
class Building:
    """With a `command`, the search is among the commits behind two wheels."""

    command: str | None = None
    repo: str | None = None
    submodules: Sequence[str] | None = None
    sparse: Sequence[str] | None = None
    retry: bool = False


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
        if building.retry:
            os.environ[RETRY_VARIABLE] = "1"
        workloads = self.selection.workloads(workspace)
        if refs and building.command is not None:
            parts = building.submodules, building.sparse
            workspace, refs = on_commits(workspace, refs, building.command, building.repo, *parts)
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
                # The history of a workspace on wheels has no place for findings among commits.
                findings += bisection.run(its_workloads, save=building.command is None)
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

    def _flags(self) -> list[str]:
        """Those that repeat this search, but for -b."""
        settings, usual, cases = self.setup.settings(), Setup(), self.selection.cases
        words = ["--cases", str(cases.resolve())] if isinstance(cases, Path) else []
        words += ["--tier", "large"] * (self.selection.tier == "large")
        if self.threshold != DEFAULT_THRESHOLD:
            words += ["--threshold", f"{100 * self.threshold:g}"]
        for name in ("threads", "dtype", "ctx"):
            if getattr(settings, name) != getattr(usual, name):
                words += [f"--{name}", str(getattr(settings, name))]
        for name, value in settings.variables:
            words += ["--env", f"{name}={value}"]
        return words
