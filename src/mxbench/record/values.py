"""From a case's evidence to the values that are stored."""

from __future__ import annotations

import math
import statistics
from typing import Any

from ..measure.panel import Evidence
from ..measure.statistics import without_drift
from ..store.results import Entry

LEAST_GENERATIONS, _MOST_GENERATIONS = 3, 5
# A build whose processes lie further apart than this, as a log ratio, earns more of them.
_WIDE_SPREAD = 0.1


def needs_more(evidence: Evidence) -> bool:
    count = len(evidence.generations)
    if count == 0:
        return True
    times = _log_times(evidence).values()
    if not times or count >= _MOST_GENERATIONS:
        return False
    return count < LEAST_GENERATIONS or any(max(t) - min(t) > _WIDE_SPREAD for t in times)


def entries(evidence: Evidence, anchor: tuple[str, float] | None) -> dict[str, Entry]:
    """Each build's entry, with one sample from each of its processes.

    `anchor` is a build and its stored seconds. All times are scaled so that it reads today as it
    did then, which keeps a change in the machine's speed out of the series.
    """
    times = _log_times(evidence)
    shift = 0.0
    common: dict[str, Any] = {}
    if anchor and anchor[0] in times:
        shift = math.log(anchor[1]) - statistics.median(times[anchor[0]])
        common = {"anchor": anchor[0], "scale": round(math.exp(shift), 4)}
    found = {key: Entry(skipped=True, note={"why": why}) for key, why in evidence.skipped.items()}
    found |= {key: Entry(note={"why": why}) for key, why in evidence.failed.items()}
    for key, logs in times.items():
        change = evidence.output_changes.get(key)
        found[key] = Entry(
            samples=[float(f"{math.exp(value + shift):.5g}") for value in logs],
            number=evidence.calls_per_sample[key],
            peak_bytes=min(evidence.peak_bytes.get(key, ()), default=None),
            note=common | ({"output_change": change} if change else {}),
        )
    return found


def _log_times(evidence: Evidence) -> dict[str, list[float]]:
    keys = [key for key in evidence.generations[0] if evidence.runs_on(key)]
    rows = [[levels[key] for key in keys] for levels in evidence.generations]
    return dict(zip(keys, without_drift(rows), strict=True))
