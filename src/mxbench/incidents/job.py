"""The steps of `mxbench incidents`."""

from __future__ import annotations

import difflib
from pathlib import Path

from ..errors import UsageError
from ..util.console import notice
from ..util.progress import Progress
from ..workspace import Workspace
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


def named(listed: IncidentList, id: str, at_least: float) -> Incident:
    by_id = {name: one for one in listed.read(at_least) for name in (one.id, *one.aliases)}
    if id not in by_id:
        near = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(id, by_id, 1))
        raise UsageError(f"There is no incident {id!r}{' that large' * bool(at_least)}.{near}")
    return by_id[id]
