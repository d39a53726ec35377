"""`mxbench incidents`: the stored steps, grouped by build and cause."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from ..cases.selection import all_workloads
from ..errors import UsageError
from ..history.machine import current_machine, require_same_hardware
from ..history.scope import scope_of
from ..workspace import Workspace
from . import ledger
from .assembly import Assembler, assemblers
from .case_info import Catalogue
from .incident import Incident
from .stored_series import StoredSeries, read_series

__all__ = ["Incident", "IncidentList", "incidents"]


def incidents(
    workspace: Workspace,
    at_least: float = 0,
    machine: str | None = None,
    series: str | None = None,
) -> list[Incident]:
    """Of one machine's series, by default the leading. 0.5 keeps the steps of 1.5 times or more."""
    return IncidentList(workspace, machine, series).with_tracked(at_least)


class IncidentList:
    """Reads the results once, and what is stored about their steps each time."""

    def __init__(
        self, workspace: Workspace, machine: str | None, series: str | None, here: bool = False
    ) -> None:
        """With `here` and no `machine`, results of this host's hardware are preferred."""
        suite = all_workloads(workspace.suite_dir)
        self.workspace, self.catalogue = workspace, Catalogue(suite)
        self._stored = read_series(workspace, suite)
        preferred = _own_first(self._stored, workspace) if here else self._stored
        self.series = _chosen(preferred, machine, series)
        self.scope = scope_of(self.series.timelines.settings)
        self._was_named = bool(machine or series)

    @property
    def other_series(self) -> list[str]:
        """The options that choose each of them."""
        return [_options(one) for one in self._stored if one is not self.series]

    def read(self, at_least: float = 0, with_other_machines: bool = True) -> list[Incident]:
        if not at_least >= 0:
            raise UsageError(f"The least size of a step must be 0 or more, not {at_least}")
        alike = [one for one in self._stored if one.is_like(self.series)]
        stored = alike if with_other_machines else [self.series]
        return self.assembler(self.series, stored).incidents(1 + at_least)

    def with_tracked(self, at_least: float = 0) -> list[Incident]:
        """If no machine was named, then also what `track` found on nights of other hardware."""
        found, rows = self.read(at_least), ledger.entries(self.workspace.results_dir, self.scope)
        for other in () if self._was_named else self._stored:
            shown = {name for one in found for name in (one.id, *one.aliases)}
            if ids := {row.id for row in rows if (row.machine, row.series) == other.owner} - shown:
                own = self.assembler(other, [other]).incidents(1 + at_least)
                found += [one for one in own if one.id in ids]
        return found

    def assembler(self, series: StoredSeries, among: Sequence[StoredSeries]) -> Assembler:
        return assemblers(among, self.catalogue, self.workspace)[series.name]


def _own_first(stored: Sequence[StoredSeries], workspace: Workspace) -> list[StoredSeries]:
    """Those under this host's name, then those of hardware like its own."""
    own = current_machine()["machine"]

    def is_foreign(name: str) -> bool:
        try:
            require_same_hardware(workspace.results_dir, current_machine(name))
        except UsageError:
            return True
        return False

    return sorted(stored, key=lambda one: (one.owner[0] != own, is_foreign(one.owner[0])))


def _options(series: StoredSeries) -> str:
    return shlex.join(["--machine", series.owner[0], "--series", series.owner[1]])


def _chosen(stored: Sequence[StoredSeries], machine: str | None, name: str | None) -> StoredSeries:
    if not stored:
        raise UsageError("This workspace has no results. Record some with `mxbench run`.")
    for series in stored:
        if machine in (None, series.owner[0]) and name in (None, series.owner[1]):
            return series
    asked = " and ".join(
        filter(None, (machine and f"machine {machine}", name and f"series {name}"))
    )
    known = "; ".join(map(_options, stored))
    raise UsageError(f"There are no results of {asked}. These are stored: {known}")
