"""Takes apart a file that `git merge` left with both sides in it."""

from __future__ import annotations

import re
from pathlib import Path

# The middle part, which only some of git's styles write, is the sides' common ancestor.
_HUNK = re.compile(
    rb"^<{7}(?: [^\n]*|\r?)\n(?P<ours>.*?)(?:^\|{7}[^\n]*\n.*?)?"
    rb"^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


def has_markers(path: Path) -> bool:
    """No line of sound JSON starts with one."""
    return path.is_file() and bool(re.search(rb"^(<{7}|>{7})", path.read_bytes(), re.MULTILINE))


def side(path: Path, name: str) -> bytes:
    """The file as "ours" or "theirs" had it. A file with no conflict is the same for both."""
    return _HUNK.sub(lambda hunk: hunk[name], path.read_bytes())
