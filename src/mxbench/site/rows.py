"""Steps, points and incidents as the pages read them. Builds and cases are told by their places."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from ..history.steps import Step, runs_of
from ..history.timelines import CaseKey
from ..incidents.incident import Incident, size
from ..incidents.stored_series import StoredSeries

_MOST_REASONS = 3
# Further suspects with less of the evidence than this are left out.
_LEAST_SCORE = 0.01


class StepRow(NamedTuple):
    case: int
    kind: str
    worse: bool
    before: int
    after: int
    # How many builds may have brought it.
    candidates: int
    basis: str
    ratio: float | None
    interval: list[float | None] | None
    # For each branch that holds it: the branch, and a `Persistence`'s state, build and ratio.
    persistence: list[tuple[str, str, int | None, float | None]]
    output: str | None
    detail: str | None
    incident: str | None
    seconds: list[float | None] | None
    conflict: str | None
    leaked: int | None
    # The ratio of a step in time that is left, on the branch that keeps most of it.
    left: float | None

    @property
    def lasting_slowdown(self) -> float:
        return self.left if self.left and self.worse else 0


def step_row(series: StoredSeries, step: Step, case: int, incident: str | None) -> StepRow:
    index, after = series.lineage.index, series.points(step.key).get(step.after)
    return StepRow(
        case,
        step.kind,
        step.is_regression,
        index[step.before],
        index[step.after],
        series.lineage.candidates(step.before, step.after),
        step.basis,
        rounded(step.ratio),
        [rounded(end) for end in step.interval] if step.interval else None,
        [
            (kept.branch, kept.state, index.get(kept.commit or ""), rounded(kept.ratio))
            for kept in series.persistence(step)
        ],
        after.detail if after and after.status == "ok" else None,
        step.detail,
        incident,
        [rounded(time) for time in step.seconds] if step.seconds else None,
        step.conflict,
        step.leaked_bytes,
        rounded(max(series.left(step).values(), key=size, default=None)),
    )


def point_rows(
    series: StoredSeries,
    key: CaseKey,
    run_numbers: Mapping[str, int],
    reasons: dict[str | None, int],
) -> list[tuple[Any, ...] | None]:
    """For each build: None, or a status and the number of its cause, or a value."""
    rows: list[tuple[Any, ...] | None] = [None] * len(series.lineage.index)
    points = series.points(key)
    for commit, point in points.items():
        if point.status != "ok":
            row: tuple[Any, ...] = (point.status, reasons.setdefault(point.detail, len(reasons)))
        else:
            row = (
                *map(rounded, (point.seconds, point.q25, point.q75)),
                round(series.rule.reach(key, commit), 4),
                point.peak_bytes,
                sorted(run_numbers[run] for run in runs_of(points, commit)),
                point.leaked_bytes,
            )
        rows[series.lineage.index[commit]] = row
    return rows


def incident_row(
    series: StoredSeries, one: Incident, places: Mapping[CaseKey, int]
) -> dict[str, Any]:
    index = series.lineage.index
    before, after = one.commits
    suspects = [
        row | {"reasons": row["reasons"][:_MOST_REASONS]}
        for place, row in enumerate(one.suspects)
        if not place or row["score"] >= _LEAST_SCORE
    ]
    return {
        "id": one.id,
        "aliases": one.aliases,
        "title": one.title,
        "direction": one.direction,
        "before": index[before],
        "after": index[after],
        "ratio": rounded(one.ratio),
        "typical": rounded(one.typical),
        "cases": len(one.cases),
        "operators": one.operators,
        "lead": places[one.lead.key],
        "models": [{"case": places[m.key], "ratio": rounded(m.ratio)} for m in one.models],
        "present": one.present,
        "harm": one.harm,
        "branches": [
            asdict(on)
            | {"build": index.get(series.latest(on.branch) or ""), "ratio": rounded(on.ratio)}
            for on in one.branches
        ],
        "left": rounded(one.left),
        "basis": one.basis,
        "commit": one.commit,
        "causes": one.causes if one.explained else None,
        "leads": one.leads,
        "explained": places[one.explained.key] if one.explained else None,
        "reproduced": one.reproduced,
        "workaround": one.workaround,
        "workaroundCost": one.workaround_cost,
        "suspects": suspects if one.ranked else None,
        "differences": one.differences,
        "elsewhere": [asdict(other) | {"ratio": rounded(other.ratio)} for other in one.elsewhere],
        "commands": one.commands,
    }


def rounded(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.4g}")
