"""Makes asv select cases as mxbench does: within a tier, and by alias too."""

from __future__ import annotations

import functools
import itertools
import os
from collections.abc import Callable, Sequence
from typing import Any

from asv.benchmarks import Benchmarks

from ..cases.selection import all_workloads, compile_patterns, matches
from ..errors import UsageError
from ..suite.core.declare.workload import TIERS, Workload, in_tier, memory_name

# Taken before the plugin replaces it.
_asv_load = Benchmarks.load


class Selection:
    """What `-b` and the tier choose."""

    def __init__(self, conf: Any, regex: str | list[str] | None, in_any_tier: bool = False) -> None:
        self._conf = conf
        self.texts = [regex] if isinstance(regex, str) else regex or []
        self._patterns = compile_patterns(self.texts)
        self.tier = None if in_any_tier else os.environ.get("MXBENCH_TIER", "default").lower()
        if self.tier not in (None, *TIERS):
            raise UsageError(f"MXBENCH_TIER is {self.tier!r}; the tiers are {', '.join(TIERS)}")

    def takes(self, name: str, case: Sequence[str], tier: str | None, aliases: Any = ()) -> bool:
        fits = in_tier(tier, self.tier) if tier and self.tier else True
        return fits and matches(self._patterns, name, ", ".join(case), aliases)

    def workloads(self) -> list[Workload]:
        """Those that builds take turns on. One sweep gives a case's time and its memory."""
        return [
            w
            for w in all_workloads(self._conf.workspace.suite_dir)
            if self.in_tier(w)
            and any(self.takes(n, w.params, None, w.aliases) for n in _series_of(w))
        ]

    def in_tier(self, workload: Workload) -> bool:
        """An ordinary asv benchmark has no tiers, and runs in any."""
        return workload.axes is not None or not self.tier or in_tier(workload.tier, self.tier)

    @functools.cached_property
    def swept_names(self) -> set[str]:
        suite = all_workloads(self._conf.workspace.suite_dir)
        return {name for workload in suite for name in _series_of(workload)}

    @functools.cached_property
    def benchmarks(self) -> Benchmarks:
        """Of all kinds, from the stored list."""
        return self.narrowed(_asv_load(self._conf))

    def narrowed(self, benchmarks: Benchmarks) -> Benchmarks:
        """asv itself would fail on a pasted name, and never give up on a slow pattern."""
        for name, benchmark in list(benchmarks.items()):
            cases = itertools.product(*benchmark["params"])
            tiers = benchmark.get("tiers") or itertools.repeat(None)
            chosen = [
                index
                for index, (case, tier) in enumerate(zip(cases, tiers, strict=False))
                if self.takes(name, case, tier, benchmark.get("aliases", ()))
            ]
            benchmarks.benchmark_selection[name] = chosen if benchmark["params"] else None
            if not chosen:
                del benchmarks[name]
        return benchmarks


def discover(asv_discover: Callable[..., Any], conf: Any, *args: Any, **options: Any) -> Benchmarks:
    selection = Selection(conf, options.pop("regex", None))
    return selection.narrowed(asv_discover(conf, *args, **options))


def load(conf: Any, regex: Any = None) -> Benchmarks:
    """`asv show` would print nothing, and succeed, when its pattern matches no benchmark."""
    selection = Selection(conf, regex, in_any_tier=True)
    if selection.texts and not selection.benchmarks:
        raise UsageError(f"No stored benchmark matches -b {' -b '.join(selection.texts)}")
    return selection.benchmarks


def _series_of(workload: Workload) -> list[str]:
    return [workload.benchmark, *[memory_name(workload.benchmark)] * workload.has_memory_series]
