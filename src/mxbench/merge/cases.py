"""Adds the result files of one machine's folder to those of another, case by case.

A case's values on all builds come from one run, and only together are their ratios right. So a
case is taken on all builds of a series, or on none.
"""

from __future__ import annotations

import filecmp
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UsageError
from ..history import hardware
from ..history.reader import NOTES_SUFFIX
from .result_file import Cell, CellKey, ResultFile, measured_at


@dataclass
class MergeOutcome:
    """What came of one folder."""

    folder: Path
    machine: str
    # Of findings, and of values (a case on a build): "added", "replaced", "outdated", "conflict".
    counts: Counter[str] = field(default_factory=Counter)
    conflicts: list[str] = field(default_factory=list)
    # Why files were left out.
    problems: list[str] = field(default_factory=list)


class CaseMerger:
    def __init__(
        self,
        outcome: MergeOutcome,
        target: Path,
        machine: Mapping[str, str],
        versions: Mapping[str, str],
        newer: bool,
    ) -> None:
        """`versions` are those of the suite's benchmarks. `newer` settles conflicts by date."""
        self._outcome = outcome
        self._target = target
        self._machine = machine
        self._versions = versions
        self._newer = newer
        # By series and case, what becomes of one whose values differ, on each such build.
        self._results: dict[tuple[str, CellKey], set[str]] = defaultdict(set)

    def merge(self) -> None:
        """Reads each file twice, so as to hold only one build at a time."""
        sound = []
        for path in self._changed_files():
            try:
                self._find_conflicts(*self._read(path))
                sound.append(path)
            except UsageError as error:
                self._outcome.problems.append(f"Left out {path}: {error}")
        for path in sound:
            self._take(*self._read(path))

    def _changed_files(self) -> Iterator[Path]:
        for path in sorted(self._outcome.folder.glob("[!.]*.json")):
            both = (path, path.with_suffix(NOTES_SUFFIX))
            if path.name != hardware.MACHINE_FILE and not all(map(self._is_stored, both)):
                yield path

    def _is_stored(self, path: Path) -> bool:
        ours = self._target / path.name
        return not path.exists() or (ours.exists() and filecmp.cmp(path, ours, shallow=False))

    def _read(self, path: Path) -> tuple[ResultFile, ResultFile]:
        theirs = ResultFile.read(path)
        ours = theirs.counterpart(self._target / path.name)
        for machine in (self._machine, ours.machine):
            if unlike := hardware.differences(theirs.machine, machine):
                raise UsageError(f"its hardware is unlike {self._target.name}'s: {unlike}")
        return theirs, ours

    def _find_conflicts(self, theirs: ResultFile, ours: ResultFile) -> None:
        for key, cells in theirs.cases.items():
            if clash := self._clash(cells, ours.cases.get(key, []), ours):
                result, how = clash
                self._results[theirs.series, key].add(result)
                if result == "conflict":
                    name = f"{cells[0].benchmark}({cells[0].case or ''})"
                    self._outcome.conflicts.append(f"{name} on {theirs.build}: {how}")

    def _clash(
        self, cells: list[Cell], stored: list[Cell], ours: ResultFile
    ) -> tuple[str, str] | None:
        for cell in cells:
            if ours.holds_other_version(cell):
                version, current = ours.version(cell.benchmark), self._versions.get(cell.benchmark)
                if cell.version == current:
                    continue
                result = "outdated" if version == current else "conflict"
                return result, f"version {cell.version}, and {version} is stored"
            twin = _twin(cell, stored)
            if twin and twin.value != cell.value:
                lead = measured_at(cells) - measured_at(stored) if self._newer else 0
                result = "replaced" if lead > 0 else "outdated" if lead < 0 else "conflict"
                return result, f"{cell.value}, and {twin.value} is stored"
        return None

    def _take(self, theirs: ResultFile, ours: ResultFile) -> None:
        changed = False
        for key, cells in theirs.cases.items():
            results = self._results.get((theirs.series, key), set())
            stored = ours.cases.get(key, [])
            if results - {"replaced"}:
                self._outcome.counts["conflict" if "conflict" in results else "outdated"] += 1
                continue
            new = [cell for cell in cells if results or _adds_to(cell, _twin(cell, stored))]
            for cell in new:
                ours.put(cell)
            if new:
                self._outcome.counts["replaced" if results and stored else "added"] += 1
                changed = True
        if changed:
            ours.save(theirs)


def _twin(cell: Cell, stored: list[Cell]) -> Cell | None:
    same = (c for c in stored if (c.benchmark, c.version) == (cell.benchmark, cell.version))
    return next(same, None)


def _adds_to(cell: Cell, twin: Cell | None) -> bool:
    """A merge that was cut short may have left a value without its note."""
    return twin is None or bool(cell.noted and not twin.noted)
