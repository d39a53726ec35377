"""What the site says of each build. No generated hash: it means nothing outside the workspace."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from ..builds.ancestry import nearest_ancestor, predecessors
from ..incidents.stored_series import StoredSeries

# The pairs grow with the square of this. Older builds are held only against their neighbours.
_MOST_COMPARED = 24


def latest_builds(series: StoredSeries) -> list[str]:
    """Those that are held against each other and ranked, in the order of the list of builds."""
    lineage, place = series.lineage, series.lineage.index.__getitem__
    by_date = [c for c in lineage.by_date if c in series.timelines.builds]
    tips = filter(None, map(series.latest, lineage.lines))
    return sorted({*by_date[-_MOST_COMPARED:], *tips}, key=place)


def compared_pairs(series: StoredSeries) -> list[tuple[str, str]]:
    """The pairs of builds whose verdicts are published, each in the order of the list of builds."""
    lineage, measured, chosen = series.lineage, series.timelines.builds, latest_builds(series)
    place = lineage.index.__getitem__
    pairs = {(base, new) for end, new in enumerate(chosen) for base in chosen[:end]}
    pairs |= {(old, new) for new, old in predecessors(measured, lineage.parents).items()}
    return sorted(pairs, key=lambda pair: (place(pair[1]), place(pair[0])))


def describe_builds(series: StoredSeries, pairs: list[tuple[str, str]]) -> list[dict[str, Any]]:
    lineage, source, measured = series.lineage, series.lineage.source, series.timelines.builds
    tips = {branch: source.commit(branch) for branch in source.branches}
    differences: dict[str, dict[int, list[str]]] = {commit: {} for commit in lineage.index}
    for base, new in (*pairs, *((new, base) for base, new in pairs)):
        differences[new][lineage.index[base]] = series.differences(base, new)
    builds = []
    for commit, name in lineage.names.items():
        upstream = source.upstream(commit) or ""
        parent = nearest_ancestor(commit, measured, lineage.parents)
        points = (own[commit] for own in series.timelines.cases.values() if commit in own)
        builds.append(
            {
                "name": name,
                "label": lineage.labels[commit],
                "ref": shlex.quote(name),
                "date": datetime.fromtimestamp(source.timestamp(commit), UTC).date().isoformat(),
                "subject": source.subject(commit),
                "upstream": upstream if re.fullmatch(r"[0-9a-f]{7,64}", upstream) else None,
                "branches": lineage.branches[commit],
                "tip": [branch for branch in tips if tips[branch] == commit],
                "measured": commit in measured,
                "parent": lineage.index.get(parent or ""),
                "differences": differences[commit],
                "counts": dict(Counter(point.status for point in points)),
            }
        )
    return builds
