"""Which operators of a build have no case, for the site. All machines share the one file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..history.side_files import BuildRow, SideFile
from ..workspace import Workspace


class StoredCoverage(BuildRow):
    counts: dict[str, int]
    uncovered: list[dict[str, Any]]


COVERAGE = SideFile(".coverage", StoredCoverage, format=2)
_NAME = f"operators{COVERAGE.suffix}"


def save_coverage(workspace: Workspace, build: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """`rows` are those of `mxbench coverage`. Only the operators without a case are kept."""
    record = {
        "build": build,
        "counts": Counter(row["status"] for row in rows),
        "uncovered": [row for row in rows if row["status"] in ("excluded", "missing")],
    }
    COVERAGE.add(workspace, workspace.results_dir / _NAME, [record])


def read_coverage(results_dir: Path) -> dict[str, Any]:
    """By the build's name."""
    return {row.build: row.content() for row in COVERAGE.rows(results_dir / _NAME)}
