"""Progress and notices, all on standard error."""

from __future__ import annotations

import sys


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
