"""Steps, points and incidents as the pages read them. Builds and cases are told by their places."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from ..history.pairing import are_paired
from ..history.rule import Step
from ..history.timelines import CaseKey
from ..incidents.gathering import Gatherer
from ..incidents.incident import Incident, IncidentCase, Today
from ..incidents.persistence import what_is_left
from ..incidents.stored_series import StoredSeries
from ..incidents.wording import cause_words, true_causes
from ..util.formats import significant

_MOST_REASONS = 2
# Further suspects with less of the evidence than this are left out.
_LEAST_SCORE = 0.1
# These commands take the arguments of `compare`, so the page makes them from that one.
_AS_COMPARE = ("explain", "bisect")
_AS_THEY_ARE = (
    *("id", "aliases", "title", "direction", "operators", "basis", "commit", "causes", "leads"),
    *("reproduced", "fusion", "workaround", "workaround_cost", "differences"),
    *("kind", "fault", "state", "reason", "fixed_by"),
)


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
    creep: bool
    # As `lasting` gives it.
    left: dict[str, float | None]

    @property
    def lasting_slowdown(self) -> float:
        ratios = self.left.values() if self.worse and self.kind == "time" else ()
        return max(filter(None, ratios), default=0)


def lasting(series: StoredSeries, step: Step) -> dict[str, float | None]:
    """The branches that still have the step, each with the ratio that is left, if it has one."""
    kept = [one for one in series.persistence(step) if one.state in ("present", "reduced")]
    # What is left of a step in memory follows the same rule.
    return {one.branch: what_is_left(replace(step, kind="time"), one) for one in kept}


def step_row(gatherer: Gatherer, step: Step, case: int) -> StepRow:
    series = gatherer.series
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
        gatherer.ids[step.key, (step.before, step.after)] if step.kind == "time" else None,
        [rounded(time) for time in step.seconds] if step.seconds else None,
        step.conflict,
        step.leaked_bytes,
        step.creep,
        {branch: rounded(ratio) for branch, ratio in lasting(series, step).items()},
    )


def numbered_reasons(stored: Sequence[StoredSeries]) -> dict[str | None, int]:
    """The causes of all skips and failures. The site holds each text once."""
    points = (p for one in stored for own in one.timelines.cases.values() for p in own.values())
    reasons = dict.fromkeys(point.detail for point in points if point.status != "ok")
    return {reason: number for number, reason in enumerate(reasons)}


def point_rows(series: StoredSeries, key: CaseKey, reasons: Mapping[str | None, int]) -> list[Any]:
    """For each build: None, or a status and the number of its cause, or a value."""
    rows: list[Any] = [None] * len(series.lineage.index)
    for commit, point in series.points(key).items():
        # The quartiles are only drawn.
        seconds, quartiles = rounded(point.seconds), [rounded(q, 3) for q in (point.q25, point.q75)]
        leak = [point.leaked_bytes] if point.leaked_bytes else []
        rows[series.lineage.index[commit]] = (
            (seconds, point.peak_bytes, *quartiles, int(bool(point.run)), *leak)
            if point.status == "ok"
            else (point.status, reasons[point.detail])
        )
    return rows


def comparison_row(series: StoredSeries, base: str, new: str, keys: Sequence[CaseKey]) -> Any:
    """Each case's verdict on `new` and on `base`, the changed ones' intervals, and the unpaired."""
    verdicts, intervals, unpaired = series.verdicts(base, new, keys), [], []
    for place, key in enumerate(keys):
        points = series.points(key)
        if verdicts[place] in "sf=c" and not are_paired(points, base, new):
            unpaired.append(place)
        if verdicts[place] in "sf":
            ends = series.rule.figure(key, base, new).interval
            intervals.append(ends and [rounded(end, 3) for end in ends])
    return verdicts, series.verdicts(new, base, keys), intervals, unpaired


def incident_row(
    one: Incident, branch: str | None, index: Mapping[str, int], places: Mapping[CaseKey, int]
) -> dict[str, Any]:
    def figures(case: IncidentCase) -> dict[str, Any]:
        ratios = {"ratio": rounded(case.ratio), "left": rounded(case.left_on(branch))}
        tips = {name: rounded(ratio) for name, ratio in case.at_tips.items() if name in case.left}
        own = {"case": places[case.key], "operator": case.operator} | ratios
        return own | {"atTips": tips} if tips else own

    suspects = [
        row | {"reasons": row["reasons"][: 1 if place else _MOST_REASONS]}
        for place, row in enumerate(one.suspects)
        if not place or row["score"] >= _LEAST_SCORE
    ]
    return {name: getattr(one, name) for name in _AS_THEY_ARE} | {
        "before": index[one.commits[0]],
        "after": index[one.commits[1]],
        "ratio": rounded(one.ratio),
        "typical": rounded(one.typical),
        "cases": len(one.cases),
        "lead": figures(one.lead),
        # Those of other incidents are found by their steps.
        "faulty": [places[case.key] for case in one.cases if one.fault],
        "present": bool(one.lead.left_on(branch)),
        "models": list(map(figures, one.models)),
        "today": list(map(_today, one.today)),
        "explained": places[one.explained.key] if one.explained else None,
        "trueCauses": true_causes(one),
        "causeWords": cause_words(one),
        "rankedFor": places[one.ranked_for.key] if one.ranked_for else None,
        "suspects": list(map(_given, suspects)),
        "commands": {verb: line for verb, line in one.commands.items() if verb not in _AS_COMPARE},
        "proofs": [_proof(row) for row in one.proofs],
        "fixes": [_proof(row) for row in one.fixes],
        "elsewhere": [asdict(other) | {"ratio": rounded(other.ratio)} for other in one.elsewhere],
    }


def _today(on: Today) -> dict[str, Any]:
    # Every incident repeats the tip's hash, so it is cut short.
    tip = on.tip and _given(asdict(on.tip) | {"commit": on.tip.commit[:10]})
    return _given(asdict(on) | {"ratio": rounded(on.ratio), "tip": tip})


def _given(row: Mapping[str, Any]) -> dict[str, Any]:
    """To a page, what is absent is as good as null or false."""
    return {name: value for name, value in row.items() if value is not None and value is not False}


def _proof(row: Mapping[str, Any]) -> dict[str, Any]:
    pull_request = row["steps"][0]["pull_request"] if row["commit"] else None
    return {name: row[name] for name in ("commit", "partial", "headline", "details")} | {
        "pull": pull_request
    }


def rounded(value: float | None, digits: int = 4) -> float | None:
    return None if value is None else significant(value, digits)
