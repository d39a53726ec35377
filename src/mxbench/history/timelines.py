"""Reads the stored results case by case: for each, its value on every build."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..suite.core.worker.settings import Settings
from . import damage
from .asv_format import bounded_name
from .hardware import MACHINE_FILE, read_machine
from .reader import Point, points_of, read_builds

# A benchmark's name and a case's.
CaseKey = tuple[str, str]


@dataclass
class Timelines:
    """All that one machine has stored under one combination of settings."""

    machine: str
    series: str
    settings: Settings = field(default_factory=Settings)
    hardware: dict[str, str] = field(default_factory=dict)
    # By commit: the build's version, features and libraries, where `mxbench run` noted them.
    builds: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By commit: its date, in milliseconds.
    dates: dict[str, int] = field(default_factory=dict)
    # By case, and then by commit. The points of a case all have one benchmark version.
    cases: dict[CaseKey, dict[str, Point]] = field(default_factory=dict)
    # How many values were left out for being of another version.
    outdated: int = 0

    def keep_only(self, commits: Set[str]) -> None:
        for commit in self.builds.keys() - commits:
            del self.builds[commit]
            for points in self.cases.values():
                points.pop(commit, None)
        self.cases = {key: points for key, points in self.cases.items() if points}


def read_timelines(
    results_dir: Path, versions: Mapping[str, str], machine: str | None = None
) -> list[Timelines]:
    """Each machine's series, by name. `versions` holds the suite's version of each benchmark.

    A case that was never measured at that version keeps the values of its latest stored one.
    """
    found: dict[tuple[str, str], Timelines] = {}
    by_version: dict[tuple[str, str], dict[CaseKey, dict[str, dict[str, Point]]]] = {}
    for results, notes in read_builds(results_dir, machine):
        owner = results.params["machine"], bounded_name(results.env_name)
        if owner not in found:
            settings = Settings.from_environment(results.env_vars)
            found[owner], by_version[owner] = Timelines(*owner, settings, dict(results.params)), {}
        found[owner].builds[results.commit_hash] = notes["build"]
        found[owner].dates[results.commit_hash] = results.date
        for name in results.get_all_result_keys():
            version = str(results.benchmark_version[name])
            for case, point in points_of(results, notes, name):
                stored = by_version[owner].setdefault((name, case), {})
                stored.setdefault(version, {})[results.commit_hash] = point
    for owner, timelines in found.items():
        for key, stored in sorted(by_version[owner].items()):
            current = versions.get(key[0], "")
            latest = max(stored, key=lambda version: [(len(n), n) for n in version.split(".")])
            timelines.cases[key] = stored.pop(current if current in stored else latest)
            timelines.outdated += sum(map(len, stored.values()))
        valued = {commit for points in timelines.cases.values() for commit in points}
        timelines.builds = {c: build for c, build in timelines.builds.items() if c in valued}
    return [found[owner] for owner in sorted(found)]


def without_values(results_dir: Path, machine: str, series: str) -> Timelines:
    """A series that has only findings. Its name tells its settings."""
    variables = dict(re.findall(r"(MXBENCH_(?:THREADS|DTYPE|CTX|CUDA))([^-]+)", series))
    described = results_dir / machine / MACHINE_FILE
    hardware = damage.read_or_leave_out(described, lambda path: read_machine(path.parent)) or {}
    return Timelines(machine, series, Settings.from_environment(variables), hardware)
