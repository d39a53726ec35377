"""The causes that a case's readings support, and the switch that cures it."""

from __future__ import annotations

from dataclasses import dataclass

from . import shares
from .readings import Inspection, Pair, Readings, Switch

# These say where the time goes, and are given only when nothing says why.
PLACES = ("kernel", "overhead")
# A call may read a scalar or a shape on the host without computing there.
_LEAST_HOST_BYTES = 64
LEAST_PAGE_FAULTS = 8
# A workaround must win back this much of a slowdown, and not only slow the base down.
_LEAST_RECOVERED = 1 / 3


@dataclass(frozen=True)
class Experiment:
    switch: Switch
    removed: shares.Share
    # Each build's time under the switch, or why there is none.
    seconds: Pair[float] | None
    failure: str | None


@dataclass(frozen=True)
class Diagnosis:
    # The most telling first. None is a valid answer.
    causes: tuple[str, ...]
    experiments: tuple[Experiment, ...]
    cure: Experiment | None

    @property
    def tells_why(self) -> bool:
        return any(cause not in PLACES for cause in self.causes)


def diagnose(readings: Readings) -> Diagnosis:
    planned = (_experiment(readings, switch) for switch in readings.switches)
    experiments = tuple(found for found in planned if found.seconds or found.failure)
    proven = [experiment for experiment in experiments if experiment.removed.is_most == "yes"]
    causes = ["leak"] if _leak_changed(readings) else []
    if readings.confirmed:
        causes += [experiment.switch.cause for experiment in proven]
        seen = {
            "page_faults": _page_faults_hold_it(readings),
            "storage_fallback": _falls_back_to_dense(readings),
            "host_fallback": _falls_back_to_host(readings),
            "onednn_kernel": _onednn_chose_otherwise(readings, experiments),
        }
        causes += [cause for cause, holds in seen.items() if holds]
        if set(causes) <= {"leak"}:
            causes += _place(readings)
    cures = [experiment for experiment in proven if _cures(readings, experiment)]
    # Switches are listed from the widest to the narrowest, which costs least elsewhere.
    return Diagnosis(tuple(causes), experiments, cures[-1] if cures else None)


def system_seconds(readings: Readings) -> Pair[float]:
    base, new = readings.inspections
    return Pair(base.system_share * readings.seconds.base, new.system_share * readings.seconds.new)


def copies_to_host(inspection: Inspection) -> bool:
    return inspection.host_bytes >= _LEAST_HOST_BYTES


def wins_back_enough(readings: Readings, seconds: float) -> bool:
    """Whether a workaround with which the new build takes this long is worth naming."""
    step = readings.seconds.new - readings.seconds.base
    return step > 0 and readings.seconds.new - seconds >= _LEAST_RECOVERED * step


def _experiment(readings: Readings, switch: Switch) -> Experiment:
    failure = readings.failures.get(switch)
    seconds = None if failure else shares.seconds_under(readings, switch)
    return Experiment(switch, shares.removed_by(readings, switch), seconds, failure)


def _is_most(readings: Readings, part: Pair[float]) -> bool:
    return readings.step_of(part) > shares.MOST * readings.step_of(readings.seconds)


def _leak_changed(readings: Readings) -> bool:
    """A leak is a change by itself, even where it costs no time. It explains no gain."""
    leaks = [inspection.leaked_bytes > 0 for inspection in readings.inspections]
    return leaks[0] != leaks[1] and (not readings.confirmed or leaks[readings.slow])


def _page_faults_hold_it(readings: Readings) -> bool:
    slow, fast = (readings.inspections[side].page_faults for side in (readings.slow, readings.fast))
    return slow >= 2 * fast + LEAST_PAGE_FAULTS and _is_most(readings, system_seconds(readings))


def _falls_back_to_dense(readings: Readings) -> bool:
    slow, fast = (readings.inspections[side] for side in (readings.slow, readings.fast))
    only_there = set(slow.dense_fallbacks) - set(fast.dense_fallbacks)
    return bool(only_there) and shares.in_kernels(readings).is_most == "yes"


def _falls_back_to_host(readings: Readings) -> bool:
    """Either way round: NumPy can be the faster of the two implementations."""
    base, new = readings.inspections
    if copies_to_host(base) == copies_to_host(new):
        return False
    return base.kernels != new.kernels or shares.outside_kernels(readings).is_most == "yes"


def _onednn_chose_otherwise(readings: Readings, experiments: tuple[Experiment, ...]) -> bool:
    """Some operators, such as quantised ones, can't run without oneDNN, so no switch can tell."""
    if any(e.switch.cause == "onednn" and e.removed.is_most != "unclear" for e in experiments):
        return False
    base, new = (inspection.primitives for inspection in readings.inspections)
    if not base or not new or base[0].implementation == new[0].implementation:
        return False
    spent = Pair(
        base[0].share_of_call * readings.seconds.base, new[0].share_of_call * readings.seconds.new
    )
    return _is_most(readings, spent)


def _place(readings: Readings) -> list[str]:
    found = {"kernel": shares.in_kernels(readings), "overhead": shares.outside_kernels(readings)}
    return [place for place, share in found.items() if share.is_most == "yes"]


def _cures(readings: Readings, experiment: Experiment) -> bool:
    return bool(experiment.seconds and wins_back_enough(readings, experiment.seconds.new))
