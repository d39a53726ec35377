"""A result file and its notes as plain data, so that a case moves between files unchanged."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ..history import asv_format, damage
from ..history.reader import NOTES_SUFFIX, load_notes, note_on, read_notes, write_notes
from ..suite.core.asv.names import case_label
from ..suite.core.declare.workload import memory_name
from ..util.files import write_text

# A benchmark, named as its memory series so that both go together, and a case as asv quotes it.
# A benchmark with no parameter, or with several, is one case: None.
CellKey = tuple[str, str | None]


@dataclass(frozen=True)
class Cell:
    """All that a file holds of one case of one benchmark."""

    benchmark: str
    case: str | None
    # asv's columns: those of the whole benchmark, and the case's own.
    shared: dict[str, Any]
    own: dict[str, Any]
    # By the name of each case that `mxbench run` took: its note, and the run that this refers to.
    noted: dict[str, tuple[dict[str, Any], dict[str, Any]]]

    @property
    def version(self) -> str | None:
        return self.shared.get("version")

    @property
    def value(self) -> str:
        """As text, in which NaN equals itself."""
        return json.dumps(self.own.get("result"))


def measured_at(cells: list[Cell]) -> float:
    """When a case was measured, in seconds. asv keeps only one date for a whole benchmark."""
    for cell in cells:
        if cell.noted:
            runs = (run for _, run in cell.noted.values())
            return max(datetime.fromisoformat(run["date"]).timestamp() for run in runs)
    return float(max(cell.shared.get("started_at") or 0 for cell in cells)) / 1000


class ResultFile:
    def __init__(self, path: Path, content: dict[str, Any], notes: dict[str, Any]) -> None:
        self.path = path
        self._content = content
        self._notes = notes
        self._columns: list[str] = content["result_columns"]
        self._rows = {
            name: dict(zip(self._columns, row, strict=False))
            for name, row in content["results"].items()
        }
        self.series: str = asv_format.bounded_name(content["env_name"])
        self.machine: dict[str, str] = dict(content["params"])
        self.build: str = notes["build"].get("name") or content["commit_hash"][:8]
        # As they were read.
        self.cases: dict[CellKey, list[Cell]] = {}
        for name in self._rows:
            series = memory_name(name)
            for cell in self._cells(name):
                self.cases.setdefault((series, cell.case), []).append(cell)

    @classmethod
    def read(cls, path: Path) -> ResultFile:
        """Changes nothing on disk, even if the file is damaged."""
        asv_format.load_results(path)
        notes_path = path.with_suffix(NOTES_SUFFIX)
        notes = load_notes(notes_path) if notes_path.exists() else read_notes(notes_path)
        with damage.checking(path):
            return cls(path, json.loads(path.read_bytes()), notes)

    def counterpart(self, path: Path) -> ResultFile:
        """The same build's file in a machine's folder. Call it under that workspace's lock."""
        notes = read_notes(path.with_suffix(NOTES_SUFFIX), set_aside=True)
        if damage.read_or_set_aside(path, asv_format.load_results):
            with damage.checking(path):
                return ResultFile(path, json.loads(path.read_bytes()), notes)
        params = self.machine | {"machine": path.parent.name}
        return ResultFile(path, self._content | {"params": params, "results": {}}, notes)

    def holds_other_version(self, cell: Cell) -> bool:
        return cell.benchmark in self._rows and self.version(cell.benchmark) != cell.version

    def version(self, benchmark: str) -> str | None:
        return self._rows[benchmark].get("version")

    def put(self, cell: Cell) -> None:
        """Add or replace a case. The cases of another version of its benchmark go."""
        name = cell.benchmark
        row = self._rows.get(name, {})
        if cell.case is None or not _has_one_axis(row) or self.holds_other_version(cell):
            self._notes["cases"].pop(name, None)
            own = cell.own if cell.case is None else {"params": [[]]}
            row = self._rows[name] = cell.shared | own
        if cell.case is not None:
            _put_figures(row, cell)
            self._notes["cases"].get(name, {}).pop(case_label([cell.case]), None)
        runs = self._notes["runs"]
        for label, (note, run) in cell.noted.items():
            if run not in runs:
                runs.append(run)
            self._notes["cases"].setdefault(name, {})[label] = note | {"run": runs.index(run)}

    def save(self, origin: ResultFile) -> None:
        """`origin` describes the build, if this file's notes don't."""
        results = {}
        for name, row in self._rows.items():
            results[name] = [row.get(column) for column in self._columns]
            while results[name] and results[name][-1] is None:
                results[name].pop()
        write_text(self.path, json.dumps(self._content | {"results": results}))
        if self._notes["runs"]:
            notes = self._notes | {"build": self._notes["build"] or origin._notes["build"]}
            write_notes(self.path.with_suffix(NOTES_SUFFIX), notes)

    def _cells(self, name: str) -> Iterator[Cell]:
        row = self._rows[name]
        shared = {column: value for column, value in row.items() if not _is_per_case(column)}
        lists = {column: value for column, value in row.items() if _is_per_case(column)}
        if not _has_one_axis(row):
            yield Cell(
                name,
                None,
                shared,
                lists,
                self._noted(name, row.get("params") or (), row.get("result")),
            )
            return
        for index, case in enumerate(row["params"][0]):
            own = {column: values[index] if values else None for column, values in lists.items()}
            yield Cell(name, case, shared, own, self._noted(name, [[case]], [own["result"]]))

    def _noted(
        self, name: str, axes: Sequence[Sequence[str]], values: Sequence[Any] | None
    ) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
        labels = map(case_label, itertools.product(*axes))
        pairs = zip(labels, values or itertools.repeat(None), strict=False)
        notes = {label: note_on(self._notes, name, label, value) for label, value in pairs}
        return {k: (dict(n), self._notes["runs"][n["run"]]) for k, n in notes.items() if n}


def _put_figures(row: dict[str, Any], cell: Cell) -> None:
    cases = list(dict.fromkeys([*row["params"][0], cell.case]))
    row["params"] = [cases]
    for column in filter(_is_per_case, row.keys() | cell.own.keys()):
        # asv writes a list that holds only nulls as one null.
        values = [*(row.get(column) or ()), *[None] * len(cases)][: len(cases)]
        values[cases.index(cell.case)] = cell.own.get(column)
        row[column] = values if any(value is not None for value in values) else None
    row["started_at"] = max(row.get("started_at") or 0, cell.shared.get("started_at") or 0) or None


def _is_per_case(column: str) -> bool:
    return column in ("result", "samples") or column.startswith("stats_")


def _has_one_axis(row: dict[str, Any]) -> bool:
    return len(row.get("params") or ()) == 1
