"""The lines around a comparison's tables: the counts, and the conditions that they hold under."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..builds import differences
from ..builds.labels import labels
from ..engine.comparison import Comparison, is_too_noisy
from ..engine.target import Target
from ..suite.core.worker.settings import Settings
from ..util.console import counted
from ..util.formats import printable
from .gate import Decision

# The verdicts, with `inconclusive` told apart by its reason.
OUTCOMES = (
    *("slower", "faster", "same", "at the threshold", "too noisy", "not finished"),
    *("failed", "unsupported"),
)
_DOUBTS = {"threshold": "at the threshold", "noise": "too noisy", "stopped": "not finished"}
_MOST_NAMED_CASES, _MOST_LINE = 10, 300


@dataclass(frozen=True)
class Conditions:
    """What a reader needs to repeat a comparison."""

    base: Target
    new: Target
    threshold: float
    # None if a cluster's workers measured.
    cpu: str | None
    command: str

    @property
    def names(self) -> list[str]:
        """Short names of the two sides, with the settings that tell them apart."""
        builds = labels([self.base.build.name, self.new.build.name])
        sides = self.base.settings, self.new.settings
        own = [_words_only_of(side, other) for side, other in (sides, sides[::-1])]
        return [f"{b} ({words})" if words else b for b, words in zip(builds, own, strict=True)]

    @property
    def build_changes(self) -> differences.Differences:
        return differences.between(self.base.build.description, self.new.build.description)

    def as_json(self) -> dict[str, Any]:
        sides = {"base": self.base, "new": self.new}
        return {
            **{side: target.build.name for side, target in sides.items()},
            **{f"{side}_settings": _fields(target.settings) for side, target in sides.items()},
            "build_changes": self.build_changes.as_json(),
            "threshold": self.threshold,
            "cpu": self.cpu,
        }


def outcome(result: Comparison) -> str:
    return _DOUBTS.get(result.inconclusive_because or "", result.verdict)


def warnings(results: Sequence[Comparison], decision: Decision | None = None) -> list[str]:
    """What a reader must know before any figure."""
    counts, lines = Counter(map(outcome, results)), [decision.summary] if decision else []
    if is_too_noisy(results):
        measured = counted(sum(result.ratio is not None for result in results), "case")
        lines.append(
            f"This machine is too noisy to judge: {counts['too noisy']:,} of {measured} got no "
            "verdict. Stop other work, or raise --threshold."
        )
    if counts["not finished"]:
        lines.append(
            f"Stopped early: {counts['not finished']:,} of {counted(len(results), 'case')} "
            "got no verdict."
        )
    on_neither = [r for r in results if r.detail and r.base_seconds is r.new_seconds is None]
    if own := [result for result in on_neither if not result.workload.in_suite]:
        lines += [
            printable(f"Runs on neither build: {r.operator} {r.case}: {r.detail}"[:_MOST_LINE])
            for r in own[:_MOST_NAMED_CASES]
        ]
    elif results and len(on_neither) == len(results):
        lines.append("Nothing was measured: none of the chosen cases runs on either build.")
    return lines


def headline(results: Sequence[Comparison], conditions: Conditions) -> str:
    verdicts = Counter[str](result.verdict for result in results)
    outcomes = Counter(map(outcome, results))
    doubts = ", ".join(f"{outcomes[why]} {why}" for why in _DOUBTS.values() if outcomes[why])
    told = [
        f"{verdicts[verdict]} {verdict}" + (f" ({doubts})" if verdict == "inconclusive" else "")
        for verdict in ("slower", "faster", "same", "inconclusive", "failed", "unsupported")
        if verdicts[verdict] or verdict in ("slower", "faster")
    ]
    besides = {
        "no longer running": sum(result.is_lost for result in results),
        "with a new leak": sum(result.newly_leaks for result in results),
        "with more memory": sum(result.memory_verdict == "larger" for result in results),
        "with another output": sum(result.output_change is not None for result in results),
    }
    also = "".join(f" {count} {what}." for what, count in besides.items() if count)
    base, new = conditions.names
    return f"{new} against {base}: {', '.join(told)}.{also}"


def condition_lines(results: Sequence[Comparison], conditions: Conditions) -> list[str]:
    sides = conditions.base.settings.describe(), conditions.new.settings.describe()
    settings = sides[0] if sides[0] == sides[1] else f"base: {sides[0]}; new: {sides[1]}"
    lines = [
        f"Measured on {conditions.cpu or 'a cluster'}; {settings}; "
        f"threshold {100 * conditions.threshold:g}%; {_clocks(results)}."
    ]
    if calls := [result.calls for result in results if result.verdict == "same"]:
        # A cost that only one call in many more pays can hide from these.
        lines.append(f"Each 'same' rests on at least {counted(min(calls), 'timed call')} a side.")
    changes = conditions.build_changes
    if changes.phrases:
        lines.append(f"The new build differs: {', '.join(changes.phrases)}.")
    if not changes.complete and conditions.base.build.name != conditions.new.build.name:
        lines.append("A build before 1.5 lists no features: only what its binary tells is known.")
    return lines


def _clocks(results: Sequence[Comparison]) -> str:
    on_cpu = sum(result.clock == "cpu" for result in results)
    if not on_cpu:
        return "wall clock"
    return f"CPU clock for {counted(on_cpu, 'case')}, as other work took the core"


def _words_only_of(settings: Settings, other: Settings) -> str:
    words = settings.describe().split(", ")
    return ", ".join(word for word in words if word not in other.describe().split(", "))


def _fields(settings: Settings) -> dict[str, Any]:
    return vars(settings) | {"variables": dict(settings.variables)}
