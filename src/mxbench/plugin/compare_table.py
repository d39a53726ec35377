"""The table of `asv compare` and `asv continuous`: sorted by number, and short on a terminal.

asv still judges every row. We only take its rows before they are printed.
"""

from __future__ import annotations

import contextlib
import io
import math
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from asv.commands.compare import unroll_result
from asv.console import log
from asv.results import iter_results_for_machine_and_hash

from ..errors import UsageError
from .compare_summary import Row, summary

_FORMS = ("summary", "table")
# The benchmark, its parameters, values, statistics, samples and version, the machine, the series.
_Stored = tuple[str, Any, Any, Any, Any, Any, str, str]


class _Table:
    """The state that asv's two patched functions share."""

    def __init__(self) -> None:
        self._order: Callable[[list[str]], Any] | None = None
        self._cells: list[list[str]] = []

    def print_table(
        self, asv_print: Callable[..., Any], conf: Any, before: str, after: str, **options: Any
    ) -> Any:
        sides = []
        for argument, commit in (("resultset_1", before), ("resultset_2", after)):
            given = options.get(argument)
            options[argument] = list(given or _stored(conf, commit, options))
            sides.append(options[argument])
        rows = _rows_by_name(*sides)
        self._cells = []
        self._order = {
            # asv sorts the ratios as text, and for `name` the column of times.
            "ratio": lambda cells: -(rows[cells[-1]].ratio or -math.inf),
            "name": lambda cells: cells[-1],
        }.get(options["sort"])
        if _form() == "table":
            return asv_print(conf, before, after, **options)
        log.flush()
        with contextlib.redirect_stdout(io.StringIO()):
            outcome = asv_print(conf, before, after, **options | {"only_changed": False})
        judged = [
            rows[cells[-1]]._replace(mark=cells[0], texts=cells[1:3]) for cells in self._cells
        ]
        print(summary(conf.workspace, (before, after), judged, options))
        return outcome

    def tabulate(self, asv_tabulate: Callable[..., str], cells: Any, **options: Any) -> str:
        if "Ratio" in options.get("headers", ()):
            cells = sorted(cells, key=self._order) if self._order else cells
            self._cells += cells
        return asv_tabulate(cells, **options)


TABLE = _Table()


def _form() -> str:
    form = os.environ.get("MXBENCH_COMPARE", "").lower()
    if form and form not in _FORMS:
        raise UsageError(f"MXBENCH_COMPARE is {form!r}, and not {' or '.join(_FORMS)}")
    return form or ("summary" if sys.stdout.isatty() else "table")


def _stored(conf: Any, commit: str, options: dict[str, Any]) -> Iterator[_Stored]:
    chosen = options["env_names"]
    for results in iter_results_for_machine_and_hash(conf.results_dir, options["machine"], commit):
        if chosen is None or results.env_name in chosen:
            for name in results.get_all_result_keys():
                params = results.get_result_params(name)
                yield (
                    name,
                    params,
                    results.get_result_value(name, params),
                    results.get_result_stats(name, params),
                    results.get_result_samples(name, params),
                    results.benchmark_version.get(name),
                    results.params["machine"],
                    results.env_name,
                )


def _rows_by_name(before: list[_Stored], after: list[_Stored]) -> dict[str, Row]:
    """The exact values behind each row, by the text of its last column."""
    several = len({stored[-2:] for stored in (*before, *after)}) > 1
    rows: dict[str, Row] = {}
    for side, results in (("before", before), ("after", after)):
        for benchmark, params, values, *_, machine, series in results:
            for name, value in unroll_result(benchmark, params, values):
                key = f"{name} [{machine}/{series}]" if several else name
                row = rows.get(key) or Row(benchmark, name, machine, series)
                rows[key] = row._replace(**{side: value})
    return rows
