"""The options that select a stored case and its series again."""

from __future__ import annotations

import re

from ..suite.core.declare.workload import Workload


def selector(workload: Workload) -> list[str]:
    """The options that select this workload and no other."""
    case = ", ".join(workload.params)
    if workload.params == (repr(workload.label),):
        # Dots stand for the quotes around the case, which would read badly in a shell.
        case = rf"\(.{_escaped(case[1:-1])}.\)"
    elif workload.params:
        case = rf"\({_escaped(case)}\)"
    tier = ["--tier", "large"] if workload.tier == "large" else []
    return ["-b", f"^{workload.benchmark}{case}$", *tier]


def _escaped(text: str) -> str:
    # `re.escape` would also escape spaces and hyphens, which makes a case hard to read.
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
