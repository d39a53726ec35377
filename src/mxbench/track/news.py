"""Which incidents a call reports. They are stored before that, so that a kill loses none."""

from __future__ import annotations

from collections.abc import Sequence, Set

from ..history.timelines import CaseKey
from ..incidents import ledger
from ..incidents.listing import Incident, IncidentList
from ..workspace import Workspace


def store_news(listed: IncidentList, old: Set[str], unsettled: Set[CaseKey]) -> list[Incident]:
    """An incident with an `unsettled` case waits until the search has named its commit."""
    assembler = listed.assembler(listed.series, [listed.series])
    groups = {group.id: group for group in assembler.gatherer.groups}
    repairs = {u for g in groups.values() if g.direction == "slower" for u in g.undone or ()}

    def is_news(one: Incident) -> bool:
        group, after = groups[one.id], one.commits[1]
        if group.entry:
            return group.entry.state != one.state or not group.entry.reported
        if after in old:
            return one.state == "fixed" and any(c not in old for _, c in group.undone or ())
        # A gain that only undoes a regression is told as that one's fix.
        return one.direction == "slower" or any((c.key, after) not in repairs for c in one.cases)

    settled = [
        one for one in assembler.incidents() if unsettled.isdisjoint(c.key for c in one.cases)
    ]
    news = list(filter(is_news, settled))
    rows = [ledger.entry_of(one, listed.scope, reported=False) for one in news]
    # The entry of a creep follows it, so that other hardware can tell that it is still the same.
    for one in settled:
        entry = groups[one.id].entry
        if entry and (one.kind, one.state) == ("creep", "open") and not is_news(one):
            rows.append(ledger.entry_of(one, listed.scope, reported=True, date=entry.date))
    ledger.save(listed.workspace, rows)
    return news


def mark_reported(workspace: Workspace, scope: str, news: Sequence[Incident]) -> None:
    """From the stored rows, since one may have been accepted meanwhile."""
    rows, ids = ledger.entries(workspace.results_dir, scope), {one.id for one in news}
    ledger.save(workspace, [dict(row, reported=True) for row in rows if row.id in ids])
