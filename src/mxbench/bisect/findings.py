"""What bisections found: one file for each machine and series, beside its results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import pydantic

from ..history.results import Series
from ..history.side_files import Key, SideFile, now

FindingVerdict = Literal["found", "no_change", "ambiguous", "failed"]


@dataclass(frozen=True)
class Finding:
    """One step of one case, or that it has none. docs/scripts.md describes the fields."""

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

    @property
    def key(self) -> Key:
        return self.benchmark, self.case, *self.commits


FINDINGS = SideFile(".findings", StoredFinding, field="findings", can_conflict=True)


def check_readable(series: Series) -> None:
    """Better to learn of a file in a newer format before hours of builds than after."""
    FINDINGS.rows_to_replace(series.file(FINDINGS.suffix))


def save_findings(
    series: Series, findings: Sequence[Finding], searched: Sequence[str], threshold: float
) -> None:
    """Add the steps that were found. Call it under the workspace's lock.

    They replace a case's earlier findings on the searched commits. Equal ends replace only a
    finding between those very ends: they say nothing of a step that was undone in between.
    """
    date = now()
    new = [StoredFinding(**vars(f), date=date, threshold=threshold) for f in findings if f.commits]
    everywhere, ends = set(searched), {searched[0], searched[-1]}
    reach = {(f.benchmark, f.case): everywhere if f.commits else ends for f in findings}
    path = series.file(FINDINGS.suffix)
    stored = FINDINGS.rows_to_replace(path)
    kept = [f for f in stored if not reach.get((f.benchmark, f.case), set()).issuperset(f.commits)]
    series.claim()
    FINDINGS.write(path, kept + new)


def findings_by_series(results_dir: Path) -> dict[tuple[str, str], list[StoredFinding]]:
    """By the names of the machine and the series."""
    return FINDINGS.by_series(results_dir)
