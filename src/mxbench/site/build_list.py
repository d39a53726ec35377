"""What the site says of each build. No generated hash: it means nothing outside the workspace."""

from __future__ import annotations

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from ..builds.ancestry import nearest_ancestor, predecessors
from ..incidents.stored_series import StoredSeries

# The pairs grow with the square of this. Older builds are held only against their neighbours.
MOST_COMPARED = 24


def latest_builds(series: StoredSeries) -> list[str]:
    """Those that are held against each other and ranked, in the order of the list of builds."""
    lineage, place = series.lineage, series.lineage.index.__getitem__
    by_date = [c for c in lineage.by_date if c in series.timelines.builds]
    tips = filter(None, map(series.latest, lineage.lines))
    return sorted({*by_date[-MOST_COMPARED:], *tips}, key=place)


def headline_pair(series: StoredSeries) -> tuple[str, str]:
    """The newest builds of the first two branches, or else the oldest and the newest build."""
    measured = [commit for commit in series.lineage.index if commit in series.timelines.builds]
    latest = [*dict.fromkeys(filter(None, map(series.latest, series.lineage.lines)))]
    new, base = [*(latest or measured[-1:]), measured[0]][:2]
    if base == new:
        return base, measured[-1]
    return (new, base) if series.lineage.source.is_ancestor(new, base) else (base, new)


def compared_with(series: StoredSeries) -> dict[str, set[str]]:
    """For each build, those against which its verdicts are published."""
    chosen, measured = latest_builds(series), series.timelines.builds
    bases = defaultdict(set, {new: set(chosen) - {new} for new in chosen})
    headline = [headline_pair(series)] if len(measured) > 1 else []
    for one, other in (*predecessors(measured, series.lineage.parents).items(), *headline):
        bases[one].add(other)
        bases[other].add(one)
    return bases


def describe_builds(
    series: StoredSeries, bases: Mapping[str, set[str]], ranked: Sequence[str]
) -> Iterator[dict[str, Any]]:
    lineage, source, measured = series.lineage, series.lineage.source, series.timelines.builds
    tips = {branch: source.commit(branch) for branch in source.branches}
    for commit, name in lineage.names.items():
        upstream, (timestamp, subject) = source.upstream(commit) or "", lineage.log[commit]
        points = (own[commit] for own in series.timelines.cases.values() if commit in own)
        differences = {lineage.index[c]: series.differences(c, commit) for c in bases[commit]}
        yield {
            "name": name,
            "label": lineage.labels[commit],
            "ref": shlex.quote(name),
            "date": datetime.fromtimestamp(timestamp, UTC).date().isoformat(),
            "subject": subject if name == commit else None,
            "upstream": upstream if re.fullmatch(r"[0-9a-f]{7,64}", upstream) else None,
            "branches": lineage.branches[commit],
            "tip": [branch for branch in tips if tips[branch] == commit],
            "measured": commit in measured,
            "ranked": commit in ranked,
            "parent": lineage.index.get(nearest_ancestor(commit, measured, lineage.parents) or ""),
            "differences": {base: told for base, told in sorted(differences.items()) if told},
            "counts": dict(Counter(point.status for point in points)),
        }
