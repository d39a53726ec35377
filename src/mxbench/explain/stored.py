"""The causes that experiments found for stored steps: one file for each machine and series."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, Field

from ..history.results import Series
from ..history.side_files import SideFile, StepRow


class StoredCause(BaseModel):
    cause: str
    evidence: str


class StoredExplanation(StepRow):
    """What `mxbench explain` found. With no causes, its experiments found none."""

    verdict: str
    ratio: float | None = None
    interval: tuple[float, float] | None = None
    base_seconds: float | None = None
    new_seconds: float | None = None
    causes: list[StoredCause] = Field(default_factory=list)
    fusion: str | None = None
    workaround: dict[str, str] | None = None
    workaround_cost: str | None = None
    leads: list[str] = Field(default_factory=list)
    observations: list[str] = Field(default_factory=list)


EXPLANATIONS = SideFile(".explanations", StoredExplanation)


def save_explanations(
    series: Series, before: str, after: str, rows: Iterable[Mapping[str, Any]]
) -> None:
    """`rows` are those of `mxbench explain`, between these two commits of the workspace."""
    EXPLANATIONS.save(series, ({**row, "commits": (before, after)} for row in rows))
