"""The list of back-ports, for people and for scripts."""

from __future__ import annotations

from collections.abc import Sequence

from ..util import formats
from ..util.console import counted
from ..util.formats import Format, markdown_text, printable
from .listing import Backport


def render(found: Sequence[Backport], format: Format, old: str, new: str) -> str:
    if format is Format.json:
        return formats.as_json([one.as_row() for one in found], old=old, new=new)
    if format is Format.csv:
        return formats.as_csv([one.as_row() | {"cases": len(one.cases)} for one in found])
    summary = f"{new} has {counted(len(found), 'gain')} that {old} lacks."
    if any(one.commit and not one.proven for one in found):
        summary += (
            " A suspect is not measured: `mxbench incidents INCIDENT` tells how to bisect it."
        )
    if not all(one.commit for one in found):
        summary += " `mxbench incidents --explain` ranks the suspects that are missing."
    header = ["faster by", "cases", "commit", "applies", "incident", "title"]
    rows = list(map(_cells, found))
    if format is Format.md:
        return f"{formats.as_markdown(header, rows)}\n\n" * bool(rows) + markdown_text(summary)
    return f"{formats.as_table(header, rows)}\n\n" * bool(rows) + printable(summary)


def _cells(one: Backport) -> list[str]:
    commit = f"{one.commit[:10]} {'proven' if one.proven else 'suspect'}" if one.commit else "-"
    gain = f"{1 / one.ratio:#.3g}".rstrip(".") if one.ratio > 0.01 else f"{1 / one.ratio:.0f}"
    return [f"{gain}x", str(len(one.cases)), commit, one.applies or "-", one.incident, one.title]
