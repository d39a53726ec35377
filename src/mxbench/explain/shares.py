"""How much of a step a switch removes, or the kernels hold, and whether that is most of it.

Each generation of processes gives one share, against its own unswitched pair. A share counts as
"most" only if its whole confidence interval lies above one half.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from ..stats.judge import Estimate
from .readings import Pair, Readings, Switch, SwitchTimes
from .switches import OF_ONEDNN, ONEDNN

Answer = Literal["yes", "no", "unclear"]

MOST = 0.5
MOST_GENERATIONS = 6
# One process can be odd by itself, so no cause rests on a single generation.
_LEAST_GENERATIONS = 2
_CONFIDENCE = 0.9
# Two processes of one build differ by about this much, as a log ratio.
_PROCESS_SPREAD = 0.03
_LEAST_SHARE_SPREAD = 0.1
# Where a switch makes both builds much slower, a step below this share of their time can hide.
_RESOLUTION = 0.02


@dataclass(frozen=True)
class Share:
    value: float
    is_most: Answer
    # Whether another generation has a fair chance to change the answer.
    is_open: bool = False
    # Whether its whole interval lies above nothing.
    is_some: bool = False


def removed_by(readings: Readings, switch: Switch) -> Share:
    shares = [
        _removed(readings, reading.plain, reading.switched[switch])
        for reading in readings.generations
        if switch in reading.switched
    ]
    return _judged(readings, [] if switch in readings.failures else shares)


def in_kernels(readings: Readings) -> Share:
    return _held_by(readings, [(r, r.in_kernels) for r in readings.generations if r.in_kernels])


def outside_kernels(readings: Readings) -> Share:
    parts = [
        (r, Pair(r.plain.base - r.in_kernels.base, r.plain.new - r.in_kernels.new))
        for r in readings.generations
        if r.in_kernels
    ]
    return _held_by(readings, parts)


def open_switches(readings: Readings) -> list[Switch]:
    """Those that another generation should try.

    Each costs two processes. oneDNN is the usual cause, so the rest wait while it may be.
    """
    found = {s: removed_by(readings, s) for s in readings.switches if s not in readings.failures}
    if onednn := found.get(ONEDNN):
        is_likely = onednn.is_open and (onednn.value > MOST or not readings.generations)
        if is_likely or onednn.is_most == "yes":
            found = {switch: found[switch] for switch in found if switch in OF_ONEDNN}
    return [switch for switch, share in found.items() if share.is_open]


def needs_another_generation(readings: Readings) -> bool:
    if not readings.confirmed or len(readings.generations) >= MOST_GENERATIONS:
        return False
    if not readings.generations or open_switches(readings):
        return True
    if any(removed_by(readings, switch).is_most == "yes" for switch in readings.switches):
        return False
    places = in_kernels(readings), outside_kernels(readings)
    splittable = any(reading.in_kernels for reading in readings.generations)
    is_placed = any(place.is_most == "yes" for place in places)
    return splittable and not is_placed and any(place.is_open for place in places)


def seconds_under(readings: Readings, switch: Switch) -> Pair[float] | None:
    """Each build's time under the switch, on the scale of the comparison's times."""
    pairs = [(r.plain, r.switched[switch]) for r in readings.generations if switch in r.switched]
    return _on_scale(readings, pairs)


def seconds_in_kernels(readings: Readings) -> Pair[float] | None:
    pairs = [(r.plain, r.in_kernels) for r in readings.generations if r.in_kernels]
    return _on_scale(readings, pairs)


def _on_scale(
    readings: Readings, pairs: Sequence[tuple[Pair[float], Pair[float]]]
) -> Pair[float] | None:
    if not pairs:
        return None
    return Pair(
        readings.seconds.base * median(other.base / plain.base for plain, other in pairs),
        readings.seconds.new * median(other.new / plain.new for plain, other in pairs),
    )


def _removed(readings: Readings, plain: Pair[float], switched: Pair[float]) -> float:
    """The share of the log ratio that went. Causes multiply, so their shares of that add up.

    The ratio also shrinks when a switch adds the same time to both builds, so that is taken off.
    """
    added = max(0.0, min(after - before for before, after in zip(plain, switched, strict=True)))
    slow, fast = (
        switched[readings.slow] - (1 - _RESOLUTION) * added,
        switched[readings.fast] - added,
    )
    step, compared = (readings.step_of(_logs(pair)) for pair in (plain, readings.seconds))
    return _clipped((step - math.log(slow / fast)) / max(step, compared))


def _held_by(readings: Readings, parts: Sequence[tuple[SwitchTimes, Pair[float]]]) -> Share:
    shares = [readings.step_of(part) / _whole_step(readings, r.plain) for r, part in parts]
    return _judged(readings, [_clipped(share) for share in shares])


def _whole_step(readings: Readings, plain: Pair[float]) -> float:
    """A generation that shows less of the step than the comparison did can't explain all of it."""
    expected = min(plain) * (max(readings.seconds) / min(readings.seconds) - 1)
    return max(readings.step_of(plain), expected)


def _judged(readings: Readings, shares: Sequence[float]) -> Share:
    if not shares:
        return Share(0.0, "unclear", is_open=True)
    spread = _PROCESS_SPREAD / readings.step_of(_logs(readings.seconds))
    found = Estimate.of(shares)
    # The floor under the spread lets one generation rule a switch out. To prove one, the case's
    # own spread must allow it too.
    blended = found.reach(max(spread, _LEAST_SHARE_SPREAD), _CONFIDENCE)
    is_repeated = len(shares) >= _LEAST_GENERATIONS
    least = found.mean - max(blended, found.own_reach(_CONFIDENCE))
    if least > MOST and is_repeated:
        return Share(found.mean, "yes")
    if found.mean + blended < MOST:
        return Share(found.mean, "no", is_some=least > 0)
    return Share(found.mean, "unclear", found.mean > MOST or not is_repeated, least > 0)


def _logs(pair: Pair[float]) -> Pair[float]:
    return Pair(math.log(pair.base), math.log(pair.new))


def _clipped(share: float) -> float:
    return min(1.0, max(0.0, share))
