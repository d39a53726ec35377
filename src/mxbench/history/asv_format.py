"""The reaches into asv that the plugin and the store share."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from asv import runner, util
from asv.benchmarks import Benchmarks
from asv.environment import get_env_name
from asv.results import Results, get_filename

from ..builds.interpreter import PYTHON_VERSION
from ..cases.asv_listing import benchmark_entries
from ..errors import UsageError
from ..suite.core.worker.settings import Settings
from ..util.files import replacing
from ..workspace import Workspace
from . import damage

# Taken before the plugin replaces them.
_asv_add_result = Results.add_result
_asv_load = Results.load
_asv_write_json = util.write_json


def environment_name(series: str, settings: Settings) -> str:
    """Such as `wheel-py3.11` or `wheel-py3.11-MXBENCH_THREADS4`: part of a result file's name."""
    return str(get_env_name(series, PYTHON_VERSION, {}, tagged_variables(settings)))


def bounded_name(environment: str) -> str:
    """A series' name in the names of its files: asv puts a hash in the place of a long one."""
    return Path(get_filename("", "", environment)).stem.removeprefix("-")


def tagged_variables(settings: Settings) -> dict[tuple[str, str], str]:
    return {("nobuild", name): value for name, value in settings.to_environment().items()}


def write_json(path: str | Path, *args: Any, **kwargs: Any) -> None:
    """asv's `write_json`, made atomic."""
    with replacing(Path(path)) as scratch:
        _asv_write_json(str(scratch), *args, **kwargs)


def load_results(path: Path) -> Results:
    """asv's `Results.load`, which raises `Damaged` for whatever its users would trip over."""
    with damage.checking(path):
        try:
            results = _asv_load(str(path))
        except util.UserError as error:
            # Our own reading tells broken JSON and newer formats from the rest.
            if damage.load_versioned(path, "version", Results.api_version)["version"] == 1:
                raise UsageError(str(error)) from None
            raise ValueError(str(error).rpartition("': ")[2]) from None
        own_commit = path.name.startswith(results.commit_hash[:8])
        damage.require(own_commit, f"it holds the results of {results.commit_hash[:8]}")
        for name, values in results._results.items():
            count = len(list(itertools.product(*results.get_result_params(name))))
            fitting = values is None or len(values) == count
            damage.require(fitting, f"{name} does not have one value for each case")
            numbers = all(isinstance(value, int | float | None) for value in values or ())
            damage.require(numbers or not is_timing(name), f"{name} has text for a time")
    return results


def is_timing(benchmark: str) -> bool:
    """By asv's own rule for names: `time_sum`, or `TimeSum`."""
    return bool(re.match(r"time_|Time[A-Z_]", benchmark.rpartition(".")[2]))


def add_result(
    results: Results,
    benchmark: dict[str, Any],
    result: runner.BenchmarkResult,
    selected_idx: Sequence[int] | None = None,
    **options: Any,
) -> None:
    """asv's `Results.add_result`, but the file lists exactly the cases that were ever run.

    asv would store the cases that were not selected as skipped, and drop the stored cases that
    the suite no longer has.
    """
    if len(benchmark["params"]) != 1:
        _asv_add_result(results, benchmark, result, selected_idx=selected_idx, **options)
        return
    (cases,) = benchmark["params"]
    chosen = range(len(cases)) if selected_idx is None else selected_idx
    new = {cases[index]: index for index in chosen}
    old = stored_cases(results, benchmark["name"], benchmark["version"])
    kept = [case for case in dict.fromkeys([*cases, *old]) if case in new or case in old]

    def rearranged(values: list[Any], absent: Any) -> list[Any]:
        return [values[new[case]] if case in new else absent for case in kept]

    _asv_add_result(
        results,
        benchmark | {"params": [kept]},
        result._replace(
            result=rearranged(result.result, math.nan),
            samples=rearranged(result.samples, None),
            number=rearranged(result.number, None),
        ),
        selected_idx=[index for index, case in enumerate(kept) if case in new],
        **options,
    )


def stored_cases(results: Results, name: str, version: str) -> list[str]:
    """The cases of a one-axis benchmark that a file holds, as asv spells them."""
    if name not in results.get_all_result_keys() or results.benchmark_version[name] != version:
        return []
    params = results.get_result_params(name)
    return list(params[0]) if len(params) == 1 else []


def save_benchmark_list(workspace: Workspace) -> None:
    """Write `benchmarks.json` through asv's own discovery, so that `asv run` writes the same."""
    benchmarks = {entry["name"]: entry for entry in benchmark_entries(workspace.suite_dir)}
    path = Benchmarks.get_benchmark_file_path(workspace.results_dir)
    write_json(path, benchmarks, Benchmarks.api_version)
