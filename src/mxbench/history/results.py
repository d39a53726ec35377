"""One build's stored results: asv's file, and beside it our notes on how each value was taken."""

from __future__ import annotations

import functools
import itertools
import math
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asv.results import Results, get_filename
from asv.runner import BenchmarkResult

from ..builds.interpreter import PYTHON_VERSION
from ..suite.core.declare.workload import Workload, memory_name
from ..suite.core.worker.settings import Settings
from ..util.files import replacing
from ..workspace import Workspace
from . import asv_format, damage
from .machine import claim_machine, require_same_hardware
from .reader import NOTES_SUFFIX, Point, points_of, read_notes, write_notes

# To asv, True stands for "compute it from the samples".
_RESULTS = {"ok": True, "skipped": math.nan, "failed": None}


class Series:
    """The results of one machine under one combination of settings."""

    def __init__(
        self,
        workspace: Workspace,
        machine: dict[str, str],
        settings: Settings,
        processor: str | None = None,
    ) -> None:
        """`processor` is that of the host that measures, if it is not this one."""
        self._processor = processor
        self.workspace = workspace
        self.machine = machine
        self.settings = settings
        self.environment = asv_format.environment_name(workspace.source.series, settings)
        self.name = asv_format.bounded_name(self.environment)

    def check_hardware(self) -> None:
        """Call it before measuring, so that no measurement is made only to be refused."""
        require_same_hardware(self.workspace.results_dir, self.machine, self._processor)

    def claim(self) -> None:
        """Call it before writing any of the series' files."""
        claim_machine(self.workspace.results_dir, self.machine, self._processor)

    def path(self, commit: str) -> Path:
        filename: str = get_filename(self.machine["machine"], commit, self.name)
        return self.workspace.results_dir / filename

    def file(self, suffix: str) -> Path:
        """A file of the whole series, beside those of its builds."""
        return self.workspace.results_dir / self.machine["machine"] / f"{self.name}{suffix}"

    def asv_results(self, commit: str) -> Results:
        """The build's results to add to. A damaged file is set aside, where asv would abort."""
        return damage.read_or_set_aside(self.path(commit), asv_format.load_results) or Results(
            self.machine | {"python": PYTHON_VERSION},
            {},
            commit,
            self.workspace.source.timestamp(commit) * 1000,
            PYTHON_VERSION,
            self.environment,
            self.settings.to_environment(),
        )

    def open(self, commit: str) -> BuildResults:
        return BuildResults(self, commit)


class BuildResults:
    """For the holder of the workspace's lock: it sets a damaged file aside."""

    def __init__(self, series: Series, commit: str) -> None:
        self._series = series
        self._commit = commit
        self._path = series.path(commit)
        self._points: dict[str, dict[str, Point]] = {}

    def value(self, workload: Workload) -> float | None:
        """The stored seconds, or None if the case was skipped, failed or never ran."""
        point = self._point(workload)
        return (point and point.seconds) or None

    def note(self, workload: Workload) -> dict[str, Any] | None:
        """How the stored value was taken. None if there is none, or asv's own runner took it."""
        point = self._point(workload)
        cases = self._notes["cases"]
        return cases[workload.benchmark][workload.label] if point and point.run else None

    def save(
        self,
        entries: Mapping[Workload, Point],
        build: Mapping[str, Any],
        run: Mapping[str, Any],
    ) -> None:
        """Add the entries. `build` and `run` describe what was measured, and how."""
        self._series.claim()
        by_benchmark: dict[str, list[Workload]] = defaultdict(list)
        for workload in entries:
            by_benchmark[workload.benchmark].append(workload)
        self._notes["build"] = build
        self._notes["runs"].append(run)
        for name, workloads in by_benchmark.items():
            self._add(workloads, [entries[workload] for workload in workloads])
            points = dict(points_of(self._results, self._notes, name))
            for workload in workloads:
                point = points.get(workload.label, Point("skipped"))
                self._notes["cases"].setdefault(name, {})[workload.label] = {
                    "value": point.seconds or point.status,
                    "run": len(self._notes["runs"]) - 1,
                    **entries[workload].as_note(),
                }
        self._points.clear()
        with tempfile.TemporaryDirectory() as folder, replacing(self._path) as scratch:
            self._results.save(folder)
            scratch.write_bytes(next(Path(folder).glob("*/*.json")).read_bytes())
        write_notes(self._path.with_suffix(NOTES_SUFFIX), self._notes)

    def _add(self, workloads: list[Workload], entries: list[Point]) -> None:
        axes, chosen = workloads[0].axes, None
        if axes is None or len(axes) == 1:
            axes = [[workload.params[0] for workload in workloads]]
        elif axes:
            # A grid of several axes is stored whole. Its other places keep their values.
            own = {w.params: entry for w, entry in zip(workloads, entries, strict=True)}
            grid = list(itertools.product(*axes))
            entries = [own.get(params, Point("skipped")) for params in grid]
            chosen = [index for index, params in enumerate(grid) if params in own]
        benchmark = {
            "name": workloads[0].benchmark,
            "version": workloads[0].version,
            "params": [list(axis) for axis in axes],
        }
        result = BenchmarkResult(
            result=[_RESULTS[entry.status] for entry in entries],
            samples=[list(entry.samples) or None for entry in entries],
            number=[
                max(1, (e.calls or 0) // len(e.samples)) if e.samples else None for e in entries
            ],
            errcode=0,
            stderr="",
            profile=None,
        )
        asv_format.add_result(self._results, benchmark, result, chosen)
        if workloads[0].has_memory_series:
            peaks = [math.nan if e.status == "skipped" else e.peak_bytes for e in entries]
            nothing = [None] * len(peaks)
            asv_format.add_result(
                self._results,
                benchmark | {"name": memory_name(workloads[0].benchmark)},
                result._replace(result=peaks, samples=nothing, number=nothing),
            )

    def _point(self, workload: Workload) -> Point | None:
        name = workload.benchmark
        if self._results.benchmark_version.get(name) != workload.version:
            return None
        if name not in self._points:
            self._points[name] = dict(points_of(self._results, self._notes, name))
        return self._points[name].get(workload.label)

    @functools.cached_property
    def _results(self) -> Results:
        return self._series.asv_results(self._commit)

    @functools.cached_property
    def _notes(self) -> dict[str, Any]:
        return read_notes(self._path.with_suffix(NOTES_SUFFIX), set_aside=True)
