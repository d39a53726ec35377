"""`mxbench incidents`: the stored steps, grouped by build and cause."""

from __future__ import annotations

from collections.abc import Sequence

from ..analysis.case_info import Catalogue
from ..analysis.incidents.assembly import find_incidents
from ..analysis.incidents.incident import Incident, size
from ..analysis.stored_series import StoredSeries, read_series
from ..cases.selection import all_workloads
from ..errors import UsageError
from ..workspace import Workspace

__all__ = ["Incident", "IncidentList", "incidents"]


def incidents(
    workspace: Workspace,
    at_least: float = 0,
    machine: str | None = None,
    series: str | None = None,
) -> list[Incident]:
    """Of one machine's series, by default the fullest. 0.5 keeps the steps of 1.5 times or more."""
    return IncidentList(workspace, machine, series).read(at_least)


class IncidentList:
    """Reads the results once, and what is stored about their steps each time."""

    def __init__(self, workspace: Workspace, machine: str | None, series: str | None) -> None:
        suite = all_workloads(workspace.suite_dir)
        self.workspace, self.catalogue = workspace, Catalogue(suite)
        self._stored = read_series(workspace, suite)
        self.series = _chosen(self._stored, machine, series)

    def read(self, at_least: float = 0, with_other_machines: bool = True) -> list[Incident]:
        if not at_least >= 0:
            raise UsageError(f"The least size of a step must be 0 or more, not {at_least}")
        alike = [one for one in self._stored if one.owner[1] == self.series.owner[1]]
        stored = alike if with_other_machines else [self.series]
        found = find_incidents(stored, self.catalogue, self.workspace.results_dir)[self.series.name]
        return [one.from_size(1 + at_least) for one in found if size(one.ratio) >= 1 + at_least]


def _chosen(stored: Sequence[StoredSeries], machine: str | None, name: str | None) -> StoredSeries:
    if not stored:
        raise UsageError("This workspace has no results. Record some with `mxbench run`.")
    for series in stored:
        if machine in (None, series.owner[0]) and name in (None, series.owner[1]):
            return series
    asked = " and ".join(
        filter(None, (machine and f"machine {machine}", name and f"series {name}"))
    )
    known = "; ".join(f"--machine {one.owner[0]} --series {one.owner[1]}" for one in stored)
    raise UsageError(f"There are no results of {asked}. These are stored: {known}")
