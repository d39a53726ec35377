"""A comparison of two builds, for people and for scripts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import geometric_mean
from typing import Any

from ..builds.build import Build
from ..measure.comparison import Comparison
from . import formats
from .formats import Format, duration, markdown_text, size

_VERDICTS = ("slower", "faster", "same", "inconclusive", "failed", "unsupported")
# With these limits a report stays within the 65,536 characters of a GitHub comment.
_MOST_MARKDOWN_ROWS, _MOST_MARKDOWN_CELL = 25, 160

Table = tuple[Sequence[str], list[list[str]]]


def render(results: Sequence[Comparison], base: Build, new: Build, format: Format) -> str:
    results = sorted(results, key=_worst_first)
    if format is Format.json:
        builds = {"base": base.name, "new": new.name, "build_changes": build_changes(base, new)}
        return formats.as_json([row(result) for result in results], **builds)
    if format is Format.csv:
        return formats.as_csv([_with_interval_columns(row(result)) for result in results])
    summary = [_headline(results, base, new), *_build_lines(base, new)]
    sections = {title: table for title, table in _sections(results).items() if table[1]}
    if format is Format.md:
        parts = [f"**{markdown_text(summary[0])}**", *map(markdown_text, summary[1:])]
        return "\n\n".join(parts + [_markdown(*section) for section in sections.items()])
    # In a terminal, the last lines are the ones that stay in view.
    parts = [f"{title}\n{formats.as_table(*table)}" for title, table in sections.items()]
    return "\n\n".join([*parts, "\n".join(map(formats.printable, summary))])


def row(result: Comparison) -> dict[str, Any]:
    workload = result.task
    return {
        "benchmark": workload.benchmark,
        "case": workload.label,
        "category": workload.category.rpartition(".")[2],
        "operator": workload.title,
        "pass": workload.pass_,
        "base_seconds": result.base_seconds,
        "new_seconds": result.new_seconds,
        "ratio": result.ratio,
        "interval": result.interval,
        "verdict": result.verdict,
        "output_differs": result.output_change is not None,
        "detail": result.detail or result.output_change,
        "processes": result.processes,
        "base_bytes": result.base_bytes,
        "new_bytes": result.new_bytes,
        "memory_verdict": result.memory_verdict,
    }


def build_changes(base: Build, new: Build) -> dict[str, list[str] | None]:
    """Compile-time features gained and lost (None if a build does not tell), and libraries."""
    gained = lost = None
    if base.features is not None and new.features is not None:
        gained = sorted(set(new.features) - set(base.features))
        lost = sorted(set(base.features) - set(new.features))
    libraries = {name for name, _ in base.libraries.items() ^ new.libraries.items()}
    return {"features_on": gained, "features_off": lost, "libraries": sorted(libraries)}


def _worst_first(result: Comparison) -> tuple[bool, float]:
    return not (result.verdict == "failed" and result.is_regression), -(result.ratio or 1)


def _with_interval_columns(fields: dict[str, Any]) -> dict[str, Any]:
    low, high = fields["interval"] or (None, None)
    return fields | {"interval_low": low, "interval_high": high}


def _headline(results: Sequence[Comparison], base: Build, new: Build) -> str:
    counts = Counter[str](result.verdict for result in results)
    told = [f"{counts[v]} {v}" for v in _VERDICTS if counts[v] or v in ("slower", "faster")]
    besides = {
        "more memory": sum(result.memory_verdict == "larger" for result in results),
        "another output": sum(result.output_change is not None for result in results),
    }
    also = "".join(f" {count} with {what}." for what, count in besides.items() if count)
    return f"{new.name} against {base.name}: {', '.join(told)}.{also}"


def _build_lines(base: Build, new: Build) -> list[str]:
    changes = build_changes(base, new)
    titles = {
        "features_on": f"Build features on only in {new.name}",
        "features_off": f"Build features on only in {base.name}",
        "libraries": "Bundled libraries that differ",
    }
    lines = [f"{titles[kind]}: {', '.join(names)}." for kind, names in changes.items() if names]
    if changes["features_on"] is None:
        lines.append("Build features are unknown: MXNet lists them from 1.5.")
    return lines


def _sections(results: Sequence[Comparison]) -> dict[str, Table]:
    def having(verdict: str) -> list[Comparison]:
        return [result for result in results if result.verdict == verdict]

    def times(chosen: Sequence[Comparison]) -> Table:
        header = ("ratio", "95% interval", "base", "new", "operator", "case")
        return header, [[*_figures(result), *_names(result)] for result in chosen]

    def details(chosen: Sequence[Comparison]) -> Table:
        rows = [[*_names(r), r.detail or r.output_change or ""] for r in chosen]
        return ("operator", "case", "detail"), rows

    def memory(verdict: str) -> Table:
        chosen = [result for result in results if result.memory_verdict == verdict]
        chosen.sort(key=lambda r: -abs((r.new_bytes or 0) - (r.base_bytes or 0)))
        rows = [[size(r.base_bytes), size(r.new_bytes), *_names(r)] for r in chosen]
        return ("base", "new", "operator", "case"), rows

    # A user's own few cases are all of interest.
    own = all(not result.task.in_suite for result in results)
    return {
        "Failed": details(having("failed")),
        "Slower": times(having("slower")),
        "Faster": times(having("faster")[::-1]),
        "More memory": memory("larger"),
        "Less memory": memory("smaller"),
        "Output differs": details([result for result in results if result.output_change]),
        "Inconclusive": times(having("inconclusive") if own else []),
        "Same": times(having("same") if own else []),
        "Unsupported": details(having("unsupported") if own else []),
        "By category": _by_category([] if own else results),
    }


def _figures(result: Comparison) -> list[str]:
    assert result.ratio and result.interval
    low, high = result.interval
    seconds = map(duration, (result.base_seconds, result.new_seconds))
    return [_ratio(result.ratio), f"{_ratio(low)} to {_ratio(high)}", *seconds]


def _ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def _names(result: Comparison) -> list[str]:
    workload = result.task
    return [workload.title + (" backward" if workload.pass_ == "backward" else ""), workload.label]


def _by_category(results: Sequence[Comparison]) -> Table:
    groups: dict[str, list[Comparison]] = defaultdict(list)
    for result in results:
        groups[result.task.category.rpartition(".")[2]].append(result)
    rows = []
    for category, members in sorted(groups.items()):
        ratios = [member.ratio for member in members if member.ratio]
        counts = [str(sum(member.verdict == v for member in members)) for v in _VERDICTS]
        rows.append([category, _ratio(geometric_mean(ratios)) if ratios else "-", *counts])
    return ("category", "mean ratio", *_VERDICTS), rows


def _markdown(title: str, table: Table) -> str:
    header, rows = table
    shown = rows if title == "By category" else rows[:_MOST_MARKDOWN_ROWS]
    body = formats.as_markdown(header, [[_shortened(cell) for cell in row] for row in shown])
    if len(shown) < len(rows):
        body += f"\n\n{len(rows) - len(shown)} more are in `--format csv`."
    state = " open" if title in ("Failed", "Slower") else ""
    return f"<details{state}><summary>{title} ({len(rows)})</summary>\n\n{body}\n\n</details>"


def _shortened(text: str) -> str:
    return text if len(text) <= _MOST_MARKDOWN_CELL else text[: _MOST_MARKDOWN_CELL - 1] + "…"
