"""The times of `mxbench apis`, for the site: one file for each machine and series."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from ..history.results import Series
from ..history.side_files import BuildRow, Key, SideFile


class StoredApis(BuildRow):
    category: str
    case: str
    # By operator. None for an API that skips or fails the case.
    seconds: dict[str, float | None] = Field(min_length=1)
    # The operators that return a view, and so copy nothing.
    views: list[str] = Field(default_factory=list)

    @property
    def key(self) -> Key:
        return self.build, self.category, min(self.seconds), self.case


APIS = SideFile(".apis", StoredApis, format=2)


def save_apis(series: Series, build: str, rows: Sequence[Mapping[str, Any]]) -> None:
    APIS.save(series, ({"build": build, **row} for row in rows))


def read_apis(results_dir: Path, machine: str, series: str) -> dict[str, Any]:
    """Each build's rows, by its name."""
    found: dict[str, Any] = {}
    for _, row in sorted(APIS.read(results_dir, (machine, series)).items()):
        found.setdefault(row.build, []).append(row.content())
    return found
