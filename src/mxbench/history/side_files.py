"""The files beside the results: findings, explanations, self-tests and the like.

Each holds rows of one type, which its feature declares. `merge.side_files.KINDS` lists them all.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import pydantic

from ..util.files import write_text
from ..workspace import Workspace
from . import damage, migrations
from .lock import taking_turns
from .results import Series

Key = tuple[str, ...]


class KeyedRow(Protocol):
    @property
    def key(self) -> Key:
        """What the row is about. A later row with the same key replaces it."""

    @property
    def date(self) -> str: ...


class StepRow(pydantic.BaseModel):
    """A row about one case, between two builds."""

    benchmark: str
    case: str
    # The workspace's hashes of the builds before and after the step.
    commits: tuple[str, ...]
    date: str

    @property
    def key(self) -> Key:
        return self.benchmark, self.case, *self.commits


class BuildRow(pydantic.BaseModel):
    """A row about the build of this name."""

    build: str
    date: str = ""

    @property
    def key(self) -> Key:
        return (self.build,)

    def content(self) -> dict[str, Any]:
        return self.model_dump(exclude={"build"})


Row = TypeVar("Row", bound=KeyedRow)


@dataclass(frozen=True)
class SideFile(Generic[Row]):
    """One kind of file. A series has one, named as the series with this suffix."""

    # Never `.json`: asv takes every such file for results.
    suffix: str
    row_type: type[Row]
    format: int = 1
    # The name of the list of rows in the file.
    field: str = "rows"
    # Whether two rows with one key contradict each other, so that a merge must not choose unasked.
    can_conflict: bool = False

    def load(self, path: Path) -> list[Row]:
        stored = damage.load_versioned(path, "format", self.format)
        with damage.checking(path):
            rows = migrations.side_rows(stored, self.field)
            return [self._adapter.validate_python(row) for row in rows]

    def rows(self, path: Path) -> list[Row]:
        """No rows if the file is absent or damaged."""
        return damage.read_or_leave_out(path, self.load) or []

    def rows_to_replace(self, path: Path) -> list[Row]:
        """The same for one who will write the file: a damaged one is set aside."""
        return damage.read_or_set_aside(path, self.load) or []

    def by_series(self, results_dir: Path) -> dict[tuple[str, str], list[Row]]:
        """By the names of the machine and the series."""
        paths = sorted(results_dir.glob(f"*/*{self.suffix}"))
        return {(path.parent.name, path.stem): self.rows(path) for path in paths}

    def read(self, results_dir: Path, owner: tuple[str, str] | None = None) -> dict[Key, Row]:
        """The rows of one machine's series, or the latest of all series, by their keys."""
        if owner:
            rows = self.rows(results_dir / owner[0] / f"{owner[1]}{self.suffix}")
        else:
            rows = [row for own in self.by_series(results_dir).values() for row in own]
        return {row.key: row for row in sorted(rows, key=lambda row: row.date)}

    def write(self, path: Path, rows: Iterable[Row]) -> None:
        """One row a line, in the order of their keys, so that git's diffs stay small."""
        ordered = sorted(rows, key=lambda row: row.key)
        lines = b",\n".join(self._adapter.dump_json(row, by_alias=True) for row in ordered).decode()
        write_text(path, f'{{"format": {self.format}, "{self.field}": [\n{lines}\n]}}\n')

    def add(self, workspace: Workspace, path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
        """Each row replaces its like, and is dated now unless it has a date."""
        typed = [self._adapter.validate_python({"date": now(), **row}) for row in rows]
        if typed:
            with taking_turns(workspace):
                every = {row.key: row for row in (*self.rows_to_replace(path), *typed)}
                self.write(path, every.values())

    def save(self, series: Series, rows: Iterable[Mapping[str, Any]]) -> None:
        """Add rows that were measured, and so must come from the series' own hardware."""
        series.claim()
        self.add(series.workspace, series.file(self.suffix), rows)

    @functools.cached_property
    def _adapter(self) -> pydantic.TypeAdapter[Row]:
        return pydantic.TypeAdapter(self.row_type)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
