"""Adds all but the result files of one machine's folder to those in another."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..bisect.findings import FINDINGS_SUFFIX, StoredFinding, load_findings, write_findings
from ..errors import UsageError
from ..history import damage
from ..history.annotations import KINDS
from ..history.records import add_record
from .cases import MergeOutcome


def merge_records(outcome: MergeOutcome, target: Path, newer: bool) -> None:
    kinds = {kind.suffix: kind for kind in KINDS}
    for path in sorted(outcome.folder.glob("[!.]*")):
        own = target / path.name
        try:
            if path.suffix == FINDINGS_SUFFIX:
                _merge_findings(outcome, path, own, newer)
            elif path.suffix in (".selftest", ".apis"):
                add_record(path, own)
            elif (kind := kinds.get(path.suffix)) and (taken := kind.add(own, kind.load(path))):
                outcome.counts["added"] += taken
        except UsageError as error:
            outcome.problems.append(f"Left out {path}: {error}")


def _merge_findings(outcome: MergeOutcome, path: Path, own: Path, newer: bool) -> None:
    stored = _keyed(damage.read_or_set_aside(own, load_findings) or [])
    merged = dict(stored)
    for key, row in _keyed(load_findings(path)).items():
        twin = stored.get(key)
        if twin == row:
            continue
        if twin is None:
            result = "added"
        elif newer and row.date != twin.date:
            result = "replaced" if row.date > twin.date else "outdated"
        else:
            result = "conflict"
            name = f"{row.benchmark}({row.case!r})"
            outcome.conflicts.append(f"{name}: another finding on the same builds is stored")
        outcome.counts[result] += 1
        if result in ("added", "replaced"):
            merged[key] = row
    if merged != stored:
        write_findings(own, merged.values())


def _keyed(rows: list[StoredFinding]) -> dict[tuple[Any, ...], StoredFinding]:
    """Findings by their case and builds."""
    found: dict[tuple[Any, ...], StoredFinding] = {}
    for row in rows:
        key: tuple[str | None, ...] = (row.benchmark, row.case, *row.commits)
        while key in found:  # one search may find several things between two builds
            key = (*key, None)
        found[key] = row
    return found
