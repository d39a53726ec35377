"""A result file and its notes as plain data, so that a case moves between files unchanged."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ..suite.core.workload import memory_name
from ..util.files import write_text
from . import asv_format, damage
from .reader import NOTES_SUFFIX, load_notes, note_on, read_notes, unquoted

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
    # If `mxbench run` took the value: the case's name, its note, and the run that this refers to.
    noted: tuple[str, dict[str, Any], dict[str, Any]] | None = None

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
            return datetime.fromisoformat(cell.noted[2]["date"]).timestamp()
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
        self.series: str = content["env_name"]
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
            self._put_note(cell)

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
            text = json.dumps(notes, separators=(",", ":"))
            write_text(self.path.with_suffix(NOTES_SUFFIX), text)

    def _cells(self, name: str) -> Iterator[Cell]:
        row = self._rows[name]
        shared = {column: value for column, value in row.items() if not _is_per_case(column)}
        lists = {column: value for column, value in row.items() if _is_per_case(column)}
        if not _has_one_axis(row):
            yield Cell(name, None, shared, lists)
            return
        for index, case in enumerate(row["params"][0]):
            own = {column: values[index] if values else None for column, values in lists.items()}
            note = dict(note_on(self._notes, name, unquoted(case), own["result"]))
            noted = (unquoted(case), note, self._notes["runs"][note["run"]]) if note else None
            yield Cell(name, case, shared, own, noted)

    def _put_note(self, cell: Cell) -> None:
        cases, runs = self._notes["cases"], self._notes["runs"]
        if not cell.noted:
            cases.get(cell.benchmark, {}).pop(unquoted(cell.case or "''"), None)
            return
        label, note, run = cell.noted
        if run not in runs:
            runs.append(run)
        cases.setdefault(cell.benchmark, {})[label] = note | {"run": runs.index(run)}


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
