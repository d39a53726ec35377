"""Rows of results as a table, JSON, CSV or Markdown. Users' text stays text in each."""

from __future__ import annotations

import csv
import io
import itertools
import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from enum import StrEnum
from typing import Any

from . import console

Row = Mapping[str, Any]

_NARROWEST_COLUMN = 6
_MARKDOWN_SYNTAX = re.compile(
    r"[\\`*\[\]<>|~&$!#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word, an underscore means nothing
    r"|:(?=//)|(?<=www)\."  # GitHub makes links of these
)


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    md = "md"


def render(rows: Sequence[Row], format: Format, columns: Sequence[str]) -> str:
    """JSON and CSV hold every field; the forms for people show `columns`."""
    if format is Format.json:
        return as_json(rows)
    if format is Format.csv:
        return as_csv(rows)
    cells = [[_text(row[column]) for column in columns] for row in rows]
    return as_markdown(columns, cells) if format is Format.md else as_table(columns, cells)


def as_row(result: Any) -> dict[str, Any]:
    """A dataclass's fields under their names in JSON, where `pass_` is `pass`."""
    return {name.rstrip("_"): value for name, value in asdict(result).items()}


def as_json(rows: Sequence[Row], **extra: Any) -> str:
    return json.dumps({"results": rows, **extra}, allow_nan=False)


def as_csv(rows: Sequence[Row]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerows([list(rows[0])] if rows else [])
    writer.writerows([_csv_cell(value) for value in row.values()] for row in rows)
    return output.getvalue().rstrip("\n")


def as_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Plain columns. Only on a terminal do cells wrap: elsewhere a name can be searched whole."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if terminal := console.terminal_width():
        while sum(widths) + 2 * (len(widths) - 1) > terminal and max(widths) > _NARROWEST_COLUMN:
            widths[widths.index(max(widths))] -= 1
        lines = [part for line in lines for part in _wrapped(line, widths)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _wrapped(cells: Sequence[str], widths: Sequence[int]) -> Iterable[list[str]]:
    parts = (
        textwrap.wrap(cell, width) if len(cell) > width else [cell]
        for cell, width in zip(cells, widths, strict=True)
    )
    return map(list, itertools.zip_longest(*parts, fillvalue=""))


def as_markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[markdown_text(cell) for cell in row] for row in (header, *rows)]
    lines.insert(1, ["---"] * len(header))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown_text(text: str) -> str:
    # A word joiner after @ keeps a pull-request comment from mentioning anyone.
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text)).replace("@", "@&#8288;")


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def tally(statuses: Iterable[str], always: str) -> str:
    """Such as "12 ok, 0 failed"."""
    counts = Counter(statuses)
    counts.setdefault(always, 0)
    return ", ".join(f"{count} {status}" for status, count in counts.most_common())


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    for unit, scale in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= 0.9995 * scale:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def size(count: int | None) -> str:
    if count is None:
        return "-"
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= 0.9995 * scale:
            return f"{count / scale:.3g} {unit}"
    return f"{count} B"


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return "" if value is None else str(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, int | float):
        return value
    # `csv` leaves a carriage return unquoted, and a spreadsheet starts a new row there.
    text = printable(_text(value))
    # A spreadsheet would run it as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def significant(value: float, digits: int = 4) -> float:
    """For stored and published figures, whose further digits are noise."""
    return float(f"{value:.{digits}g}")
