"""What a merge did, and what it left out."""

from __future__ import annotations

from ..errors import UsageError
from ..util.console import notice
from ..util.formats import Format, as_json, printable, render
from .job import MergeReport

_COUNTED = ("added", "replaced", "outdated", "conflict")
_MOST_CONFLICTS_SHOWN = 10


def tell(report: MergeReport, format: Format, newer: bool) -> None:
    """Prints the report, and then raises if the merge is incomplete."""
    rows = [
        {"folder": str(o.folder), "machine": o.machine, **{key: o.counts[key] for key in _COUNTED}}
        for o in report.outcomes
    ]
    conflicts = [f"{o.folder}: {conflict}" for o in report.outcomes for conflict in o.conflicts]
    problems = [*(problem for o in report.outcomes for problem in o.problems), *report.missing]
    if not rows:
        notice("No folder was named, and no stored file holds a git conflict.")
    if format is Format.json:
        print(as_json(rows, conflicts=conflicts, problems=problems))
    elif rows:
        print(render(rows, format, ("folder", "machine", *_COUNTED)))
    for conflict in conflicts[:_MOST_CONFLICTS_SHOWN]:
        notice(printable(f"Conflict in {conflict}"))
    if conflicts:
        advice = "" if newer else " --newer takes the later measurement."
        notice(f"Conflicts: {len(conflicts)}. Those cases stay as they were stored.{advice}")
    for problem in problems:
        notice(printable(problem))
    if conflicts or problems:
        raise UsageError("The merge is incomplete; all else was merged.")
