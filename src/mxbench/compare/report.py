"""A comparison of two builds, for people and for scripts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import Any

from ..cases.selection import names_of
from ..engine.comparison import Comparison, is_too_noisy
from ..util import formats
from ..util.formats import Format, duration, markdown_text, size
from . import summary
from .gate import Decision, Objection
from .summary import Conditions, outcome

# With these limits a report stays within the 65,536 characters of a GitHub comment.
_MOST_MARKDOWN_ROWS, _MOST_MARKDOWN_CELL = 25, 160
# A selection of up to this many cases is shown whole.
_SMALL_SELECTION = _MOST_MARKDOWN_ROWS * 2
_BY_CATEGORY, _NOISY = "By category", "Too noisy for the gate"
_OPEN_SECTIONS = (
    "Failed",
    "No longer supported",
    "Leaked by each call",
    "Slower",
    "Output differs",
    _NOISY,
)

Table = tuple[Sequence[str], list[list[str]]]


def render(
    results: Sequence[Comparison],
    conditions: Conditions,
    format: Format,
    decision: Decision | None = None,
) -> str:
    results = sorted(results, key=_worst_first)
    if format is Format.json:
        rows = [row(result) for result in results]
        gate = decision.as_json() if decision else None
        return formats.as_json(
            rows, **conditions.as_json(), too_noisy=is_too_noisy(results), gate=gate
        )
    if format is Format.csv:
        return formats.as_csv([_csv_row(result, conditions) for result in results])
    warnings, headline = summary.warnings(results, decision), summary.headline(results, conditions)
    lines = summary.condition_lines(results, conditions)
    sections = {title: table for title, table in _sections(results, decision).items() if table[1]}
    if format is Format.md:
        is_small = len(results) <= _SMALL_SELECTION
        parts = [f"**{markdown_text(line)}**" for line in (*warnings, headline)]
        parts += [_markdown(title, table, is_small) for title, table in sections.items()]
        command = formats.printable(_shortened(conditions.command, 10 * _MOST_MARKDOWN_CELL))
        # An indented block is code, whatever it holds.
        return "\n\n".join([*parts, *map(markdown_text, lines), f"    {command}"])
    # In a terminal, the last lines are the ones that stay in view.
    parts = [f"{title}\n{formats.as_table(*table)}" for title, table in sections.items()]
    return "\n\n".join([*warnings, *parts, "\n".join(map(formats.printable, [headline, *lines]))])


def row(result: Comparison) -> dict[str, Any]:
    return {
        **names_of(result.workload),
        "base_seconds": result.base_seconds,
        "new_seconds": result.new_seconds,
        "ratio": result.ratio,
        "interval": result.interval,
        "verdict": result.verdict,
        "output_differs": result.output_change is not None,
        "detail": result.detail or result.output_change,
        "processes": result.processes,
        "calls": result.calls,
        "base_bytes": result.base_bytes,
        "new_bytes": result.new_bytes,
        "memory_verdict": result.memory_verdict,
        "base_leaked_bytes": result.base_leaked_bytes,
        "new_leaked_bytes": result.new_leaked_bytes,
        "inconclusive_because": result.inconclusive_because,
        "regression": result.is_regression,
        "clock": result.clock,
    }


def _worst_first(result: Comparison) -> tuple[bool, float]:
    return not (result.verdict == "failed" and result.is_regression), -(result.ratio or 1)


def _csv_row(result: Comparison, conditions: Conditions) -> dict[str, Any]:
    low, high = result.interval or (None, None)
    return row(result) | {
        "interval_low": low,
        "interval_high": high,
        "base_settings": conditions.base.settings.describe(),
        "new_settings": conditions.new.settings.describe(),
    }


def _sections(results: Sequence[Comparison], decision: Decision | None) -> dict[str, Table]:
    def having(wanted: str) -> list[Comparison]:
        return [result for result in results if outcome(result) == wanted]

    def times(chosen: Sequence[Comparison]) -> Table:
        header = ("ratio", "95% interval", "base", "new", "operator", "case")
        return header, [[*_figures(result), *_names(result)] for result in chosen]

    def details(chosen: Sequence[Comparison]) -> Table:
        rows = [[*_names(r), r.detail or r.output_change or ""] for r in chosen]
        return ("operator", "case", "detail"), rows

    def sizes(rows: Iterable[tuple[int | None, int | None, Comparison]]) -> Table:
        largest_first = sorted(rows, key=lambda row: -abs((row[1] or 0) - (row[0] or 0)))
        cells = [[size(base), size(new), *_names(result)] for base, new, result in largest_first]
        return ("base", "new", "operator", "case"), cells

    def memory(verdict: str) -> Table:
        return sizes((r.base_bytes, r.new_bytes, r) for r in results if r.memory_verdict == verdict)

    leaks = ((r.base_leaked_bytes, r.new_leaked_bytes, r) for r in results)
    # A user's own cases are all of interest.
    whole = len(results) <= _SMALL_SELECTION or not any(r.workload.in_suite for r in results)
    uncleared = decision.uncleared if decision else ()
    unsupported = having("unsupported")
    begun = [result for result in having("not finished") if result.ratio]
    return {
        "Failed": details(having("failed")),
        "No longer supported": details([result for result in unsupported if result.is_lost]),
        "Leaked by each call": sizes(leak for leak in leaks if any(leak[:2])),
        "Slower": times(having("slower")),
        "Faster": times(having("faster")[::-1]),
        "More memory": memory("larger"),
        "Less memory": memory("smaller"),
        "Output differs": details([result for result in results if result.output_change]),
        _NOISY: times([result for result, why in uncleared if why is Objection.noise]),
        "Inconclusive: at the threshold": times(having("at the threshold") if whole else []),
        "Inconclusive: too noisy": times(having("too noisy") if whole else []),
        "Not finished, so not confirmed": times(begun[:_MOST_MARKDOWN_ROWS]),
        "Same": times(having("same") if whole else []),
        "Unsupported": details([result for result in unsupported if whole and not result.is_lost]),
        _BY_CATEGORY: _by_category([] if whole else results),
    }


def _figures(result: Comparison) -> list[str]:
    assert result.ratio
    interval = " to ".join(map(_ratio, result.interval or ())) or "-"
    seconds = map(duration, (result.base_seconds, result.new_seconds))
    leaks = result.base_leaked_bytes or result.new_leaked_bytes
    return [_ratio(result.ratio) + (" (leaks)" if leaks else ""), interval, *seconds]


def _ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def _names(result: Comparison) -> list[str]:
    return [result.operator + f" {result.pass_}" * (result.pass_ != "forward"), result.case]


def _by_category(results: Sequence[Comparison]) -> Table:
    groups: dict[str, list[Comparison]] = defaultdict(list)
    for result in results:
        groups[result.workload.category.rpartition(".")[2]].append(result)
    found = {outcome(result) for result in results}
    shown = [name for name in summary.OUTCOMES if name in found]
    rows = []
    for category, members in sorted(groups.items()):
        ratios = [member.ratio for member in members if member.ratio and member.interval]
        counts = [str(sum(outcome(member) == name for member in members)) for name in shown]
        rows.append([category, _ratio(geometric_mean(ratios)) if ratios else "-", *counts])
    return ("category", "mean ratio", *shown), rows


def _markdown(title: str, table: Table, is_small: bool) -> str:
    header, rows = table
    shown = rows if is_small or title == _BY_CATEGORY else rows[:_MOST_MARKDOWN_ROWS]
    body = formats.as_markdown(header, [[_shortened(cell) for cell in row] for row in shown])
    if len(shown) < len(rows):
        body += f"\n\n{len(rows) - len(shown)} more are in `--format csv`."
    state = " open" if is_small or title in _OPEN_SECTIONS else ""
    return f"<details{state}><summary>{title} ({len(rows)})</summary>\n\n{body}\n\n</details>"


def _shortened(text: str, most: int = _MOST_MARKDOWN_CELL) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
