"""Keeps what is the user's own out of the processes whose words get stored and published."""

from __future__ import annotations

import os
import re

# These tell a process where things are and how to spell text.
_NEEDED = re.compile(
    r"PATH|HOME|USER|LOGNAME|TZ|LANG|LC_[A-Z]+|TMPDIR|TE?MP|XDG_CACHE_HOME|LD_LIBRARY_PATH"
    r"|PYTHON(UTF8|IOENCODING)|MXNET_HOME|CUDA_(HOME|PATH|CACHE_PATH)"
)


def inherited_variables() -> dict[str, str]:
    """What any process needs, and those that `MXBENCH_PASS` names for a user's own benchmarks."""
    passed = os.environ.get("MXBENCH_PASS", "").replace(",", " ").split()
    return {n: value for n, value in os.environ.items() if _NEEDED.fullmatch(n) or n in passed}


def without_home(text: str) -> str:
    """With `~` for this user's home, and for that of whoever compiled the build."""
    own = re.escape(os.path.expanduser("~").rstrip("/") or "/root")
    return re.sub(rf"(?<![\w.~-])({own}|/(home|Users)/[\w.@-]+)(?![\w.@-])", "~", text)
