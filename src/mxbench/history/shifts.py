"""Changes that no two neighbours prove: a step between noisy builds, or creep over many.

Each stretch of builds between a case's known steps is scanned at every scale for the two places
whose levels differ most clearly. A level pools the builds on its side. The judge has the last word.
"""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import NormalDist, median
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from ..stats.judge import judge
from .pairing import Timeline, are_paired, log_samples
from .rule import Step
from .timelines import CaseKey

Array = NDArray[Any]

# How many builds a level may pool.
_WIDTHS = (1, 4, 16)
# A difference of fewer standard errors is common in a long flat series, and is not followed up.
_WORTH_A_LOOK = 3.5
# The most generations that a pooled difference stands for, as many as a comparison takes at most.
_MOST_GENERATIONS = 48
# A creep's ends are sought among at most this many builds, evenly spaced.
_MOST_ENDS = 128


class _Stretch(NamedTuple):
    """A case's builds in a row, from the place `first` to the place `last` in `_Levels`."""

    key: CaseKey
    first: int
    last: int


def find_shifts(
    cases: Mapping[CaseKey, Timeline], links: Mapping[CaseKey, Mapping[str, str]], threshold: float
) -> Iterator[tuple[Step, Sequence[str]]]:
    """Each shift, with the builds after its `before`, up to its `after`.

    `links` gives each build's predecessor, where no step is known between the two.
    """
    levels = _Levels(threshold)
    stretches = [
        levels.add(key, points, line)
        for key, points in cases.items()
        for line in _lines(points, links[key], threshold)
    ]
    if not stretches:
        return
    levels.sum_up()
    # The cases that were measured together share their false discoveries.
    together = Counter((c, point.run) for points in cases.values() for c, point in points.items())
    while stretches:
        suspicious, stretches = list(levels.scan(stretches)), []
        for stretch, before, after in suspicious:
            before, after = levels.locate(stretch, before, after)
            points, commit = cases[stretch.key], levels.commits[after]
            share = 1 / together[commit, points[commit].run]
            if step := _judged(levels, stretch, points, before, after, share):
                yield step, levels.commits[before + 1 : after + 1]
            rest = stretch._replace(last=before), stretch._replace(first=after)
            stretches += [part for part in rest if part.last - part.first > 1]


def _lines(points: Timeline, links: Mapping[str, str], threshold: float) -> Iterator[list[str]]:
    """The rows of paired builds that differ by the threshold. Each link is in only one row."""
    unused = dict(links)
    for tip in sorted(links.keys() - set(links.values())):
        line = [tip]
        while line[-1] in unused:
            line.append(unused.pop(line[-1]))
        start = 0
        for end in range(1, len(line) + 1):
            if end == len(line) or not are_paired(points, line[end], line[end - 1]):
                times = [points[commit].seconds for commit in line[start:end]]
                if len(times) > 2 and max(times) > min(times) * (1 + threshold):
                    yield line[start:end][::-1]
                start = end


def _judged(
    levels: _Levels, stretch: _Stretch, points: Timeline, before: int, after: int, share: float
) -> Step | None:
    """From the fewest builds that give a verdict. Without one, the step is doubtful."""
    commits = levels.commits[stretch.first : stretch.last + 1]
    count = min(_MOST_GENERATIONS, sum(len(points[c].samples) for c in commits[:_MOST_GENERATIONS]))
    own_change = levels.logs[after] - levels.logs[before]
    # Otherwise it is a step whose place the noise hides.
    is_creep = bool(abs(numpy.diff(levels.logs[before : after + 1])).max() < abs(own_change) / 2)
    doubt = None
    for width in _WIDTHS:
        old, new, error = map(float, levels.compare(before, after, width, *stretch[1:]))
        if levels.clarity(new - old, error) < _WORTH_A_LOOK:
            continue
        # Generations that have this mean and this standard error.
        ratios = [new - old + error * deviation for deviation in _deviations(count)]
        (found,) = judge({0: ratios}, levels.threshold, share).values()
        step = Step(
            *stretch.key,
            "time",
            levels.commits[before],
            levels.commits[after],
            "paired",
            ratio=math.exp(new - old),
            interval=(math.exp(found.low), math.exp(found.high)),
            detail="the figure pools the builds on either side" if width > 1 else None,
            seconds=(math.exp(old), math.exp(new)),
            creep=is_creep,
            doubtful=not (found.is_change and own_change * (new - old) > 0),
        )
        if not step.doubtful:
            return step
        doubt = doubt or step
    return doubt


