"""Makes asv select cases as mxbench does: within a tier, and by alias too."""

from __future__ import annotations

import os
from typing import Any

from asv.benchmarks import Benchmarks

from ..cases.selection import compile_patterns, matches
from ..errors import UsageError
from ..suite.core.workload import TIERS, in_tier


def install() -> None:
    asv_discover = Benchmarks.discover

    def discover(*args: Any, regex: str | list[str] | None = None, **kwargs: Any) -> Benchmarks:
        regexes = compile_patterns([regex] if isinstance(regex, str) else regex or [])
        tier = tier_from_environment()
        benchmarks = asv_discover(*args, regex=regex, **kwargs)
        for name, benchmark in benchmarks._all_benchmarks.items():
            if "tiers" not in benchmark:
                continue  # a plain asv benchmark of the user's
            cases = zip(benchmark["params"][0], benchmark["tiers"], strict=True)
            chosen = benchmarks.benchmark_selection[name] = [
                index
                for index, (case, own_tier) in enumerate(cases)
                if in_tier(own_tier, tier) and matches(regexes, name, case, benchmark["aliases"])
            ]
            benchmarks.pop(name, None)
            if chosen:
                benchmarks[name] = benchmark
        return benchmarks

    Benchmarks.discover = discover
    _refuse_to_show_nothing()


def _refuse_to_show_nothing() -> None:
    asv_load = Benchmarks.load

    def load(conf: Any, regex: str | list[str] | None = None) -> Benchmarks:
        patterns = [regex] if isinstance(regex, str) else regex or []
        compile_patterns(patterns)
        benchmarks = asv_load(conf, regex=regex)
        if patterns and not benchmarks:
            raise UsageError(f"No stored benchmark matches -b {' -b '.join(patterns)}")
        return benchmarks

    Benchmarks.load = load


def tier_from_environment() -> str:
    tier = os.environ.get("MXBENCH_TIER", "default").lower()
    if tier not in TIERS:
        raise UsageError(f"MXBENCH_TIER is {tier!r}; the tiers are {', '.join(TIERS)}")
    return tier
