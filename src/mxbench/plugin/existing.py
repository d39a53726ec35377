"""asv's `--skip-existing` options, case by case. Its own skip a benchmark that has any result."""

from __future__ import annotations

import functools
import itertools
import math
from argparse import Namespace
from typing import Any

from asv.results import Results

from ..history import asv_format, damage
from ..history.results import Series
from ..suite.core.declare.workload import Workload

Params = tuple[str, ...]


def stored_values(results: Results, name: str) -> dict[Params, Any]:
    """A benchmark's cases that the file lists. None stands for failed, and NaN for skipped."""
    axes = results.get_result_params(name)
    return dict(zip(itertools.product(*axes), results.get_result_value(name, axes), strict=True))


def is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


class Existing:
    """Tells which cases are still due, by what was stored when it was first asked."""

    def __init__(self, series: Series, args: Namespace) -> None:
        given = vars(args).get
        self._skips_successful = given("skip_existing") or given("skip_existing_successful")
        self._skips_failed = given("skip_existing") or given("skip_existing_failed")
        self._read = functools.cache(
            lambda commit: damage.read_or_leave_out(series.path(commit), asv_format.load_results)
        )

    def workload_is_due(self, commit: str, workload: Workload) -> bool:
        return self.is_due(commit, workload.benchmark, workload.version, workload.params)

    def is_due(self, commit: str, name: str, version: str, case: Params) -> bool:
        results = (self._skips_successful or self._skips_failed) and self._read(commit)
        if not results or results.benchmark_version.get(name) != version:
            return True
        values = stored_values(results, name)
        # On several axes, a file has to list the cases that were not selected too, as NaN.
        if case not in values or (len(case) > 1 and is_nan(values[case])):
            return True
        return not (self._skips_failed if values[case] is None else self._skips_successful)
