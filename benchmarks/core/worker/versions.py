"""Version conditions such as ">=1.5, !=2.0.0a0". MXNet's environment has no `packaging`."""

from __future__ import annotations

import operator
import re

_VERSION = re.compile(r"(\d+)(?:\.(\d+))?(?:\.(\d+))?\.?(?:(a|b|rc)[a-z]*(\d+))?")
_CLAUSE = re.compile(r"\s*(>=|<=|==|!=|<|>)\s*(\S+)\s*")
_COMPARE = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}


def matches(version: str, specifier: str) -> bool:
    """Whether every clause holds. A clause compares only the parts it names: 2.0.0b1 is "==2"."""
    actual = _parts(version)
    actual += (0, 0, 0, "z", 0)[len(actual) :]
    for clause in specifier.split(","):
        parsed = _CLAUSE.fullmatch(clause)
        if not parsed:
            raise ValueError(f"{specifier!r} is not a version condition such as '>=1.5, <2'")
        wanted = _parts(parsed[2])
        if not _COMPARE[parsed[1]](actual[: len(wanted)], wanted):
            return False
    return True


def _parts(version: str) -> tuple[int | str, ...]:
    parsed = _VERSION.match(version)
    if not parsed:
        raise ValueError(f"{version!r} is not a version")
    return tuple(int(p) if p.isdigit() else p for p in parsed.groups() if p is not None)
