"""Runs the programs that builds depend on."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import BuildError

_TAIL_LINES = 15


def run(
    command: Sequence[str | Path],
    purpose: str,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
) -> str:
    """A command's output. If it fails, the error reads "Could not <purpose>" and tells why."""
    try:
        done = subprocess.run(
            command, input=stdin, env=env, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise BuildError(f"Could not {purpose}: {command[0]}: {error.strerror}") from None
    if done.returncode:
        raise BuildError(f"Could not {purpose}:\n{tail(done.stdout + done.stderr)}")
    return done.stdout


def tail(text: str, lines: int = _TAIL_LINES) -> str:
    return "\n".join(text.strip().splitlines()[-lines:])
