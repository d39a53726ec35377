"""asv's `--skip-existing` options, case by case. Its own skip a benchmark that has any result."""

from __future__ import annotations

import itertools
import math
from argparse import Namespace
from dataclasses import dataclass
from typing import Any

from asv.benchmarks import Benchmarks
from asv.results import Results


@dataclass(frozen=True)
class SkipExisting:
    successful: bool
    failed: bool

    @classmethod
    def taken_from(cls, args: Namespace) -> SkipExisting:
        """Reads the options and clears them, so that asv does not act on them too."""
        names = ("skip_existing", "skip_existing_successful", "skip_existing_failed")
        either, successful, failed = (getattr(args, name, False) for name in names)
        vars(args).update(dict.fromkeys(names, False))
        return cls(either or successful, either or failed)

    def __bool__(self) -> bool:
        return self.successful or self.failed

    def rest(self, benchmarks: Benchmarks, stored: Results) -> Benchmarks:
        """The selected cases that are still to be run."""
        rest = benchmarks.filter_out(())
        for name in stored.get_result_keys(benchmarks):
            params = benchmarks[name]["params"]
            done = self._done(stored, name, params)
            selected = benchmarks.benchmark_selection[name] if params else [0]
            undone = [position for position in selected if position not in done]
            if not undone:
                del rest[name]
            elif params:
                rest.benchmark_selection[name] = undone
        return rest

    def _done(self, stored: Results, name: str, params: list[list[str]]) -> set[int]:
        listed = set(itertools.product(*stored.get_result_params(name)))
        cases = enumerate(itertools.product(*params))
        values = stored.get_result_value(name, params)
        return {i for i, case in cases if case in listed and self._skips(values[i], len(params))}

    def _skips(self, value: Any, axes: int) -> bool:
        if value is None:
            return self.failed
        # On several axes, a file has to list the cases that were not selected too, as NaN.
        return self.successful and not (axes > 1 and isinstance(value, float) and math.isnan(value))
