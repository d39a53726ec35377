"""Makes asv select cases as mxbench does: within a tier, and by alias too."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from typing import Any

from asv.benchmarks import Benchmarks

from ..cases.patterns import Pattern
from ..cases.selection import compile_patterns, matches
from ..errors import UsageError
from ..suite.core.declare.workload import TIERS, in_tier


def discover(asv_discover: Callable[..., Benchmarks], *args: Any, **options: Any) -> Benchmarks:
    patterns, tier = compile_patterns(_as_list(options.pop("regex", None))), tier_from_environment()
    return _narrowed(asv_discover(*args, **options), patterns, tier)


def load(asv_load: Callable[..., Benchmarks], conf: Any, regex: Any = None) -> Benchmarks:
    """`asv show` would print nothing, and succeed, when its pattern matches no benchmark."""
    if not (texts := _as_list(regex)):
        return asv_load(conf)
    patterns = compile_patterns(texts)
    if not (benchmarks := _narrowed(asv_load(conf), patterns, None)):
        raise UsageError(f"No stored benchmark matches -b {' -b '.join(texts)}")
    return benchmarks


def _narrowed(benchmarks: Benchmarks, patterns: list[Pattern], tier: str | None) -> Benchmarks:
    """asv itself would fail on a pasted name, and never give up on a slow pattern."""
    for name, benchmark in benchmarks._all_benchmarks.items():
        cases = [", ".join(values) for values in itertools.product(*benchmark["params"])]
        # An ordinary asv benchmark has no tiers, and runs in any.
        tiers = benchmark.get("tiers") if tier else None
        chosen = [
            index
            for index, case in enumerate(cases)
            if (not tiers or in_tier(tiers[index], str(tier)))
            and matches(patterns, name, case, benchmark.get("aliases", ()))
        ]
        benchmarks.benchmark_selection[name] = chosen if benchmark["params"] else None
        if not chosen:
            benchmarks.pop(name, None)
    return benchmarks


def _as_list(regex: str | list[str] | None) -> list[str]:
    return [regex] if isinstance(regex, str) else regex or []


def tier_from_environment() -> str:
    tier = os.environ.get("MXBENCH_TIER", "default").lower()
    if tier not in TIERS:
        raise UsageError(f"MXBENCH_TIER is {tier!r}; the tiers are {', '.join(TIERS)}")
    return tier
