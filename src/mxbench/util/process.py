"""Runs the programs that builds depend on."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import BuildError

_TAIL_LINES = 15
_TAIL_BYTES = 8192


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


def dying_with_parent(
    command: Sequence[str | Path], python: str | Path = sys.executable
) -> list[str]:
    """The command, made to end with this thread. `python` runs a script, or the code after -c."""
    launcher = Path(__file__).with_name("die_with_parent.py")
    return [str(word) for word in (python, "-P", launcher, os.getpid(), *command)]


def run_logged(
    command: Sequence[str | Path], folder: Path, env: Mapping[str, str], log: Path, seconds: float
) -> int | None:
    """The exit status, or None if time ran out. No process of the command outlives this call."""
    with (
        log.open("wb") as output,
        subprocess.Popen(
            dying_with_parent(["--group", *command]),
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as leader,
    ):
        try:
            return leader.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(leader.pid, signal.SIGKILL)


def ending(status: int) -> str:
    """How a process ended. A shell, like our launcher, tells of a signal by adding 128."""
    with contextlib.suppress(ValueError):
        return f"killed by {signal.Signals(-status if status < 0 else status - 128).name}"
    return f"status {status}"


def tail_of_file(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        return tail(file.read().decode(errors="replace"))


def tail(text: str, lines: int = _TAIL_LINES) -> str:
    return "\n".join(text.strip().splitlines()[-lines:])
