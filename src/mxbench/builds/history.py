"""A git history made up for builds that have none, since asv needs one."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import process


@dataclass(frozen=True)
class Entry:
    tag: str
    branches: tuple[str, ...]
    timestamp: int
    message: str


def generate(folder: Path, entries: Sequence[Entry]) -> None:
    """Make a bare repository with a commit and a tag for each entry, oldest first.

    Stored results are keyed by these hashes, so nothing in a commit may ever change, nor depend
    on the machine or on the user's git configuration.
    """
    git(folder, "init", "--bare", "--object-format=sha1", "--template=", "--initial-branch=master")
    tips: dict[str, int] = {}
    stream = []
    for mark, entry in enumerate(entries, 1):
        signature = f"mxbench <> {entry.timestamp} +0000"
        parent = tips.get(entry.branches[0])
        stream += [
            f"commit refs/tags/{entry.tag}",
            f"mark :{mark}",
            f"author {signature}",
            f"committer {signature}",
            f"data {len(entry.message.encode())}",
            entry.message,
            *([f"from :{parent}"] if parent else []),
            "",
        ]
        tips |= dict.fromkeys(entry.branches, mark)
    for branch, mark in tips.items():
        stream += [f"reset refs/heads/{branch}", f"from :{mark}", ""]
    git(folder, "fast-import", "--quiet", stdin="\n".join(stream) + "\n")


def fingerprint(entries: Sequence[Entry]) -> str:
    return hashlib.sha256(repr(list(entries)).encode()).hexdigest()[:12]


def git(repository: Path, *arguments: str, stdin: str = "") -> str:
    # Inside a git hook, these point at the user's own repository.
    inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
    variables = {name: value for name, value in os.environ.items() if name not in inherited}
    command: list[str | Path] = ["git", "-C", repository, *arguments]
    return process.run(command, f"run git {arguments[0]}", stdin, variables).strip()
