"""A model's results, for people and for scripts."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..suite.core.models.sources import GraphFile
from ..util import formats
from ..util.formats import Format, duration, markdown_text, size
from .results import ModelResult, differences
from .sides import Side

_MOST_OPERATORS = 6
_CHANGED = ("slower", "faster")
_OUTSIDE = "(outside operators)"
# An operator is named as a cause if it holds this share of a change.
_LEAST_SHARE_OF_CHANGE = 0.2

Table = tuple[Sequence[str], list[list[str]]]
# The builds' results for one mode and pass.
Group = Sequence[ModelResult]


def render(results: Sequence[ModelResult], format: Format, about: str, everything: bool) -> str:
    """`about` says what was run. With `everything`, no operator is folded into the others."""
    if format is Format.json:
        return formats.as_json([row(result) for result in results])
    if format is Format.csv:
        return formats.as_csv([_flat(result) for result in results])
    groups = [list(group) for _, group in itertools.groupby(results, key=_title)]
    tables = {
        f"Operators in one call, {_title(group[0])}": _operators(group, everything)
        for group in groups
        if any(result.operators for result in group)
    }
    lines = [*_caveats(results), *_problems(groups), *_conclusions(groups), *_winners(results)]
    if format is Format.md:
        parts = [f"**{markdown_text(about)}**", formats.as_markdown(*_overview(results))]
        parts += ["\n".join(f"- {markdown_text(line)}" for line in lines)] * bool(lines)
        parts += [
            f"<details><summary>{title}</summary>\n\n{formats.as_markdown(*table)}\n\n</details>"
            for title, table in tables.items()
        ]
        return "\n\n".join(parts)
    # In a terminal, the last lines are the ones that stay in view.
    tables[formats.printable(about)] = _overview(results)
    parts = [f"{title}\n{formats.as_table(*table)}" for title, table in tables.items()]
    return "\n\n".join([*parts, "\n".join(map(formats.printable, lines))]).rstrip()


def about(sides: Sequence[Side], results: Sequence[ModelResult]) -> str:
    """The model, its inputs as they were made, and the settings that all sides share."""
    request, inputs = sides[0].request, next(r.inputs for r in results if r.seconds)
    parts = [request.name, *(f"{name}={label}" for name, label in inputs.items())]
    if isinstance(request.source, GraphFile) and request.source.params:
        parts.append(f"weights from {Path(request.source.params).name}")
    settings = [side.target.settings.describe().split(", ") for side in sides]
    return ", ".join(parts + [word for word in settings[0] if all(word in s for s in settings)])


def objection(results: Sequence[ModelResult]) -> str | None:
    """Why a gate must not pass. A second model may give another output."""
    for result in results:
        whys = {
            "is slower": result.verdict == "slower",
            "does not run": result.is_regression,
            "gives another output": result.output_change and result.model == results[0].model,
            "is too noisy to judge": result.inconclusive_because in ("noise", "stopped"),
        }
        if why := next((why for why, holds in whys.items() if holds), None):
            return f"Not cleared: {result.label} {why}, {_title(result)}."
    return None


def row(result: ModelResult) -> dict[str, Any]:
    renamed = {"pass_": "pass", "is_regression": "regression"}
    fields = {renamed.get(name, name): value for name, value in asdict(result).items()}
    change = fields.pop("output_change")
    return fields | {
        "output_differs": change is not None,
        "detail": result.detail or change,
        "outside_seconds": result.outside_seconds,
    }


def _flat(result: ModelResult) -> dict[str, Any]:
    low, high = result.interval or (None, None)
    operators = "; ".join(f"{entry.operator}={entry.seconds:.4g}" for entry in result.operators)
    inputs = [f"{name}={label}" for name, label in result.inputs.items()]
    return row(result) | {
        "operators": operators,
        "inputs": inputs,
        "interval_low": low,
        "interval_high": high,
    }


def _title(result: ModelResult) -> str:
    return f"{result.mode} {result.pass_}"


def _overview(results: Sequence[ModelResult]) -> Table:
    rows = []
    for result in results:
        judged = ["", "", result.verdict if result.detail else ""]
        if result.interval and result.interval != (1, 1):
            low, high = result.interval
            judged = [f"{result.ratio:#.3g}", f"{low:#.3g} to {high:#.3g}", result.verdict]
        times = result.seconds, result.p99_seconds, result.first_call_seconds
        figures = [*map(duration, times), size(result.peak_bytes), size(result.resident_bytes)]
        rows.append([result.mode, result.pass_, result.label, *figures, *map(str, judged)])
    figures = ["time", "p99", "first call", "memory", "resident"]
    return ("mode", "pass", "build", *figures, "ratio", "95% interval", "verdict"), rows


def _operators(group: Group, everything: bool) -> Table:
    """The operators that explain a change come first, and without a change the longest."""
    running = [result for result in group if result.seconds]
    times = [{entry.operator: entry.seconds for entry in result.operators} for result in running]
    calls = [{entry.operator: entry.calls for entry in result.operators} for result in running]
    changed = any(result.verdict in _CHANGED for result in running)

    def weight(name: str) -> float:
        own = [seconds.get(name, 0) for seconds in times]
        return max(own) - (min(own) if changed else 0)

    names = sorted({name: 0 for seconds in times for name in seconds}, key=weight, reverse=True)
    shown = names if everything or len(names) <= _MOST_OPERATORS + 1 else names[:_MOST_OPERATORS]
    lines: list[tuple[str, str, list[float | None]]] = []
    for name in shown:
        counts = [str(own.get(name, 0)) for own in calls]
        count = counts[0] if len(set(counts)) == 1 else "/".join(counts)
        lines.append((name, count, [seconds.get(name) for seconds in times]))
    if rest := names[len(shown) :]:
        sums: list[float | None] = [sum(own.get(name, 0) for name in rest) for own in times]
        lines.append((f"({len(rest)} others)", "", sums))
    lines.append((_OUTSIDE, "", [result.outside_seconds for result in running]))
    header = ["operator", "calls", *(result.label for result in running)]
    rows = [[name, count, *map(duration, seconds)] for name, count, seconds in lines]
    if len(running) == 2:
        header.append("difference")
        for cells, (_, _, (base, new)) in zip(rows, lines, strict=True):
            gained = (new or 0) - (base or 0)
            cells.append("+-"[gained < 0] + duration(abs(gained)))
    return header, rows


def _caveats(results: Sequence[ModelResult]) -> list[str]:
    lines = []
    if any(result.clock == "cpu" for result in results):
        lines.append("Other work took the core, so the times are CPU time, not wall time.")
    if any(result.operators_disturbed for result in results):
        lines.append("Other work ran during the profile, so the operators' times are rough.")
    return lines


def _problems(groups: Sequence[Group]) -> list[str]:
    """Each only once, with the modes and passes that have it."""
    where: dict[tuple[str, str], list[str]] = {}
    for result in itertools.chain(*groups):
        if result.detail:
            what = "can't run it" if result.verdict == "unsupported" else "fails"
            where.setdefault((f"{result.label} {what}", result.detail), []).append(_title(result))
        elif result.output_change:
            key = f"{result.label} gives another output", result.output_change
            where.setdefault(key, []).append(_title(result))
    return [f"{what} ({', '.join(titles)}): {why}" for (what, why), titles in where.items()]


def _conclusions(groups: Sequence[Group]) -> list[str]:
    judged = [(group[0], other) for group in groups for other in group[1:] if other.ratio]
    changes = [pair for pair in judged if pair[1].verdict in _CHANGED]
    changes.sort(key=lambda pair: pair[1].ratio or 1)
    lines = [_change(first, other) for first, other in changes]
    lines = [
        f"{other.label} may or may not differ from {first.label}, {_title(other)}."
        for first, other in judged
        if other.verdict == "inconclusive"
    ] + lines
    if judged and all(other.verdict == "same" for _, other in judged):
        lines.append(f"No build differs in time from {groups[0][0].label}.")
    return lines


def _winners(results: Sequence[ModelResult]) -> list[str]:
    lines = []
    for pass_, own in itertools.groupby(results, key=lambda result: result.pass_):
        timed = sorted((r for r in own if r.seconds), key=lambda result: result.seconds or 0)
        best = [f"{r.label} {r.mode} ({duration(r.seconds)})" for r in timed if r.fastest_overall]
        tie = ", too close to tell apart" * (len(best) > 1)
        lines += [f"Fastest, {pass_}: {' and '.join(best)}{tie}."] * (len(timed) > 1)
    return lines


def _change(first: ModelResult, other: ModelResult) -> str:
    assert first.seconds and other.seconds and other.ratio
    gained = differences(first.operators, other.operators)
    gained["the time outside operators"] = (other.outside_seconds or 0) - (
        first.outside_seconds or 0
    )
    whole = other.seconds - first.seconds
    causes = [
        f"{name} takes {duration(abs(seconds))} {'more' if whole > 0 else 'less'}"
        for name, seconds in sorted(gained.items(), key=lambda item: -item[1] / whole)[:2]
        if seconds / whole >= _LEAST_SHARE_OF_CHANGE
    ]
    factor = max(other.ratio, 1 / other.ratio)
    headline = f"{other.label} is {factor:#.3g} times {other.verdict} than {first.label}"
    return f"{headline}, {_title(other)}: {', and '.join(causes) or 'no operator stands out'}."
