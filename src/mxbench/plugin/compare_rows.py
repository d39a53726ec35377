"""The rows of `asv compare` and `asv continuous`. Their marks are the verdicts of the site."""

from __future__ import annotations

import math
from argparse import Namespace
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from asv.commands.compare import _is_result_better
from asv.results import Results
from asv.util import human_value, is_na
from asv_runner.statistics import get_err

from ..history import asv_format
from ..history.rule import TimeRule
from ..incidents.stored_series import StoredSeries
from ..suite.core.asv.names import case_label
from ..suite.core.declare.workload import memory_name
from .existing import Params, stored_values

# For what the history does not judge, unless another is given.
ASVS_FACTOR = 1.1
# asv's marks, by the codes of the site's verdicts. A leak counts as a failure.
_MARKS = {"s": "+", "f": "-", "l": "!", "p": "*"}


class Value(NamedTuple):
    # None stands for failed, and NaN for skipped or not run.
    number: Any = math.nan
    stats: dict[str, float] | None = None
    samples: list[float] | None = None
    version: str | None = None


class Row(NamedTuple):
    benchmark: str
    case: Params
    series: str
    unit: str | None
    before: Value
    after: Value
    mark: str = " "
    # What each call has started to leave allocated.
    leaked_bytes: int = 0

    @property
    def name(self) -> str:
        return f"{self.benchmark}({', '.join(self.case)})" if self.case else self.benchmark

    @property
    def has_both(self) -> bool:
        return all(_is_number(value.number) for value in (self.before, self.after))

    @property
    def ratio(self) -> float | None:
        if not (self.has_both and self.before.number):
            return None
        return self.after.number / self.before.number or math.ulp(0)

    @property
    def texts(self) -> list[str]:
        return [
            human_value(v.number, self.unit, err=get_err(v.number, v.stats) if v.stats else None)
            for v in (self.before, self.after)
        ]

    def exceeds(self, factor: float) -> bool:
        if not self.has_both:
            return False
        least, most = sorted((self.before.number, self.after.number))
        return bool(least < most / factor)


def rows_of(
    files: list[Results | None],
    series: StoredSeries | None,
    units: Mapping[str, str | None],
    args: Namespace,
) -> Iterator[Row]:
    """One series' rows, from its file of either build. `series` holds the history around them."""
    old, new = (dict(_values(results)) if results else {} for results in files)
    name = next(results.env_name for results in files if results)
    judge = (
        _Judge(series, args.factor, *files) if series and all(files) and args.use_stats else None
    )
    for key in sorted({*old, *new}):
        row = Row(*key, name, units.get(key[0]), old.get(key, Value()), new.get(key, Value()))
        if mark := _mark_without_numbers(row):
            yield row._replace(mark=mark)
        else:
            yield (judge and judge.marked(row)) or row._replace(mark=_asvs_mark(row, args))


class _Judge:
    def __init__(self, series: StoredSeries, factor: float | None, before: Any, after: Any) -> None:
        """A factor takes the place of the threshold at which the site judges."""
        if factor:
            series.rule = TimeRule(series.timelines.cases, factor - 1)
        self._factor = factor or 1
        self._series, self._commits = series, (before.commit_hash, after.commit_hash)
        timings = filter(asv_format.is_timing, after.get_all_result_keys())
        self._timing_of = {
            name: timing for timing in timings for name in (memory_name(timing), timing)
        }

    def marked(self, row: Row) -> Row | None:
        """None for a kind of benchmark that the history does not judge."""
        key = self._timing_of.get(row.benchmark, ""), case_label(row.case)
        points = [self._series.points(key).get(commit) for commit in self._commits]
        if not (points[0] and points[1]):
            return None
        if key[0] == row.benchmark:
            code = self._series.verdicts(*self._commits, [key])
            # A bisection's verdict has a say too, and knows nothing of the factor.
            if code in "sf" and not row.exceeds(self._factor):
                return row
            leaked = points[1].leaked_bytes if code == "l" else 0
            return row._replace(mark=_MARKS.get(code, " "), leaked_bytes=leaked)
        changed = key in self._series.rule.memory_changed(*self._commits)
        return row._replace(mark="-+"[row.after.number > row.before.number] if changed else " ")


def _values(results: Results) -> Iterator[tuple[tuple[str, Params], Value]]:
    for name in results.get_all_result_keys():
        axes, version = results.get_result_params(name), results.benchmark_version.get(name)
        figures = results.get_result_stats(name, axes), results.get_result_samples(name, axes)
        for (case, number), *rest in zip(
            stored_values(results, name).items(), *figures, strict=True
        ):
            yield (name, case), Value(number, rest[0], rest[1], version)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not is_na(value)


def _mark_without_numbers(row: Row) -> str | None:
    if len({row.before.version, row.after.version} - {None}) > 1:
        return "x"
    if (row.before.number is None) != (row.after.number is None):
        return "!" if row.after.number is None else "*"
    return None if row.has_both else " "


def _asvs_mark(row: Row, args: Namespace) -> str:
    factor = args.factor or ASVS_FACTOR
    for mark, (low, high) in {"+": (row.before, row.after), "-": (row.after, row.before)}.items():
        figures = (low.stats, low.samples), (high.stats, high.samples)
        if _is_result_better(low.number, high.number, *figures, factor, args.use_stats):
            return mark
    return " "
