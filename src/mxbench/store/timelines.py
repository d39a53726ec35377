"""Reads the stored results case by case: for each, its value on every build."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from asv.results import Results

from ..suite.core.settings import Settings
from ..suite.core.workload import memory_name
from .history import result_files, unquoted
from .results import NOTES_SUFFIX, read_notes, stored_form

# A benchmark's name and a case's.
CaseKey = tuple[str, str]


class Point(NamedTuple):
    """One case on one build. asv keeps the median and the quartiles of the samples, not them."""

    status: Literal["ok", "skipped", "failed"]
    # Zero unless the status is "ok".
    seconds: float = 0.0
    q25: float = 0.0
    q75: float = 0.0
    samples: int = 0
    peak_bytes: int | None = None
    # Names the `mxbench run` that took it. None for a value from `asv run`.
    run: str | None = None
    # The build whose stored value set that run's scale.
    anchor: str | None = None
    # Why it was skipped or failed, or how its output differs from its predecessor's.
    detail: str | None = None


@dataclass
class Timelines:
    """All that one machine has stored under one combination of settings."""

    machine: str
    series: str
    settings: Settings = field(default_factory=Settings)
    hardware: dict[str, str] = field(default_factory=dict)
    # By commit: the build's version, features and libraries, where `mxbench run` noted them.
    builds: dict[str, dict[str, Any]] = field(default_factory=dict)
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


def read_timelines(results_dir: Path, versions: Mapping[str, str]) -> list[Timelines]:
    """Each machine's series, by name. `versions` holds the suite's version of each benchmark.

    A case that was never measured at that version keeps the values of its latest stored one.
    """
    found: dict[tuple[str, str], Timelines] = {}
    by_version: dict[tuple[str, str], dict[CaseKey, dict[str, dict[str, Point]]]] = {}
    for path, results in result_files(results_dir, None, None) if results_dir.is_dir() else ():
        owner = results.params["machine"], results.env_name
        if owner not in found:
            settings = Settings.from_environment(results.env_vars)
            found[owner], by_version[owner] = Timelines(*owner, settings, dict(results.params)), {}
        notes = read_notes(path.with_suffix(NOTES_SUFFIX))
        found[owner].builds[results.commit_hash] = notes["build"]
        for name in results.get_all_result_keys():
            version = str(results.benchmark_version[name])
            for case, point in _points(results, name, notes):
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
    described = results_dir / machine / "machine.json"
    hardware = json.loads(described.read_text(encoding="utf-8")) if described.exists() else {}
    return Timelines(machine, series, Settings.from_environment(variables), hardware)


def _points(results: Results, name: str, notes: Mapping[str, Any]) -> Iterator[tuple[str, Point]]:
    params = results.get_result_params(name)
    if not name.rpartition(".")[2].startswith("time_") or len(params) != 1:
        return
    memory = memory_name(name)
    has_memory = results.benchmark_version.get(memory, False) == results.benchmark_version[name]
    peaks = results.get_result_value(memory, params) if has_memory else [None] * len(params[0])
    values, stats = results.get_result_value(name, params), results.get_result_stats(name, params)
    own_notes = notes["cases"].get(name, {})
    for quoted, value, spread, peak in zip(params[0], values, stats, peaks, strict=True):
        case, stored = unquoted(quoted), stored_form(value)
        note = own_notes.get(case, {})
        # `asv run` may have replaced the value since.
        note = note if note.get("value") == stored else {}
        run = notes["runs"][note["run"]]["date"] if note else None
        if isinstance(stored, str):
            status: Any = stored
            yield case, Point(status, run=run, detail=note.get("why"))
        elif 0 < stored < math.inf:
            spread = spread or {}
            point = Point(
                "ok",
                stored,
                spread.get("q_25") or stored,
                spread.get("q_75") or stored,
                spread.get("repeat") or 1,
                None if peak is None or math.isnan(peak) else int(peak),
                run,
                note.get("anchor"),
                note.get("output_change"),
            )
            yield case, point
