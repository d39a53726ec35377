"""From the cases' evidence to the values that are stored, on the scale that their anchors set."""

from __future__ import annotations

import math
from collections.abc import Mapping
from statistics import median, median_low

from ..defaults import DEFAULT_THRESHOLD
from ..engine.evidence import Evidence
from ..history.reader import Point
from ..suite.core.declare.workload import Workload
from ..util.formats import significant
from .anchors import Lineup, Stored

# A machine's speed does not change by this factor, and never for one kind of case alone.
_FAR = math.log(3)
# A landmark corrects a value by half the threshold at most, so that it can't make a step.
_MOST_CORRECTION = math.log1p(DEFAULT_THRESHOLD) / 2


def measurements(
    lineups: Mapping[Workload, Lineup], evidence: Mapping[Workload, Evidence], stored: Stored
) -> dict[Workload, dict[str, Point]]:
    """Each wanted build's measurement, with one sample from each of its processes.

    Times are scaled so that the anchors read today as they did then, which keeps a change in the
    machine's speed out of the series. If no anchor of a case holds, its times are left out.
    """
    times = {workload: evidence[workload].log_times() for workload in lineups}
    shifts = {
        workload: {
            commit: math.log(seconds) - median(times[workload][commit])
            for commit in lineup.anchors
            if commit in times[workload] and (seconds := stored.seconds(commit, workload))
        }
        for workload, lineup in lineups.items()
    }
    # An edit may reach all cases of a category, so only the others tell what the machine did.
    usual = {
        category: median(
            [s for w in shifts if w.category != category for s in shifts[w].values()] or [0]
        )
        for category in {workload.category for workload in lineups}
    }
    found = {}
    for workload, lineup in lineups.items():
        own = evidence[workload]
        holding = {
            commit: shift
            for commit, shift in shifts[workload].items()
            # The time of a call that leaks depends on what ran before, so it may be anywhere.
            if min(abs(shift), abs(shift - usual[workload.category])) < _FAR or own.leak(commit)
        }
        entries = {key: Point("skipped", detail=why) for key, why in own.skipped.items()}
        entries |= {key: Point("failed", detail=why) for key, why in own.failed.items()}
        if holding or not lineup.anchors:
            entries |= {key: _timed(own, key, t, holding) for key, t in times[workload].items()}
        found[workload] = {commit: entries[commit] for commit in lineup.wanted if commit in entries}
    return found


def _timed(evidence: Evidence, key: str, logs: list[float], anchors: Mapping[str, float]) -> Point:
    """`anchors` gives the shift that each asks for, the nearest first."""
    shifts = list(anchors.values()) or [0.0]
    correction = (shifts[-1] - shifts[0]) / 2
    shift = shifts[0] + max(-_MOST_CORRECTION, min(correction, _MOST_CORRECTION))
    peaks, (anchor, landmark, *_) = evidence.peak_bytes.get(key, []), (*anchors, None, None)
    return Point.timed(
        [significant(math.exp(value + shift), 5) for value in logs],
        peak_bytes=median_low(peaks) if peaks else None,
        peak_samples=peaks,
        calls=evidence.calls[key],
        anchor=anchor,
        landmark=landmark,
        scale=round(math.exp(shift), 4) if anchors else None,
        clock="cpu" if evidence.clock == "cpu" else None,
        detail=evidence.output_changes.get(key),
        leaked_bytes=evidence.leak(key),
        operators=evidence.operators.get(key, ()),
    )
