"""Progress and notices, all on standard error."""

from __future__ import annotations

import io
import sys


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def escape_what_the_locale_lacks() -> None:
    """Or a `µs`, or an accent in a case's name, would end a command after it has measured."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
