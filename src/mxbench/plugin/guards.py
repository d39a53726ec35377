"""Keeps asv from losing stored results, or from storing what was never measured."""

from __future__ import annotations

import itertools
import math
from typing import Any

from asv import util
from asv.commands import run as run_command
from asv.console import log
from asv.results import Results

from ..store import asv_format


def install() -> None:
    util.write_json = asv_format.write_json
    Results.add_result = asv_format.add_result
    _show_unmeasured_cases_as_absent()
    _keep_results_of_a_build_that_fails()


def _show_unmeasured_cases_as_absent() -> None:
    """asv would show a case that a file does not list as failed."""
    asv_get_result_value = Results.get_result_value

    def get_result_value(results: Results, key: str, params: list[list[str]]) -> list[Any]:
        stored = set(itertools.product(*results.get_result_params(key)))
        values = zip(
            itertools.product(*params), asv_get_result_value(results, key, params), strict=True
        )
        return [value if case in stored else math.nan for case, value in values]

    Results.get_result_value = get_result_value


def _keep_results_of_a_build_that_fails() -> None:
    """asv would overwrite every stored value with a failure, even if only a download broke."""

    def skip_benchmarks(benchmarks: Any, env: Any, results: Results) -> Results:
        log.warning("The build could not be had, so its stored results are left as they are")
        results.errcode["<build>"] = 1  # asv's exit status then tells of it
        results.save = lambda results_dir: None
        return results

    run_command.skip_benchmarks = skip_benchmarks
