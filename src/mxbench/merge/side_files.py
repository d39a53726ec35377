"""Adds the side files of one folder to those of another, row by row."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..bisect.faults import FAULTS
from ..bisect.findings import FINDINGS
from ..bisect.proofs import PROOFS
from ..check.stored import COVERAGE
from ..compare.stored import SELFTESTS
from ..errors import UsageError
from ..explain.stored import EXPLANATIONS
from ..history.side_files import Key, KeyedRow, SideFile
from ..incidents.ledger import LEDGER, PROGRESS
from ..op.stored import APIS
from ..suspects.stored import SUSPECTS
from .cases import MergeOutcome

# `merge` joins the kinds that are listed here, and `doctor` checks them.
KINDS: tuple[SideFile[Any], ...] = (
    *(APIS, COVERAGE, EXPLANATIONS, FAULTS, FINDINGS, LEDGER, PROGRESS),
    *(PROOFS, SELFTESTS, SUSPECTS),
)


def merge_side_files(outcome: MergeOutcome, target: Path, newer: bool) -> None:
    for kind in KINDS:
        for path in sorted(outcome.folder.glob(f"[!.]*{kind.suffix}")):
            try:
                _merge(kind, path, target / path.name, outcome, newer)
            except UsageError as error:
                outcome.problems.append(f"Left out {path}: {error}")


def _merge(kind: SideFile[Any], path: Path, own: Path, outcome: MergeOutcome, newer: bool) -> None:
    brought, stored = _by_key(kind.load(path)), _by_key(kind.rows_to_replace(own))
    taken = {}
    for key, rows in brought.items():
        twins = stored.get(key)
        if twins == rows:
            continue
        if twins is None:
            result = "added"
        elif kind.can_conflict and not (newer and rows[0].date != twins[0].date):
            result = "conflict"
            name = f"{key[0]}({key[1]!r})"
            outcome.conflicts.append(f"{name}: {own.name} holds another row on the same builds")
        else:
            result = "replaced" if rows[0].date > twins[0].date else "outdated"
        outcome.counts[result] += len(rows)
        if result in ("added", "replaced"):
            taken[key] = rows
    if taken:
        kind.write(own, [row for rows in (stored | taken).values() for row in rows])


def _by_key(rows: list[KeyedRow]) -> dict[Key, list[KeyedRow]]:
    """One bisection may find several things between two builds, and those stay together."""
    found: dict[Key, list[KeyedRow]] = {}
    for row in rows:
        found.setdefault(row.key, []).append(row)
    return found
