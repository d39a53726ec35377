"""What `asv compare` prints on a terminal: the builds, the counts and the largest changes."""

from __future__ import annotations

import itertools
import math
import os
import shutil
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..engine.setting_checks import settings_from_environment
from ..history import asv_format
from ..history.reader import Point, points_of, read_builds
from ..suite.core.asv.names import case_label
from ..util.formats import printable, size
from ..workspace import Workspace

# A comparison of up to this many rows shows them all.
_FEW_ROWS = 24
_MOST_CHANGES, _MOST_OF_THE_REST = 6, 3
_LEAST_WIDTH = 50
_SAME, _ONE_SIDE = "within the factor or the noise", "not on both builds"
_MARKS = {"!": "newly failing", "*": "no longer failing", "x": "not comparable"}
# In the order of the sections.
_LISTED = (
    *("slower", "faster", "newly leaking", "newly failing"),
    *("more memory", "less memory", "higher", "lower"),
)


class Row(NamedTuple):
    benchmark: str
    name: str
    machine: str
    series: str
    # None stands for failed, and NaN for skipped or not run.
    before: float | None = math.nan
    after: float | None = math.nan
    # asv's verdict, and its spelling of the two values.
    mark: str = " "
    texts: Sequence[str] = ()

    @property
    def ratio(self) -> float | None:
        if not self.before or self.after is None or math.isnan(self.before + self.after):
            return None
        return self.after / self.before or math.ulp(0)

    @property
    def is_model(self) -> bool:
        return self.benchmark.startswith("models.Models.")


def summary(
    workspace: Workspace, commits: tuple[str, str], rows: list[Row], options: Mapping[str, Any]
) -> str:
    width = max(_LEAST_WIDTH, shutil.get_terminal_size().columns)
    series = _chosen_series(workspace, rows)
    other_series = sorted({row.series for row in rows} - {series})
    rows = [row for row in rows if row.series == series]
    before, after = (_points(workspace, rows[0].machine, series, commit) for commit in commits)
    leaks = {name: p.leaked_bytes for name, p in after.items() if _is_new_leak(before.get(name), p)}
    kinds = {row.name: "newly leaking" if row.name in leaks else _kind(row) for row in rows}
    old, new = (_build_name(workspace, commit) for commit in commits)
    opening = [
        f"Before: {old}. After: {new}. On {rows[0].machine}, series {series}.",
        f"At a factor of {options['factor']:g}: {_counts(rows, kinds)}.",
    ]
    if len(rows) <= _FEW_ROWS:
        shown = [r for r in rows if not options["only_changed"] or kinds[r.name] in _LISTED]
        by_name = options["sort"] != "ratio"
        sections = [("", shown if by_name else sorted(shown, key=lambda r: -(r.ratio or 0)))]
    else:
        sections = _largest(rows, kinds)
    closing = []
    if any(point.seconds and not point.run for point in (*before.values(), *after.values())):
        closing.append("`asv run` took some values, one build after the other: trust large ratios.")
    if other_series:
        closing.append(f"Other series: {', '.join(other_series)}.")
    if len(rows) > _FEW_ROWS or other_series:
        refs = " ".join(workspace.source.name(commit) for commit in commits)
        closing.append(f"Every row: asv compare {refs} --sort ratio | less -S")
    blocks = [_wrapped(opening, width), *_tables(sections, leaks, width), _wrapped(closing, width)]
    return "\n\n".join(filter(None, blocks))


def _chosen_series(workspace: Workspace, rows: list[Row]) -> str:
    """That of the present settings if both builds have it, or else the fullest."""
    shared = Counter(row.series for row in rows if row.ratio)
    own = asv_format.environment_name(
        workspace.source.series, settings_from_environment(os.environ)
    )
    return own if shared[own] else max((row.series for row in rows), key=shared.__getitem__)


def _points(workspace: Workspace, machine: str, series: str, commit: str) -> dict[str, Point]:
    """Our reading of a build's times, by the names of asv's rows."""
    found = {}
    for results, notes in read_builds(workspace.results_dir, machine, [commit]):
        for name in results.get_all_result_keys() if results.env_name == series else ():
            points = dict(points_of(results, notes, name))
            for params in itertools.product(*results.get_result_params(name)):
                if point := points.get(case_label(params)):
                    found[f"{name}({', '.join(params)})" if params else name] = point
    return found


