"""What compiled commits have shown of steps between wheels. All machines share the file."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from ..history.side_files import Key, SideFile, StepRow
from ..history.timelines import CaseKey
from ..workspace import Workspace


class Measured(BaseModel):
    """One compiled commit against an earlier one. It has no subject, like a stored suspect."""

    base: str
    commit: str
    ratio: float
    interval: tuple[float, float]
    seconds: tuple[float, float]
    # False if several commits lie between the two, and any of them may have done it.
    is_one_commit: bool = True
    # "base" if only the older wheel's branch has the commit, so that the step is its reverse.
    side: Literal["base", "new"] = "new"
    pull_request: int | None = None


class Built(BaseModel):
    compiler: str | None
    flags: str | None
    features: list[str] | None


class Proof(StepRow):
    """With a `branch`, it is of the way back, from that branch's last wheel to its real tip."""

    scope: str
    branch: str | None = None
    # commit: the first of `steps` did it. several: no one commit holds half of it.
    # unchanged: the compiled ends lack the change. unfinished: the search has not ended.
    verdict: Literal["commit", "several", "unchanged", "unfinished"] = "unfinished"
    # The ratio that was looked for, as the wheels gave it on this `cpu`.
    sought: float
    cpu: str
    # The commits of the two ends, unless the first suspect made them needless.
    ends: Measured | None = None
    # The largest first.
    steps: list[Measured] = Field(default_factory=list)
    refuted: list[Measured] = Field(default_factory=list)
    # The incident's other cases in which the commit holds the change, and how many ran.
    also: list[CaseKey] = Field(default_factory=list)
    others_tried: int = 0
    built: Built | None = None
    builds: int = 0

    @property
    def key(self) -> Key:
        return *super().key, self.scope

    @property
    def culprit(self) -> Measured | None:
        return self.steps[0] if self.verdict == "commit" else None

    @property
    def cases(self) -> list[CaseKey]:
        return [(self.benchmark, self.case), *self.also]


PROOFS = SideFile(".proofs", Proof)
_NAME = f"commits{PROOFS.suffix}"


def read_proofs(results_dir: Path, scope: str) -> list[Proof]:
    """The latest first."""
    rows = (row for row in PROOFS.rows(results_dir / _NAME) if row.scope == scope)
    return sorted(rows, key=lambda row: row.date, reverse=True)


def check_readable(workspace: Workspace) -> None:
    """Better to learn of a file in a newer format before hours of builds than after."""
    PROOFS.rows_to_replace(workspace.results_dir / _NAME)


def save_proofs(workspace: Workspace, proofs: Iterable[Proof]) -> None:
    """A search that has not ended does not replace one that has."""
    path = workspace.results_dir / _NAME
    ended = {row.key for row in PROOFS.rows(path) if row.verdict != "unfinished"}
    rows = (row for row in proofs if row.verdict != "unfinished" or row.key not in ended)
    PROOFS.add(workspace, path, (row.model_dump(exclude={"date"}) for row in rows))
