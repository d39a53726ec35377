"""Whether a comparison passes as a gate: only if every selected case was cleared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..cases.selection import compile_patterns, is_selected, names_of
from ..engine.comparison import Comparison, is_too_noisy
from ..errors import UsageError
from ..options import Allowances
from ..util.console import counted

WORSE_STATUS, UNJUDGED_STATUS = 1, 4


class Objection(StrEnum):
    """Why a case is not cleared. Of several, the first counts."""

    regression = "regression"
    output = "output"
    runs_on_neither = "runs_on_neither"
    stopped = "stopped"
    noise = "noise"


# Each objection's exit status, and how it reads after "3 cases".
_MEANINGS = {
    Objection.runs_on_neither: (UsageError.exit_status, "of your own ran on neither build"),
    Objection.regression: (WORSE_STATUS, "got worse"),
    Objection.output: (WORSE_STATUS, "gave another output (if that is meant, --allow-output)"),
    Objection.stopped: (UNJUDGED_STATUS, "had no verdict when time ran out"),
    Objection.noise: (
        UNJUDGED_STATUS,
        "stayed too noisy to clear (if it always is, --allow-noise)",
    ),
}


@dataclass(frozen=True)
class Decision:
    status: int
    # The first line of the report.
    summary: str
    uncleared: Sequence[tuple[Comparison, Objection]] = ()

    def as_json(self) -> dict[str, Any]:
        cases = [names_of(result.workload) | {"because": why} for result, why in self.uncleared]
        return {"passed": not self.status, "summary": self.summary, "uncleared": cases}


class Gate:
    def __init__(self, threshold: float, allowances: Allowances) -> None:
        # A change that is known to lie below twice the threshold is "about the threshold".
        self._most_ratio = (1 + threshold) ** 2
        self._may_differ = compile_patterns(allowances.allow_output or ())
        self._may_be_noisy = compile_patterns(allowances.allow_noise or ())

    def objections(self, results: Sequence[Comparison]) -> list[tuple[Comparison, Objection]]:
        blame_machine = self._is_machine_noisy(results)
        found = ((result, self._objection(result, blame_machine)) for result in results)
        return [(result, why) for result, why in found if why]

    def decide(self, results: Sequence[Comparison]) -> Decision:
        uncleared = self.objections(results)
        counts = Counter(why for _, why in uncleared)
        found = [
            (status, f"{counted(counts[why], 'case')} {text}")
            for why, (status, text) in _MEANINGS.items()
            if counts[why]
        ]
        if counts[Objection.noise] and self._is_machine_noisy(results):
            noisy = counted(counts[Objection.noise], "case")
            found[-1] = UNJUDGED_STATUS, f"the machine is too noisy to judge {noisy}"
        timed = sum(not _is_untimed(result) for result in results)
        if results and not timed:
            found.insert(0, (UsageError.exit_status, "nothing was measured"))
        selected = f"{counted(len(results), 'case')} selected"
        if found:
            reasons = "; ".join(text for _, text in found)
            return Decision(found[0][0], f"Gate failed: {reasons}. {selected}.", uncleared)
        rest = f", and {len(results) - timed:,} that neither build runs" * (timed < len(results))
        return Decision(0, f"Gate passed: {selected}, {timed:,} cleared{rest}.")

    def _is_machine_noisy(self, results: Sequence[Comparison]) -> bool:
        return is_too_noisy([result for result in results if not self._is_known_noisy(result)])

    def _is_known_noisy(self, result: Comparison) -> bool:
        return bool(self._may_be_noisy) and is_selected(self._may_be_noisy, result.workload)

    def _objection(self, result: Comparison, blame_machine: bool) -> Objection | None:
        may_differ = self._may_differ and is_selected(self._may_differ, result.workload)
        if result.is_regression:
            return Objection.regression
        if result.output_change and not may_differ:
            return Objection.output
        if result.inconclusive_because == "stopped":
            return Objection.stopped
        if _is_untimed(result):
            # Every build lacks some of the suite, but a user's own case is then a mistake.
            return None if result.workload.in_suite else Objection.runs_on_neither
        is_noisy = result.inconclusive_because == "noise"
        highest = result.interval[1] if result.interval else float("inf")
        time_in_doubt = is_noisy and (blame_machine or highest > self._most_ratio)
        grew = (result.new_bytes or 0) > (result.base_bytes or 0) * self._most_ratio
        in_doubt = time_in_doubt or (grew and result.memory_verdict is None)
        return Objection.noise if in_doubt and not self._is_known_noisy(result) else None


def _is_untimed(result: Comparison) -> bool:
    return result.base_seconds is None and result.new_seconds is None
