"""What became of each case after a branch's last wheel, by the workspace in `tips/`.

That workspace is on real commits, so its times are never held against a wheel's. It gives only the
ratio of a branch's tip to the last wheel's commit, both built in the same way.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..history.pairing import are_comparable, are_paired
from ..history.rule import TimeRule
from ..history.scope import scope_of
from ..history.timelines import CaseKey, Timelines, read_timelines
from .stored_series import StoredSeries

FOLDER = "tips"
# A build of the tip may well lack a step that came from a wheel's compiler or libraries.
TipState = Literal["not undone", "reduced", "gone"]


@dataclass(frozen=True)
class Tip:
    commit: str
    # Its time over that of the last wheel's commit. 1 where the judge sees no change.
    ratios: dict[CaseKey, float]


class Tips:
    def __init__(self, root: Path, versions: Mapping[str, str]) -> None:
        self._results_dir, self._versions = root / FOLDER / "results", versions

    def of(self, series: StoredSeries) -> dict[str, Tip]:
        """By branch."""
        lineage, scope = series.lineage, scope_of(series.timelines.settings)
        found = {}
        for branch in () if lineage.are_commits else lineage.lines:
            wheel = series.latest(branch)
            base = (wheel and lineage.source.upstream(wheel)) or ""
            alike = [t for t in self._stored if base in t.builds and scope_of(t.settings) == scope]
            pairs = [(t, commit) for t in alike for commit in _later_on_its_line(t, base)]
            if pairs:
                own, tip = max(pairs, key=lambda pair: pair[0].dates[pair[1]])
                found[branch] = Tip(tip, _ratios(own, base, tip))
        return found

    @functools.cached_property
    def _stored(self) -> list[Timelines]:
        return read_timelines(self._results_dir, self._versions)


def state_at_tip(left: float, since: float) -> TipState:
    """Of a change that the last wheel has by `left`, if the time then moved by `since`."""
    undone = -math.log(since) / math.log(left)
    return "not undone" if undone < 0.25 else "reduced" if undone < 0.75 else "gone"


def _later_on_its_line(timelines: Timelines, base: str) -> list[str]:
    """A clone need not have MXNet's history, so the major version tells a commit's line."""
    majors = {c: str(own.get("version")).partition(".")[0] for c, own in timelines.builds.items()}
    later = (commit for commit in majors if timelines.dates[commit] >= timelines.dates[base])
    return [commit for commit in later if commit != base and majors[commit] == majors[base]]


def _ratios(timelines: Timelines, base: str, tip: str) -> dict[CaseKey, float]:
    changed = TimeRule(timelines.cases).changed(base, tip)
    return {
        key: points[tip].seconds / points[base].seconds if key in changed else 1.0
        for key, points in timelines.cases.items()
        if {base, tip} <= points.keys()
        and are_comparable(points[base], points[tip])
        and are_paired(points, base, tip)
    }
