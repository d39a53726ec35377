"""What bisections found: one file for each machine and series, beside its results."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from ..util.files import write_text
from . import damage
from .machine import save_machine
from .results import Series

FINDINGS_FORMAT = 1
# Not `.json`: asv takes every such file for results.
FINDINGS_SUFFIX = ".findings"

FindingVerdict = Literal["found", "no_change", "ambiguous", "failed"]


@dataclass(frozen=True)
class Finding:
    """One step of one case, or that it has none. docs/bisect.md describes the fields."""

    benchmark: str
    case: str
    operator: str
    pass_: str
    verdict: FindingVerdict
    kind: str | None = None
    last_unchanged: str | None = None
    first_changed: str | None = None
    changed_by: str | None = None
    ratio: float | None = None
    interval: list[float] | None = None
    candidates: list[str] = field(default_factory=list)
    side: Literal["base", "new"] | None = None
    branch: str | None = None
    subject: str | None = None
    # `last_unchanged` and `changed_by`, as the hashes that key their results, and as upstream's.
    commits: list[str] | None = None
    upstream: list[str] | None = None
    detail: str | None = None

    def as_row(self) -> dict[str, Any]:
        return {name.removesuffix("_"): value for name, value in asdict(self).items()}


def check_readable(series: Series) -> None:
    """Better to learn of a file in a newer format before hours of builds than after."""
    damage.read_or_set_aside(_path(series), load_findings)


def save_findings(
    series: Series, findings: Sequence[Finding], searched: Sequence[str], threshold: float
) -> None:
    """Add the steps that were found. Call it under the workspace's lock.

    They replace a case's earlier findings on the searched commits. Equal ends replace only a
    finding between those very ends: they say nothing of a step that was undone in between.
    """
    common = {"date": datetime.now(UTC).isoformat(timespec="seconds"), "threshold": threshold}
    new = [finding.as_row() | common for finding in findings if finding.commits]
    everywhere, ends = set(searched), {searched[0], searched[-1]}
    reach = {(f.benchmark, f.case): everywhere if f.commits else ends for f in findings}

    def is_outdated(row: dict[str, Any]) -> bool:
        return reach.get((row["benchmark"], row["case"]), set()).issuperset(row["commits"])

    path = _path(series)
    stored = damage.read_or_set_aside(path, load_findings) or []
    kept = [row for row in stored if not is_outdated(row)]
    save_machine(series.workspace.results_dir, series.machine)
    write_text(path, json.dumps({"format": FINDINGS_FORMAT, "findings": kept + new}, indent=1))


def read_findings(results_dir: Path) -> list[dict[str, Any]]:
    """Every stored finding, each with its `machine` and `series`."""
    return [
        row | {"machine": path.parent.name, "series": path.stem}
        for path in sorted(results_dir.glob(f"*/*{FINDINGS_SUFFIX}"))
        for row in damage.read_or_leave_out(path, load_findings) or []
    ]


def load_findings(path: Path) -> list[dict[str, Any]]:
    stored = damage.load_versioned(path, "format", FINDINGS_FORMAT)
    with damage.checking(path):
        whole = all({"benchmark", "case", "commits"} <= row.keys() for row in stored["findings"])
        damage.require(whole, "a finding lacks its case or its commits")
        return list(stored["findings"])


def _path(series: Series) -> Path:
    folder = series.workspace.results_dir / series.machine["machine"]
    return folder / f"{series.name}{FINDINGS_SUFFIX}"
