"""Ranked suspects, for people and for scripts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ..util import formats
from ..util.formats import Format, markdown_text, printable
from .ranking import CaseSuspects, Suspect

_MOST_CASES_NAMED = 4
_SUBJECT_WIDTH = 80


def render(cases: Sequence[CaseSuspects], format: Format, about: Mapping[str, Any]) -> str:
    """`about` has the ends, their real commits, and how many commits each side has."""
    if format is Format.json:
        return formats.as_json([case.as_row() for case in cases], **about)
    if format is Format.csv:
        return formats.as_csv([row for case in cases for row in _flat_rows(case)])
    groups: dict[tuple[Suspect, ...], list[CaseSuspects]] = defaultdict(list)
    for case in cases:
        groups[case.suspects].append(case)
    section = _markdown_section if format is Format.md else _text_section
    parts = [section(_heading(group), suspects) for suspects, group in groups.items()]
    summary = printable(_summary(about))
    return "\n\n".join([*parts, markdown_text(summary) if format is Format.md else summary])


def _flat_rows(case: CaseSuspects) -> list[dict[str, Any]]:
    own = {key: value for key, value in case.as_row().items() if key != "suspects"}
    return [
        own | {"rank": rank} | suspect.as_row() | {"reasons": "; ".join(suspect.reasons)}
        for rank, suspect in enumerate(case.suspects, 1)
    ]


def _heading(group: Sequence[CaseSuspects]) -> list[str]:
    names = [
        f"{case.operator}{'' if case.pass_ == 'forward' else f' {case.pass_}'}  {case.case}"
        for case in group
    ]
    if len(names) > _MOST_CASES_NAMED + 1:
        names[_MOST_CASES_NAMED:] = [f"and {len(names) - _MOST_CASES_NAMED} more cases"]
    return names


def _text_section(heading: Sequence[str], suspects: Sequence[Suspect]) -> str:
    lines = list(heading)
    for suspect in suspects:
        subject = suspect.subject
        subject = subject if len(subject) <= _SUBJECT_WIDTH else f"{subject[:_SUBJECT_WIDTH]}…"
        lines.append(f"  {_score(suspect):>5}  {suspect.commit[:10]}  {suspect.date}  {subject}")
        lines += (f"{'':9}{reason}" for reason in suspect.reasons)
    if not suspects:
        lines.append("  No commit touches what this runs.")
    return "\n".join(map(printable, lines))


def _markdown_section(heading: Sequence[str], suspects: Sequence[Suspect]) -> str:
    """It may be posted, so it has no subjects."""
    rows = [
        [_score(s), s.commit[:10], s.date, str(s.pull_request or ""), "; ".join(s.reasons)]
        for s in suspects
    ]
    table = formats.as_markdown(["suspicion", "commit", "date", "pull request", "why"], rows)
    title = f"**{markdown_text('; '.join(heading))}**"
    return f"{title}\n\n{table if rows else 'No commit touches what this runs.'}"


def _score(suspect: Suspect) -> str:
    return f"{min(suspect.score, 0.99):.2f}" if suspect.score >= 0.005 else "<0.01"


def _summary(about: Mapping[str, Any]) -> str:
    counts = about["commits"]
    other_side = f", and {counts['base']} only in {about['base']}" if counts["base"] else ""
    return (
        f"Ranked the commits only in {about['new']}: {counts['new']}{other_side}. "
        "A score is a suspicion from reading the changes, not a measurement: "
        "`mxbench bisect` can confirm it."
    )
