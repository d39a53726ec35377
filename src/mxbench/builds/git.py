"""Runs git on one repository, whatever the environment says of another."""

from __future__ import annotations

import os
from pathlib import Path

from ..util import process

# Inside a git hook, the first four point at the user's own repository. The other two would hide
# the replacements that put a folder's wheels in order.
FOREIGN_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"),
    *("GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE"),
)


def git(repository: Path, *arguments: str, stdin: str = "", purpose: str = "") -> str:
    """git's output. If git fails, a BuildError reads "Could not <purpose>"."""
    command: list[str | Path] = ["git", "-C", repository, *arguments]
    purpose = purpose or f"run git {arguments[0]}"
    return process.run(command, purpose, stdin, git_environment()).strip()


def git_environment() -> dict[str, str]:
    """The variables for git, and for a command that may run it."""
    return {name: value for name, value in os.environ.items() if name not in FOREIGN_VARIABLES}
