"""Progress and notices, all on standard error."""

from __future__ import annotations

import io
import sys


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    """Such as "1 case" or "3,179 cases"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def escape_what_the_locale_lacks() -> None:
    """Or a `µs`, or an accent in a case's name, would end a command after it has measured."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
