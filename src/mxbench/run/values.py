"""From a case's evidence to the values that are stored."""

from __future__ import annotations

import math
import statistics
from typing import Any

from ..engine.generation import Evidence
from ..engine.recording import log_times
from ..history.results import Measurement


def measurements(evidence: Evidence, anchor: tuple[str, float] | None) -> dict[str, Measurement]:
    """Each build's measurement, with one sample from each of its processes.

    `anchor` is a build and its stored seconds. All times are scaled so that it reads today as it
    did then, which keeps a change in the machine's speed out of the series.
    """
    times = log_times(evidence)
    shift = 0.0
    common: dict[str, Any] = {}
    if anchor and anchor[0] in times:
        shift = math.log(anchor[1]) - statistics.median(times[anchor[0]])
        common = {"anchor": anchor[0], "scale": round(math.exp(shift), 4)}
    if evidence.clock == "cpu":
        common["clock"] = "cpu"
    found = {
        key: Measurement(skipped=True, note={"why": why}) for key, why in evidence.skipped.items()
    }
    found |= {key: Measurement(note={"why": why}) for key, why in evidence.failed.items()}
    for key, logs in times.items():
        own = {
            "output_change": evidence.output_changes.get(key),
            "leaked_bytes": evidence.leak(key),
            "operators": evidence.operators.get(key),
        }
        found[key] = Measurement(
            samples=[float(f"{math.exp(value + shift):.5g}") for value in logs],
            number=evidence.calls_per_sample[key],
            peak_bytes=min(evidence.peak_bytes.get(key, ()), default=None),
            note=common | {name: value for name, value in own.items() if value},
        )
    return found
