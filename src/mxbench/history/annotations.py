"""What is known about stored steps beyond their size: their causes and their suspects.

Each kind is one file for each machine and series. A new row replaces its like.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from ..util.files import write_text
from . import damage
from .lock import taking_turns
from .results import Series

ANNOTATIONS_FORMAT = 1


class Annotation(BaseModel):
    benchmark: str
    case: str
    # The workspace's hashes: of the builds before and after a step.
    commits: tuple[str, ...]
    date: str

    @property
    def key(self) -> tuple[str, ...]:
        return self.benchmark, self.case, *self.commits


class StoredCause(BaseModel):
    cause: str
    evidence: str


class StoredExplanation(Annotation):
    """What `mxbench explain` found. With no causes, its experiments found none."""

    verdict: str
    ratio: float | None = None
    interval: tuple[float, float] | None = None
    base_seconds: float | None = None
    new_seconds: float | None = None
    causes: list[StoredCause] = []
    workaround: dict[str, str] | None = None
    workaround_cost: str | None = None
    leads: list[str] = []
    observations: list[str] = []


class StoredSuspect(BaseModel):
    """It has no subject: upstream's words are not ours to publish."""

    commit: str
    score: float
    reasons: list[str] = []
    pull_request: int | None = None
    date: str | None = None
    side: str = "new"


class StoredSuspects(Annotation):
    suspects: list[StoredSuspect]


Row = TypeVar("Row", bound=Annotation)


@dataclass(frozen=True)
class AnnotationFiles(Generic[Row]):
    # Not `.json`: asv takes every such file for results.
    suffix: str
    row_type: type[Row]

    def load(self, path: Path) -> list[Row]:
        stored = damage.load_versioned(path, "format", ANNOTATIONS_FORMAT)
        with damage.checking(path):
            return [self.row_type.model_validate(row) for row in stored["rows"]]

    def read(
        self, results_dir: Path, owner: tuple[str, str] | None = None
    ) -> dict[tuple[str, ...], Row]:
        """The rows of one machine's series, or the latest of all, by their keys."""
        paths = sorted(results_dir.glob(f"*/*{self.suffix}"))
        own = (path for path in paths if owner in (None, (path.parent.name, path.stem)))
        rows = [row for path in own for row in damage.read_or_leave_out(path, self.load) or ()]
        return {row.key: row for row in sorted(rows, key=lambda row: row.date)}

    def add(self, path: Path, rows: Iterable[Row]) -> int:
        """Of two rows with one key, the later stays. Gives the number that were taken."""
        stored = {row.key: row for row in damage.read_or_set_aside(path, self.load) or ()}
        taken = {
            row.key: row
            for row in rows
            if (twin := stored.get(row.key)) is None or (row != twin and row.date >= twin.date)
        }
        if taken:
            lines = [row.model_dump_json() for _, row in sorted((stored | taken).items())]
            head = json.dumps({"format": ANNOTATIONS_FORMAT})[:-1]
            write_text(path, head + ', "rows": [\n' + ",\n".join(lines) + "\n]}\n")
        return len(taken)

    def save(self, series: Series, rows: Iterable[Mapping[str, Any]]) -> None:
        date = datetime.now(UTC).isoformat(timespec="seconds")
        typed = [self.row_type.model_validate({**row, "date": date}) for row in rows]
        with taking_turns(series.workspace):
            self.add(series.file(self.suffix), typed)


EXPLANATIONS = AnnotationFiles(".explanations", StoredExplanation)
SUSPECTS = AnnotationFiles(".suspects", StoredSuspects)
KINDS: tuple[AnnotationFiles[Any], ...] = (EXPLANATIONS, SUSPECTS)


def save_explanations(
    series: Series, before: str, after: str, rows: Iterable[Mapping[str, Any]]
) -> None:
    """`rows` are those of `mxbench explain`, between these two commits of the workspace."""
    series.claim()
    EXPLANATIONS.save(series, ({**row, "commits": (before, after)} for row in rows))


def save_suspects(
    series: Series, before: str, after: str, rows: Iterable[Mapping[str, Any]]
) -> None:
    """`rows` are those of `mxbench suspects`. They are no measurement, so any host may add them."""
    SUSPECTS.save(series, ({**row, "commits": (before, after)} for row in rows))
