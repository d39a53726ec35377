"""Has asv's own runner take what gives no call to take turns on: `track_` and such, and profiles.

It runs into a scratch record, from which only what is sound reaches the stored file.
"""

from __future__ import annotations

import itertools
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from asv import runner, util
from asv.benchmarks import Benchmarks
from asv.commands.run import Run
from asv.console import log
from asv.results import Results

from ..errors import BuildError
from ..history import asv_format
from ..util import disk, interrupts
from .asv_environment import MxnetEnvironment
from .existing import Params, stored_values

_IMPORT_FAILED = "asv: benchmark suite import failed"


def narrowed(benchmarks: Benchmarks, keeps: Callable[[str, Params], bool]) -> Benchmarks:
    """Those of the selected cases that `keeps` accepts."""
    rest = benchmarks.filter_out(())
    for name, benchmark in benchmarks.items():
        cases = list(itertools.product(*benchmark["params"]))
        kept = [i for i in benchmarks.benchmark_selection[name] or [0] if keeps(name, cases[i])]
        rest.benchmark_selection[name] = kept if benchmark["params"] else None
        if not kept:
            del rest[name]
    return rest


class AsvRunner:
    """On one build."""

    def __init__(self, environment: MxnetEnvironment, commit: str, args: Namespace) -> None:
        self._environment, self._args = environment, args
        environment.choose(commit)

    def measure(self, benchmarks: Benchmarks, stored: Results) -> bool:
        """Adds the values to `stored`, and tells whether any case failed."""
        found = self._run(benchmarks, quick=self._args.quick)
        for name, benchmark in benchmarks.items():
            self._add(stored, found, benchmark, benchmarks.benchmark_selection[name])
        if most := getattr(self._args, "durations", 0):
            log.info(Run.format_durations(found.duration, most))
        return bool(_failed(benchmarks, found))

    def profile(self, benchmarks: Benchmarks, stored: Results) -> None:
        """Adds a profile to each benchmark, whose values stay as they are."""
        stored._profiles.update(self._run(benchmarks, quick=True, profile=True)._profiles)

    def _run(self, benchmarks: Benchmarks, **options: bool) -> Results:
        """A process may have been killed from outside, so a failure counts only if it repeats."""
        found, args = Results.unnamed(), self._args
        for _ in range(2):
            try:
                runner.run_benchmarks(
                    benchmarks,
                    self._environment,
                    found,
                    args.show_stderr,
                    extra_params=args.attribute,
                    record_samples=True,
                    append_samples=True,
                    launch_method=self._environment.launch_method(args.launch_method),
                    **options,
                )
            except (RuntimeError, ConnectionError) as error:
                # asv raises these at Ctrl-C, and when the fork server has died.
                disk.rule_out_as_cause(str(error))
                raise util.UserError(f"{error}\nThe same command resumes.") from None
            interrupts.stop_if_pressed()
            benchmarks = _failed(benchmarks, found)
            if not benchmarks:
                break
            disk.rule_out_as_cause("\n".join(found.stderr.values()))
        if _IMPORT_FAILED in found.stderr.values():
            raise BuildError("The suite could not be imported on this build; -e shows why")
        return found

    def _add(
        self, stored: Results, found: Results, benchmark: dict[str, Any], selected: list[int] | None
    ) -> None:
        name, axes = benchmark["name"], benchmark["params"]
        values, samples = found.get_result_value(name, axes), found.get_result_samples(name, axes)
        numbers = [stats and stats.get("number") for stats in found.get_result_stats(name, axes)]
        places = selected or [0]
        if stored.benchmark_version.get(name) == benchmark["version"]:
            # A value that the same code once gave is better than none.
            old = stored.get_result_value(name, axes)
            places = [i for i in places if not util.is_na(values[i]) or util.is_na(old[i])]
        asv_format.add_result(
            stored,
            benchmark,
            runner.BenchmarkResult(values, samples, [n or None for n in numbers], 0, "", None),
            places,
            duration=found.duration.get(name),
            record_samples=self._args.record_samples or self._args.append_samples,
            append_samples=self._args.append_samples,
        )


def log_selected(
    asv_log: Callable[..., None], results: Results, benchmark: dict[str, Any], **options: Any
) -> None:
    """asv would print a row for each case that was not selected."""
    asv_log(
        results, benchmark | {"params": results.get_result_params(benchmark["name"])}, **options
    )


def _failed(benchmarks: Benchmarks, found: Results) -> Benchmarks:
    return narrowed(benchmarks, lambda name, case: stored_values(found, name)[case] is None)
