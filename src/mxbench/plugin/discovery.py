"""Makes asv select cases as mxbench does: within a tier, and by alias too."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from asv.benchmarks import Benchmarks

from ..cases.selection import compile_patterns, matches
from ..errors import UsageError
from ..suite.core.workload import TIERS, in_tier


def discover(asv_discover: Callable[..., Benchmarks], *args: Any, **options: Any) -> Benchmarks:
    regexes, tier = compile_patterns(_as_list(options.get("regex"))), tier_from_environment()
    benchmarks = asv_discover(*args, **options)
    for name, benchmark in benchmarks._all_benchmarks.items():
        if "tiers" not in benchmark:
            continue  # It is an ordinary asv benchmark, which asv has selected already.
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


def load(asv_load: Callable[..., Benchmarks], conf: Any, regex: Any = None) -> Benchmarks:
    """`asv show` would print nothing, and succeed, when its pattern matches no benchmark."""
    patterns = _as_list(regex)
    compile_patterns(patterns)
    benchmarks = asv_load(conf, regex=regex)
    if patterns and not benchmarks:
        raise UsageError(f"No stored benchmark matches -b {' -b '.join(patterns)}")
    return benchmarks


def _as_list(regex: str | list[str] | None) -> list[str]:
    return [regex] if isinstance(regex, str) else regex or []


def tier_from_environment() -> str:
    tier = os.environ.get("MXBENCH_TIER", "default").lower()
    if tier not in TIERS:
        raise UsageError(f"MXBENCH_TIER is {tier!r}; the tiers are {', '.join(TIERS)}")
    return tier
