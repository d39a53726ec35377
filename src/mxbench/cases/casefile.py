"""Turns users' own cases into workloads: a JSON list, as docs/cases.md describes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..suite.core.custom import workload_from_spec
from ..suite.core.operator_workload import OperatorWorkload
from ..util.jsonfile import read_json
from .entries import validated
from .literals import MOST_CHARACTERS

MOST_FILE_BYTES = 16 << 20
MOST_CASES = 100_000


def by_path(suite: Sequence[OperatorWorkload]) -> dict[str, OperatorWorkload]:
    """The suite's first workload for each operator, under its path and its aliases."""
    usual = [workload for workload in reversed(suite) if workload.tier != "large"]
    # An operator may stand in several categories; the fullest declaration is its home.
    usual.sort(key=lambda workload: len(workload.operator.cases))
    return {path: workload for workload in usual for path in (workload.path, *workload.aliases)}


def read_cases(path: Path, suite: Sequence[OperatorWorkload]) -> list[OperatorWorkload]:
    return workloads_from_entries(read_json(path, MOST_FILE_BYTES, item="case"), suite, str(path))


def workloads_from_entries(
    entries: Sequence[Any], suite: Sequence[OperatorWorkload], origin: str
) -> list[OperatorWorkload]:
    if not isinstance(entries, list | tuple) or not entries:
        raise UsageError(f"{origin} must hold a list of one or more cases")
    if len(entries) > MOST_CASES:
        raise UsageError(f"{origin} holds more than the limit of {MOST_CASES:,} cases")
    known = by_path(suite)
    workloads: dict[str, OperatorWorkload] = {}
    for number, entry in enumerate(entries, 1):
        place = f"{origin}, case {number}"
        workload = workload_from_entry(entry, known, place)
        if workloads.setdefault(workload.name, workload) is not workload:
            raise UsageError(
                f"{place}: an earlier case of {workload.path} is named {workload.label!r} too"
            )
    return list(workloads.values())


def workload_from_entry(
    entry: Any, known: Mapping[str, OperatorWorkload], place: str
) -> OperatorWorkload:
    """`known` comes from `by_path`. `place` opens the message, if the entry is wrong."""
    spec = validated(entry, place)
    workload = workload_from_spec(spec, known.get(spec["operator"]))
    if len(workload.label) > MOST_CHARACTERS:
        raise UsageError(f'{place}: give it a "name" within the limit of {MOST_CHARACTERS} letters')
    return workload
