"""The commits that are suspected of stored steps: one file for each machine and series."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from ..history.results import Series
from ..history.side_files import SideFile, StepRow


class StoredSuspect(BaseModel):
    """It has no subject: upstream's words are not ours to publish."""

    commit: str
    score: float
    reasons: list[str] = []
    pull_request: int | None = None
    date: str | None = None
    side: str = "new"


class StoredSuspects(StepRow):
    suspects: list[StoredSuspect]


SUSPECTS = SideFile(".suspects", StoredSuspects)


def save_suspects(
    series: Series, before: str, after: str, rows: Iterable[Mapping[str, Any]]
) -> None:
    """`rows` are those of `mxbench suspects`. They are no measurement, so any host may add them."""
    placed = ({**row, "commits": (before, after)} for row in rows)
    SUSPECTS.add(series.workspace, series.file(SUSPECTS.suffix), placed)
