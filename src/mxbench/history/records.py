"""Small records beside the results, for the site: coverage, self-tests, and APIs side by side.

Each is JSON, under a name that does not end in `.json`: asv takes every such file for results.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..util.files import write_text
from ..workspace import Workspace
from . import damage
from .lock import taking_turns
from .results import Series

RECORDS_FORMAT = 1
COVERAGE_NAME = "operators.coverage"
# Where the files lie in the results' folder.
RECORD_PATTERNS = (COVERAGE_NAME, "*/*.selftest", "*/*.apis")

# What a file holds, by the name of the build that it was taken on.
ByBuild = dict[str, Any]


def save_coverage(workspace: Workspace, build: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """`rows` are those of `mxbench coverage`. Only the operators without a case are kept."""
    record = {
        "counts": dict(Counter(row["status"] for row in rows)),
        "uncovered": [row for row in rows if row["status"] in ("excluded", "missing")],
    }
    with taking_turns(workspace):
        path = workspace.results_dir / COVERAGE_NAME
        _write(path, _read_to_replace(path) | {build: record})


def read_coverage(results_dir: Path) -> ByBuild:
    return _read(results_dir / COVERAGE_NAME)


def save_selftest(
    series: Series,
    build: str,
    threshold: float,
    null: Mapping[str, Any],
    planted: Mapping[str, Any],
) -> None:
    """`null` and `planted` are the scores without and with the injected slowdown."""
    date = datetime.now(UTC).date().isoformat()
    record = {"date": date, "threshold": threshold, "null": null, "planted": planted}
    with taking_turns(series.workspace):
        path = _prepared(series, "selftest")
        _write(path, _read_to_replace(path) | {build: record})


def read_selftests(results_dir: Path, machine: str, series: str) -> ByBuild:
    return _read(results_dir / machine / f"{series}.selftest")


def save_apis(series: Series, build: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row has a `category`, a `case`, and `seconds` by operator. It replaces its like."""
    with taking_turns(series.workspace):
        path = _prepared(series, "apis")
        stored = _read_to_replace(path)
        _write(path, stored | {build: _api_rows([*stored.get(build, ()), *rows])})


def _api_rows(rows: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Of the rows of one case, the last stays."""
    keyed = {(row["category"], min(row["seconds"]), row["case"]): row for row in rows}
    return [keyed[key] for key in sorted(keyed)]


def add_record(source: Path, target: Path) -> None:
    """Add what the target lacks, from another file of its kind."""
    theirs, ours = load_record(source), _read_to_replace(target)
    merged = theirs | ours
    if source.suffix == ".apis":
        with damage.checking(source):
            merged = {b: _api_rows([*theirs.get(b, ()), *ours.get(b, ())]) for b in merged}
    if merged != ours:
        _write(target, merged)


def read_apis(results_dir: Path, machine: str, series: str) -> ByBuild:
    return _read(results_dir / machine / f"{series}.apis")


def _prepared(series: Series, suffix: str) -> Path:
    series.claim()
    return series.file(f".{suffix}")


def _write(path: Path, builds: ByBuild) -> None:
    write_text(path, json.dumps({"format": RECORDS_FORMAT, "builds": builds}, sort_keys=True))


def _read(path: Path) -> ByBuild:
    return damage.read_or_leave_out(path, load_record) or {}


def _read_to_replace(path: Path) -> ByBuild:
    return damage.read_or_set_aside(path, load_record) or {}


def load_record(path: Path) -> ByBuild:
    stored = damage.load_versioned(path, "format", RECORDS_FORMAT)
    with damage.checking(path):
        return dict(stored["builds"])