def _is_new_leak(before: Point | None, after: Point) -> bool:
    return bool(after.leaked_bytes and before and before.seconds and not before.leaked_bytes)


def _kind(row: Row) -> str:
    if row.mark not in ("+", "-"):
        return _MARKS.get(row.mark) or (_SAME if _has_both(row) else _ONE_SIDE)
    if asv_format.is_timing(row.benchmark):
        words = "slower", "faster"
    elif _is_memory(row):
        words = "more memory", "less memory"
    else:
        words = "higher", "lower"
    return words[row.mark == "-"]


def _has_both(row: Row) -> bool:
    return all(value is not None and not math.isnan(value) for value in (row.before, row.after))


def _is_memory(row: Row) -> bool:
    return row.benchmark.rpartition(".")[2].startswith(("track_bytes_", "mem_", "peakmem_"))


def _counts(rows: list[Row], kinds: Mapping[str, str]) -> str:
    """A case's memory is a row of its own, which counts only if it changed."""
    counts = Counter(kinds[r.name] for r in rows if not _is_memory(r) or r.mark in ("+", "-"))
    order = dict.fromkeys([*_LISTED, *counts])
    return ", ".join(f"{counts[k]} {k}" for k in order if counts[k] or k in ("slower", "faster"))


def _largest(rows: list[Row], kinds: Mapping[str, str]) -> list[tuple[str, list[Row]]]:
    rows = sorted(rows, key=lambda row: -abs(math.log(row.ratio or 1)))
    models = [r for r in rows if r.is_model and kinds[r.name] in ("slower", "faster")]
    groups = {"models that changed": models}
    for kind in _LISTED:
        own = [row for row in rows if kinds[row.name] == kind and row not in models]
        groups[kind] = [r for r in own if not (kind == "newly failing" and _is_memory(r))]
    sections = []
    for title, own in groups.items():
        # One row for each benchmark, or a single cause would fill the list.
        firsts: dict[str, Row] = {}
        for row in own:
            firsts.setdefault(row.benchmark, row)
        most = _MOST_CHANGES if own is models or title in _LISTED[:2] else _MOST_OF_THE_REST
        shown = own if len(own) <= most else list(firsts.values())[:most]
        part = f", {len(shown)} of {len(own)}" if len(shown) < len(own) else ""
        sections.append((f"{title.capitalize()}{part}:", shown))
    return sections


def _tables(
    sections: list[tuple[str, list[Row]]], leaks: Mapping[str, int], width: int
) -> list[str]:
    def cells(row: Row) -> tuple[str, ...]:
        ratio = f"{row.ratio:.3g}" if row.ratio and 1e-3 < row.ratio < 1e3 else ""
        ratio = f"{row.ratio:.2f}" if row.ratio and 0.1 <= row.ratio < 10 else ratio
        ratio = ratio or (f"{row.ratio:.0f}" if row.ratio else "n/a")
        leak = f"leaks {size(leaks[row.name])}: " if row.name in leaks else ""
        return f"{row.mark} {ratio}", *row.texts, leak + _short_name(row)

    header = ("  Ratio", "Before", "After", "Benchmark")
    tables = [(title, [cells(row) for row in rows]) for title, rows in sections if rows]
    every = [header, *(line for _, lines in tables for line in lines)]
    widths = [max(len(line[column]) for line in every) for column in range(3)]

    def text(line: Sequence[str]) -> str:
        whole = "  ".join([*map(str.ljust, line, widths), printable(line[3])])
        return whole if len(whole) <= width else whole[: width - 1] + "…"

    blocks = ["\n".join(filter(None, [title, *map(text, lines)])) for title, lines in tables]
    return [f"{text(header)}\n{blocks[0]}", *blocks[1:]] if blocks else []


def _short_name(row: Row) -> str:
    """Without the module and class. It still works as `-b`."""
    return row.benchmark.rpartition(".")[2] + row.name.removeprefix(row.benchmark)


def _build_name(workspace: Workspace, commit: str) -> str:
    source = workspace.source
    tips = [branch for branch in source.branches if source.commit(branch) == commit]
    return source.name(commit) + (f" ({', '.join(tips)})" if tips else "")


def _wrapped(paragraphs: list[str], width: int) -> str:
    return "\n".join(
        textwrap.fill(printable(text), width, break_on_hyphens=False) for text in paragraphs
    )
