"""The standard streams. Progress and notices all go to standard error."""

from __future__ import annotations

import io
import shutil
import sys
from typing import Any

_reports_go_to_a_file = False


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    """Such as "1 case" or "3,179 cases"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def send_reports_to_a_file() -> None:
    global _reports_go_to_a_file
    _reports_go_to_a_file = True


def terminal_width() -> int | None:
    """The width that a report must fit, if it goes to a terminal."""
    on_terminal = sys.stdout.isatty() and not _reports_go_to_a_file
    return shutil.get_terminal_size().columns if on_terminal else None


class _Pipe(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def outlive_the_reader() -> None:
    """When `head` has seen enough, the command still ends with the status of its own result."""
    if sys.stdout is sys.__stdout__ and sys.stdout and not sys.stdout.isatty():
        pipe = io.BufferedWriter(_Pipe(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(pipe, sys.stdout.encoding, line_buffering=True)


def escape_what_the_locale_lacks() -> None:
    """Or a `µs`, or an accent in a case's name, would end a command after it has measured."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
