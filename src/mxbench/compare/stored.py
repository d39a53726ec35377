"""The scores of `mxbench selftest`, for the site: one file for each machine and series."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..history.results import Series
from ..history.side_files import BuildRow, SideFile


class StoredSelftest(BuildRow):
    threshold: float
    # The scores without and with the injected slowdown.
    null: dict[str, Any]
    planted: dict[str, Any]


SELFTESTS = SideFile(".selftest", StoredSelftest, format=2)


def save_selftest(
    series: Series,
    build: str,
    threshold: float,
    null: Mapping[str, Any],
    planted: Mapping[str, Any],
) -> None:
    row = {"build": build, "threshold": threshold, "null": null, "planted": planted}
    SELFTESTS.save(series, [row])


def read_selftests(results_dir: Path, machine: str, series: str) -> dict[str, Any]:
    """By the build's name, each with the day on which it was taken."""
    rows = SELFTESTS.read(results_dir, (machine, series)).values()
    return {row.build: row.content() | {"date": row.date[:10]} for row in rows}
