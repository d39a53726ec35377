"""What `asv compare` prints on a terminal: the builds, the counts and the largest changes."""

from __future__ import annotations

import math
import os
import shutil
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence

from ..engine.setting_checks import settings_from_environment
from ..history import asv_format
from ..util.formats import printable, size
from ..workspace import Workspace
from .compare_rows import Row

# A comparison of up to this many rows shows them all.
_FEW_ROWS = 24
_MOST_CHANGES, _MOST_OF_THE_REST = 6, 3
_LEAST_WIDTH = 50
_SAME, _ONE_SIDE = "within the threshold or the noise", "not on both builds"
_MARKS = {"!": "newly failing", "*": "repaired", "x": "not comparable"}
# In the order of the sections.
_LISTED = (
    *("slower", "faster", "newly leaking", "newly failing"),
    *("more memory", "less memory", "higher", "lower"),
)


def summary(
    workspace: Workspace, machine: str, commits: tuple[str, str], rows: list[Row], args: Namespace
) -> str:
    series = _chosen_series(workspace, rows)
    other_series = sorted({row.series for row in rows} - {series})
    rows = [row for row in rows if row.series == series]
    old, new = (_build_name(workspace, commit) for commit in commits)
    opening = [
        f"Before: {old}. After: {new}. On {machine}, series {series}.",
        (f"At a factor of {args.factor:g}: " if args.factor else "") + f"{_counts(rows)}.",
    ]
    if len(rows) <= _FEW_ROWS and not args.split:
        shown = [row for row in rows if not args.only_changed or _kind(row) in _LISTED]
        by_name = args.sort != "ratio"
        sections = [("", shown if by_name else sorted(shown, key=lambda r: -(r.ratio or 0)))]
    else:
        sections = _largest(rows)
    closing = [f"Other series: {', '.join(other_series)}."] if other_series else []
    if len(rows) > _FEW_ROWS or other_series or args.split:
        refs = " ".join(workspace.source.name(commit) for commit in commits)
        closing.append(f"Every row: asv compare {refs} -m {machine} --sort ratio | less -S")
    return "\n\n".join(filter(None, [wrapped(opening), *_tables(sections), wrapped(closing)]))


def _chosen_series(workspace: Workspace, rows: list[Row]) -> str:
    """That of the present settings if both builds have it, or else the fullest."""
    shared = Counter(row.series for row in rows if row.ratio)
    own = asv_format.environment_name(
        workspace.source.series, settings_from_environment(os.environ)
    )
    return own if shared[own] else max((row.series for row in rows), key=shared.__getitem__)


def _kind(row: Row) -> str:
    if row.leaked_bytes:
        return "newly leaking"
    if row.mark not in ("+", "-"):
        return _MARKS.get(row.mark) or (_SAME if row.has_both else _ONE_SIDE)
    if asv_format.is_timing(row.benchmark):
        words = "slower", "faster"
    elif _is_memory(row):
        words = "more memory", "less memory"
    else:
        words = "higher", "lower"
    return words[row.mark == "-"]


def _is_memory(row: Row) -> bool:
    return row.benchmark.rpartition(".")[2].startswith(("track_bytes_", "mem_", "peakmem_"))


def _counts(rows: list[Row]) -> str:
    """A case's memory is a row of its own, which counts only if it changed."""
    counts = Counter(_kind(r) for r in rows if not _is_memory(r) or r.mark in ("+", "-"))
    order = dict.fromkeys([*_LISTED, *counts])
    return ", ".join(f"{counts[k]} {k}" for k in order if counts[k] or k in ("slower", "faster"))


def _largest(rows: list[Row]) -> list[tuple[str, list[Row]]]:
    rows = sorted(rows, key=lambda row: -abs(math.log(row.ratio or 1)))
    changed = (row for row in rows if _kind(row) in ("slower", "faster"))
    models = [row for row in changed if row.benchmark.startswith("models.Models.")]
    groups = {"models that changed": models}
    for kind in _LISTED:
        own = [row for row in rows if _kind(row) == kind and row not in models]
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


def _tables(sections: list[tuple[str, list[Row]]]) -> list[str]:
    width = _width()

    def cells(row: Row) -> tuple[str, ...]:
        ratio = f"{row.ratio:.3g}" if row.ratio and 1e-3 < row.ratio < 1e3 else ""
        ratio = f"{row.ratio:.2f}" if row.ratio and 0.1 <= row.ratio < 10 else ratio
        ratio = ratio or (f"{row.ratio:.0f}" if row.ratio else "n/a")
        leak = f"leaks {size(row.leaked_bytes)}: " if row.leaked_bytes else ""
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


def branches_at(workspace: Workspace, commit: str) -> list[str]:
    source = workspace.source
    return [branch for branch in source.branches if source.commit(branch) == commit]


def _build_name(workspace: Workspace, commit: str) -> str:
    tips = branches_at(workspace, commit)
    return workspace.source.name(commit) + (f" ({', '.join(tips)})" if tips else "")


def _width() -> int:
    return max(_LEAST_WIDTH, shutil.get_terminal_size().columns)


def wrapped(paragraphs: list[str]) -> str:
    return "\n".join(
        textwrap.fill(printable(text), _width(), break_on_hyphens=False) for text in paragraphs
    )
