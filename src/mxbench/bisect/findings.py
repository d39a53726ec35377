"""What bisections found: one file for each machine and series, beside its results."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import pydantic

from ..history import damage
from ..history.results import Series
from ..util.files import write_text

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
    # The times before and after, from the reading that gave the ratio.
    seconds: list[float] | None = None

    def as_row(self) -> dict[str, Any]:
        return {name.removesuffix("_"): value for name, value in asdict(self).items()}


@dataclass(frozen=True, kw_only=True)
class StoredFinding(Finding):
    __pydantic_config__ = pydantic.ConfigDict(alias_generator=lambda name: name.removesuffix("_"))

    commits: list[str]
    date: str
    threshold: float


_STORED = pydantic.TypeAdapter(list[StoredFinding])


def check_readable(series: Series) -> None:
    """Better to learn of a file in a newer format before hours of builds than after."""
    damage.read_or_set_aside(series.file(FINDINGS_SUFFIX), load_findings)


def save_findings(
    series: Series, findings: Sequence[Finding], searched: Sequence[str], threshold: float
) -> None:
    """Add the steps that were found. Call it under the workspace's lock.

    They replace a case's earlier findings on the searched commits. Equal ends replace only a
    finding between those very ends: they say nothing of a step that was undone in between.
    """
    date = datetime.now(UTC).isoformat(timespec="seconds")
    new = [StoredFinding(**vars(f), date=date, threshold=threshold) for f in findings if f.commits]
    everywhere, ends = set(searched), {searched[0], searched[-1]}
    reach = {(f.benchmark, f.case): everywhere if f.commits else ends for f in findings}
    path = series.file(FINDINGS_SUFFIX)
    stored = damage.read_or_set_aside(path, load_findings) or []
    kept = [f for f in stored if not reach.get((f.benchmark, f.case), set()).issuperset(f.commits)]
    series.claim()
    write_findings(path, kept + new)


def write_findings(path: Path, findings: Iterable[StoredFinding]) -> None:
    rows = [finding.as_row() for finding in findings]
    write_text(path, json.dumps({"format": FINDINGS_FORMAT, "findings": rows}, indent=1))


def findings_by_series(results_dir: Path) -> dict[tuple[str, str], list[StoredFinding]]:
    """By the names of the machine and the series."""
    return {
        (path.parent.name, path.stem): damage.read_or_leave_out(path, load_findings) or []
        for path in sorted(results_dir.glob(f"*/*{FINDINGS_SUFFIX}"))
    }


def load_findings(path: Path) -> list[StoredFinding]:
    stored = damage.load_versioned(path, "format", FINDINGS_FORMAT)
    with damage.checking(path):
        return _STORED.validate_python(stored["findings"])


def read_findings(results_dir: Path) -> list[dict[str, Any]]:
    """Plain rows, for callers that have not moved to `findings_by_series`."""
    stored = findings_by_series(results_dir).items()
    return [f.as_row() | {"machine": m, "series": s} for (m, s), own in stored for f in own]


def as_typed(row: StoredFinding | dict[str, Any]) -> StoredFinding:
    return _STORED.validate_python([row])[0]