@functools.cache
def _deviations(count: int) -> list[float]:
    """Evenly spread normal values, whose mean is 0 and has a standard error of 1."""
    quantiles = [NormalDist().inv_cdf((place + 0.5) / count) for place in range(count)]
    return [value * math.sqrt(count) / float(numpy.std(quantiles, ddof=1)) for value in quantiles]


class _Levels:
    """The log times of all stretches, end to end, so that one pass of NumPy scans them all.

    A value has an error of its own, which pooling reduces. It also inherits the error of each
    measurement against an anchor before it, which pooling does not: later values keep that.
    """

    def __init__(self, threshold: float) -> None:
        self.threshold, self._limit = threshold, math.log1p(threshold)
        self.commits: list[str] = []
        self.logs: list[float] = []
        self._own: list[float] = []
        self._inherited: list[float] = []

    def add(self, key: CaseKey, points: Timeline, line: Sequence[str]) -> _Stretch:
        values = [points[commit] for commit in line]
        logs = [math.log(point.seconds) for point in values]
        spreads = [_variance(log_samples(point)) for point in values]
        # A few samples often agree by luck, so none counts as steadier than the case usually is.
        usual = median(spreads)
        errors = [max(s, usual) / len(p.samples) for s, p in zip(spreads, values, strict=True)]
        # Builds may also differ a little in ways that their samples don't show. The bends between
        # three builds in a row tell by how much: for normal noise, their median is 1.65 of it.
        bends = [abs(a - 2 * b + c) for a, b, c in zip(logs, logs[1:], logs[2:], strict=False)]
        scatter = max(median(bends) / 1.65, self._limit / 100) ** 2
        own = 0.0
        for place, (point, error) in enumerate(zip(values, errors, strict=True)):
            inherited = 0.0
            if point.landmark:
                # A landmark takes an inherited error out again, by half the threshold at most in
                # each build. Until then neighbours share it, and so pool less well.
                own = max(2 * error, max(0, math.sqrt(own) - self._limit / 4) ** 2)
            else:
                own = error
                if place and point.anchor != values[place - 1].anchor:
                    inherited = error + errors[place - 1] * (point.anchor != line[place - 1])
            self._own.append(max(own, scatter))
            self._inherited.append(inherited)
        self.commits += line
        self.logs += logs
        return _Stretch(key, len(self.logs) - len(line), len(self.logs) - 1)

    def sum_up(self) -> None:
        """Call it once all stretches are added."""
        self._weights = 1 / numpy.array(self._own)
        self._weight_sums = _running(self._weights)
        self._log_sums = _running(self._weights * self.logs)
        self._inherited_sums = numpy.cumsum(self._inherited)

    def compare(self, before: Any, after: Any, width: int, first: Any, last: Any) -> Sequence[Any]:
        """The levels up to `before` and from `after`, and their difference's standard error."""
        start, end = (
            numpy.maximum(before - width + 1, first),
            numpy.minimum(after + width - 1, last),
        )
        (old, old_weight), (new, new_weight) = self._pool(start, before), self._pool(after, end)
        inherited = self._inherited_sums[end] - self._inherited_sums[start]
        return old, new, numpy.sqrt(1 / old_weight + 1 / new_weight + inherited)

    def clarity(self, change: Any, error: Any) -> Any:
        """By how many standard errors a change beyond the threshold exceeds half of it."""
        return (abs(change) > self._limit) * (abs(change) - self._limit / 2) / error

    def scan(self, stretches: Sequence[_Stretch]) -> Iterator[tuple[_Stretch, int, int]]:
        """For each stretch that is worth a look, the two places that differ most clearly."""
        firsts, lasts = (numpy.array(ends) for ends in list(zip(*stretches, strict=True))[1:])
        counts = lasts - firsts
        offsets = _running(counts).astype(int)
        first, last = numpy.repeat(firsts, counts), numpy.repeat(lasts, counts)
        before = first + numpy.arange(len(first)) - numpy.repeat(offsets[:-1], counts)
        best, best_after = numpy.zeros(len(before)), before + 1
        for power in range(int(counts.max() - 1).bit_length() + 1):
            after = numpy.minimum(before + 2**power, last)
            for width in _WIDTHS:
                old, new, error = self.compare(before, after, width, first, last)
                clarity = self.clarity(new - old, error)
                best_after = numpy.where(clarity > best, after, best_after)
                best = numpy.maximum(best, clarity)
        for n in numpy.flatnonzero(numpy.maximum.reduceat(best, offsets[:-1]) >= _WORTH_A_LOOK):
            place = offsets[n] + best[offsets[n] : offsets[n + 1]].argmax()
            yield stretches[int(n)], int(before[place]), int(best_after[place])

    def locate(self, stretch: _Stretch, before: int, after: int) -> tuple[int, int]:
        """The ends of the ramp that best fits the values around there. A step is the shortest."""
        around = max(after - before, _WIDTHS[-1])
        start, stop = max(before - around, stretch.first), min(after + around, stretch.last) + 1
        logs = numpy.array(self.logs[start:stop])
        steps = numpy.arange(len(logs) - 1)
        ends = numpy.linspace(0, len(logs) - 1, min(len(logs), _MOST_ENDS)).round().astype(int)
        lows, highs = (ends[side] for side in numpy.triu_indices(len(ends), 1))
        lows, highs = numpy.concatenate([steps, lows]), numpy.concatenate([steps + 1, highs])
        fits = _ramp_fits(logs, self._weights[start:stop], lows, highs)
        ramp, step = fits.argmax(), fits[: len(steps)].argmax()
        # One build is blamed if that fits about as well, and it makes most of the change itself.
        most = (logs[step + 1] - logs[step]) / (logs[highs[ramp]] - logs[lows[ramp]] or 1) > 0.5
        chosen = step if most and fits[ramp] - fits[step] < _WORTH_A_LOOK**2 else ramp
        return start + int(lows[chosen]), start + int(highs[chosen])

    def _pool(self, first: Any, last: Any) -> tuple[Any, Any]:
        weight = self._weight_sums[last + 1] - self._weight_sums[first]
        return (self._log_sums[last + 1] - self._log_sums[first]) / weight, weight


