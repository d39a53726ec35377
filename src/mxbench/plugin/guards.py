"""Keeps asv's result files from being cut short, misread, or filled with what never ran."""

from __future__ import annotations

import itertools
import math
from pathlib import Path
from typing import Any

from asv import util
from asv.results import Results

from ..errors import UsageError
from ..store import asv_format, damage


def install() -> None:
    util.write_json = asv_format.write_json
    Results.add_result = asv_format.add_result
    _show_unmeasured_cases_as_absent()
    _remove_samples_by_benchmark()
    _name_damaged_files()
    _set_damaged_files_aside()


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


def _remove_samples_by_benchmark() -> None:
    """asv would take the suite's positions for those in a file, which may list fewer cases."""
    asv_remove_samples = Results.remove_samples

    def remove_samples(results: Results, key: str, selected_idx: list[int] | None = None) -> None:
        one_axis = len(results.get_result_params(key)) == 1
        asv_remove_samples(results, key, None if one_axis else selected_idx)

    Results.remove_samples = remove_samples


def _name_damaged_files() -> None:
    """asv's readers go on after a `UserError`, which only some kinds of damage would raise."""

    def load(path: str, machine_name: str | None = None) -> Results:
        try:
            results = asv_format.load_results(Path(path))
        except UsageError as error:
            raise util.UserError(str(error)) from None
        if machine_name not in (None, results.params.get("machine")):
            raise util.UserError(f"{path} holds the results of another machine than {machine_name}")
        return results

    Results.load = staticmethod(load)


def _set_damaged_files_aside() -> None:
    """Only a command that is about to write the file calls `load_data`. It would abort."""
    asv_load_data = Results.load_data

    def load_data(results: Results, results_dir: str) -> None:
        if damage.read_or_set_aside(Path(results_dir, results._filename), asv_format.load_results):
            asv_load_data(results, results_dir)

    Results.load_data = load_data
