"""The findings of a bisection, for people and for scripts."""

from __future__ import annotations

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ..builds.releases import UPSTREAM_URL
from ..util import formats
from ..util.formats import Format, markdown_text, printable
from .findings import Finding

_MOST_CANDIDATES = 8


def render(
    findings: Sequence[Finding], format: Format, options: Sequence[str], about: Mapping[str, Any]
) -> str:
    """`options` repeat this search's, but for -b. `about` has its ends and its builds."""
    if format in (Format.json, Format.csv):
        rows = [f.as_row() | {"next_command": next_command([f], options)} for f in findings]
        return formats.as_json(rows, **about) if format is Format.json else formats.as_csv(rows)
    groups: dict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=_worst_first):
        # Of a whole suite, the unchanged cases are only counted.
        if finding.verdict != "no_change" or finding.detail or "--cases" in options:
            groups[title(finding)].append(finding)
    parts = [_section(heading, group, format, options) for heading, group in groups.items()]
    summary = printable(_summary(findings, about))
    return "\n\n".join([*parts, markdown_text(summary) if format is Format.md else summary])


def title(finding: Finding) -> str:
    if finding.verdict == "no_change":
        return "No change"
    if not finding.changed_by:
        return "Could not be measured"
    branch = f" on {finding.branch}" if finding.branch else ""
    verb = "Fails from" if finding.verdict == "failed" else "Changed at"
    if finding.first_changed:
        subject = f" ({finding.subject})" if finding.subject else ""
        return f"{verb} {finding.first_changed}{subject}{branch}, after {finding.last_unchanged}"
    verb = {"drift": "Drifted", "unclear": "May have changed", "broken": "Began to fail"}.get(
        finding.kind or "", "Changed"
    )
    shown = list(finding.candidates)
    if len(shown) > _MOST_CANDIDATES:
        shown[_MOST_CANDIDATES // 2 : -_MOST_CANDIDATES // 2] = ["…"]
    return (
        f"{verb} between {finding.last_unchanged} and {finding.changed_by}{branch}. "
        f"Candidates ({len(finding.candidates)}): {', '.join(shown)}"
    )


def next_command(findings: Sequence[Finding], options: Sequence[str]) -> str | None:
    """The search among upstream's commits, for findings between the same two wheels."""
    first = findings[0]
    if not first.upstream or first.upstream == first.commits or len(set(first.upstream)) < 2:
        return None
    return shlex.join(["mxbench", "bisect", *first.upstream, *options, *_patterns(findings)])


def _patterns(findings: Sequence[Finding]) -> list[str]:
    names = dict.fromkeys(f"{finding.benchmark}({finding.case!r})" for finding in findings)
    return [word for name in names for word in ("-b", _literal(name))]


def _selecting(options: Sequence[str]) -> list[str]:
    """Of options that each have one value, those that `mxbench suspects` takes too."""
    pairs = zip(options[::2], options[1::2], strict=True)
    return [word for pair in pairs if pair[0] in ("--cases", "--tier", "--dtype") for word in pair]


def _literal(name: str) -> str:
    """Dots stand for quotes, which read badly in a shell, and for what a terminal would obey."""
    return "".join("." if c in "'\"" or not c.isprintable() else re.escape(c) for c in name)


def _worst_first(finding: Finding) -> tuple[bool, float]:
    return finding.commits is None, -(finding.ratio or 1)


def _section(heading: str, group: Sequence[Finding], format: Format, options: Sequence[str]) -> str:
    header = ["ratio", "95% interval", "operator", "case", "detail"]
    rows = [_cells(finding) for finding in group]
    if not any(row[-1] for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    lines = []
    first = group[0]
    if next_command(group, options) and first.upstream:
        (old, new), ends = first.upstream, [str(first.last_unchanged), str(first.changed_by)]
        selection = _patterns(group)
        ranking = ["mxbench", "suspects", *ends, *_selecting(options), *selection]
        search = ["mxbench", "bisect", *ends, *options, *selection]
        lines = [
            f"# Commits only in {ends[1]}: {UPSTREAM_URL}/compare/{old}...{new}",
            f"# Commits only in {ends[0]}: {UPSTREAM_URL}/compare/{new}...{old}",
            "# To rank them, and to search them with your command that builds MXNet in $BUILD:",
            shlex.join(ranking),
            f'{shlex.join(search)} --build-command "$BUILD"',
        ]
    if format is Format.md:
        code = ["\n".join(f"    {printable(line)}" for line in lines)] if lines else []
        table = formats.as_markdown(header, rows)
        return "\n\n".join([f"**{markdown_text(heading)}**", table, *code])
    return "\n".join([printable(heading), formats.as_table(header, rows), *map(printable, lines)])


def _cells(finding: Finding) -> list[str]:
    return [
        f"{finding.ratio:#.3g}".rstrip(".") if finding.ratio else "-",
        " to ".join(f"{end:#.3g}".rstrip(".") for end in finding.interval or ()),
        finding.operator + ("" if finding.pass_ == "forward" else f" {finding.pass_}"),
        finding.case,
        finding.detail or "",
    ]


def _summary(findings: Sequence[Finding], about: Mapping[str, Any]) -> str:
    counts = Counter[str](finding.verdict for finding in findings)
    verdicts = ("found", "ambiguous", "no_change", "failed")
    told = [f"{counts[v]} {v.replace('_', ' ')}" for v in verdicts if counts[v] or v == "found"]
    lost = f"; {len(about['unbuildable'])} could not be had" if about["unbuildable"] else ""
    scope = f"From {about['base']} to {about['new']}" if about["base"] else "In the stored history"
    clock = " The machine was busy, so some times are CPU time." * (about["clock"] == "cpu")
    measured = f"Measured {len(about['builds'])} builds with {about['settings']}{lost}."
    return f"{scope}: {', '.join(told)}. {measured}{clock}"