def _ramp_fits(logs: Array, weights: Array, lows: Array, highs: Array) -> Array:
    """The weighted squares that each ramp explains: 0 up to its low end, and 1 from its high."""
    places, centred = numpy.arange(len(logs)), logs - numpy.average(logs, weights=weights)

    def within(values: Array) -> Array:
        sums = _running(weights * values)
        return numpy.asarray(sums[highs + 1] - sums[lows + 1])

    def beyond(values: Array) -> Array:
        return numpy.asarray((weights * values).sum() - _running(weights * values)[highs + 1])

    ones, length = numpy.ones(len(logs)), highs - lows
    count, first_moment, top = within(ones), within(places), beyond(ones)
    total = (first_moment - lows * count) / length + top
    squares = (within(places**2) - 2 * lows * first_moment + lows**2 * count) / length**2 + top
    product = (within(places * centred) - lows * within(centred)) / length + beyond(centred)
    return numpy.asarray(product**2 / (squares - total**2 / weights.sum()))


def _running(values: Array) -> Array:
    """The sums of the values before each place, and at last of all."""
    return numpy.concatenate([[0], numpy.cumsum(values)])


def _variance(values: Sequence[float]) -> float:
    mean = sum(values) / len(values)
    return sum([(value - mean) ** 2 for value in values]) / max(1, len(values) - 1)
