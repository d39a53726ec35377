"""The steps of `mxbench incidents`."""

from __future__ import annotations

import difflib
from pathlib import Path

from ..errors import UsageError
from ..util.console import notice
from ..util.progress import Progress
from ..workspace import Workspace
from . import ledger
from .causes import CauseFinder
from .incident import Incident
from .listing import IncidentList


def open_list(
    workspace: Workspace, machine: str | None, series: str | None, here: bool
) -> IncidentList:
    """It tells the user whose results it chose."""
    listed = IncidentList(workspace, machine, series, here)
    notice(f"Results of {listed.series.owner[0]}: {listed.series.timelines.settings.describe()}.")
    if listed.other_series and not (machine or series):
        notice(f"Also stored: {'; '.join(listed.other_series)}")
    return listed


def find_causes(
    listed: IncidentList, at_least: float, repo: Path | None, experiments: bool, deadline: float
) -> None:
    with Progress() as progress:
        finder = CauseFinder(listed, at_least, progress)
        if experiments:
            finder.check_hardware()
        finder.rank(repo)
        if experiments and (left := finder.experiment(deadline)):
            notice(f"Incidents not yet explained: {left}. The same command goes on with them.")


def accept(listed: IncidentList, id: str, reason: str) -> None:
    one = named(listed, id, 0)
    if not reason.strip():
        raise UsageError("--accept needs the reason why the cost is worth paying")
    if one.direction == "faster" or one.state == "fixed":
        raise UsageError(
            f"{id} is {'fixed' if one.state == 'fixed' else 'a gain'}: there is no cost to accept"
        )
    row = ledger.entry_of(one, listed.scope, state="accepted", reason=reason, reported=True)
    ledger.save(listed.workspace, [row])


def named(listed: IncidentList, id: str, at_least: float) -> Incident:
    found = listed.with_tracked(at_least)
    by_id = {name: one for one in found for name in one.aliases} | {one.id: one for one in found}
    if id not in by_id:
        near = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(id, by_id, 1))
        raise UsageError(f"There is no incident {id!r}{' that large' * bool(at_least)}.{near}")
    return by_id[id]
