"""How far this machine's verdicts can be trusted."""

from __future__ import annotations

import random
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from ..engine.comparison import Comparison, compare
from ..errors import UsageError
from ..history.machine import current_machine
from ..history.results import Series
from ..options import Selection, Setup
from ..util import formats
from ..util.formats import Format
from ..util.progress import Progress
from ..workspace import Workspace
from .stored import save_selftest


@dataclass(frozen=True)
class Score:
    # The slowdown that was injected: 0 for a build against itself.
    injected: float
    cases: int
    slower: int
    faster: int
    same: int
    inconclusive: int
    median_ratio: float | None
    # "cpu" if other work took the core in most cases, or else "wall".
    clock: str = "wall"


@dataclass(frozen=True)
class Selftest:
    """Compares a build with itself, and then with itself held back by `slowdown` on every call."""

    ref: str
    selection: Selection
    setup: Setup
    count: int
    slowdown: float
    threshold: float
    lanes: int | None

    def run(self, workspace: Workspace, machine: str | None, save: bool) -> list[Score]:
        series = Series(workspace, current_machine(machine), self.setup.settings())
        if save:
            series.check_hardware()
        workloads = self.selection.workloads(workspace)
        sample = random.Random(0).sample(workloads, min(self.count, len(workloads)))
        target, scores = self.setup.factory(workspace).for_ref(self.ref), []
        with Progress() as progress:
            for injected in (0.0, self.slowdown):
                slowed = replace(target, slowdown=injected)
                found = compare(target, slowed, sample, progress, self.threshold, lanes=self.lanes)
                scores.append(_score(injected, found))
        if not scores[-1].median_ratio:
            raise UsageError(f"None of the chosen cases runs on {self.ref}")
        if save:
            save_selftest(series, target.build.name, self.threshold, *map(asdict, scores))
        return scores

    def render(self, scores: Sequence[Score], format: Format) -> str:
        null, planted = scores
        if format is not Format.table:
            return formats.render(list(map(asdict, scores)), format, list(asdict(null)))
        return (
            f"False alarms: {null.slower + null.faster} of {null.cases} cases of {self.ref} "
            f"against itself ({null.inconclusive} inconclusive).\n"
            f"Detection: {planted.slower} of {planted.cases} cases made {100 * self.slowdown:g}% "
            f"slower ({planted.inconclusive} inconclusive, {planted.same + planted.faster} missed)."
            f" The median case read as {(planted.median_ratio or 1) - 1:.1%} slower.\n"
            f"Measured with {self.setup.settings().describe()}, on the "
            f"{'CPU' if 'cpu' in (null.clock, planted.clock) else 'wall'} clock."
        )


def _score(injected: float, results: Sequence[Comparison]) -> Score:
    ratios = [result.ratio for result in results if result.ratio]
    count = [result.verdict for result in results].count
    on_cpu_clock = sum(result.clock == "cpu" for result in results)
    return Score(
        injected,
        cases=len(ratios),
        slower=count("slower"),
        faster=count("faster"),
        same=count("same"),
        inconclusive=count("inconclusive"),
        median_ratio=statistics.median(ratios) if ratios else None,
        clock="cpu" if 2 * on_cpu_clock > len(ratios) else "wall",
    )
