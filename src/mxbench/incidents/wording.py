"""An incident's title, from its cases."""

from __future__ import annotations

from collections.abc import Sequence

from .case_info import CaseInfo

_MOST_NAMED = 3


def title(cases: Sequence[CaseInfo], float16: bool, direction: str, build: str) -> str:
    """`cases` come largest first. It holds no ratio, so that it can contradict none."""
    names = list(dict.fromkeys(case.operator for case in cases))
    modes = {case.mode for case in cases}
    if len(names) > _MOST_NAMED:
        kinds = {"model" if case.mode else "operator" for case in cases}
        noun = f" {kinds.pop()}s" if len(kinds) == 1 else ""
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more{noun}"]
    subject = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    if float16:
        subject = f"float16 in {subject}"
    elif all(case.pass_ == "backward" for case in cases):
        subject = f"The backward pass of {subject}"
    elif all(case.pass_ == "train" for case in cases):
        subject = f"Training {subject}"
    if modes <= {"hybrid", "static"}:
        subject += ", hybridized,"
    return f"{subject} got {direction} in {build}"
