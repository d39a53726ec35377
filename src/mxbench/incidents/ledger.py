"""What `track` has seen and reported, and what was accepted. All machines share the two files.

An entry pins an incident's address, however its range or its cases change with further results.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pydantic

from ..bisect.faults import Fault
from ..history.side_files import Key, SideFile, now
from ..history.timelines import CaseKey
from ..workspace import Workspace
from .incident import Direction, Incident, IncidentKind, State


class Entry(pydantic.BaseModel):
    scope: str
    id: str
    title: str
    state: State
    reason: str | None
    fixed_by: str | None
    direction: Direction
    kind: IncidentKind
    fault: Fault | None
    ratio: float
    commits: tuple[str, str]
    cases: list[CaseKey]
    # Whose results showed it when the row was written.
    machine: str
    series: str
    # False from when `track` found the state until its report was out.
    reported: bool
    date: str

    @property
    def key(self) -> Key:
        return self.scope, self.id


class BranchProgress(pydantic.BaseModel):
    scope: str
    branch: str
    # Tracking began here. What happened up to this commit is no news.
    since: str
    # All up to this commit has been measured and searched.
    done: str
    # The commit at hand, if a call ended before it was done.
    aim: str | None = None
    # A digest of the cases, once all that they show has been reported.
    reported: str | None = None
    date: str = ""

    @property
    def key(self) -> Key:
        return self.scope, self.branch


LEDGER = SideFile(".incidents", Entry)
PROGRESS = SideFile(".progress", BranchProgress)
_NAME = f"tracked{LEDGER.suffix}"


def entries(results_dir: Path, scope: str | None = None) -> list[Entry]:
    return [row for row in LEDGER.rows(results_dir / _NAME) if scope in (None, row.scope)]


def entry_of(one: Incident, scope: str, **changes: Any) -> dict[str, Any]:
    own = {name: getattr(one, name) for name in Entry.model_fields if hasattr(one, name)}
    return own | {"scope": scope, "cases": [c.key for c in one.cases], "date": now(), **changes}


def save(workspace: Workspace, rows: list[dict[str, Any]]) -> None:
    LEDGER.add(workspace, workspace.results_dir / _NAME, rows)
