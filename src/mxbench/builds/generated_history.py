"""A git history made up for builds that have none, since asv needs one."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .git import git


@dataclass(frozen=True)
class GeneratedCommit:
    tag: str
    branches: tuple[str, ...]
    timestamp: int
    message: str


def generate(folder: Path, entries: Sequence[GeneratedCommit]) -> None:
    """Make a bare repository with a commit and a tag for each entry, oldest first.

    Stored results are keyed by these hashes, so nothing in a commit may ever change, nor depend
    on the machine or on the user's git configuration.
    """
    _init(folder, "master")
    tips: dict[str, str] = {}
    stream = []
    for mark, entry in enumerate(entries, 1):
        parent = tips.get(entry.branches[0])
        stream += _commit(f"refs/tags/{entry.tag}", mark, entry.timestamp, entry.message, parent)
        tips |= dict.fromkeys(entry.branches, f":{mark}")
    _import(folder, stream, tips)


def generate_grafted(folder: Path, entries: Sequence[GeneratedCommit]) -> None:
    """As `generate`, but a commit's hash depends on its message alone.

    Each is made with no parent and no date, and gets both from a replacement (`git replace`). So
    an entry can be added anywhere, and the results of the others keep their keys.
    """
    _init(folder, min(branch for entry in entries for branch in entry.branches))
    git(folder, "config", "core.useReplaceRefs", "true")
    tags = [f"refs/tags/{entry.tag}" for entry in entries]
    stream = []
    for mark, (tag, entry) in enumerate(zip(tags, entries, strict=True), 1):
        stream += _commit(tag, mark, 0, entry.message, None)
    _import(folder, stream, {})
    commits = git(folder, "rev-parse", *tags).split()
    tips: dict[str, str] = {}
    stream = []
    for mark, (commit, entry) in enumerate(zip(commits, entries, strict=True), 1):
        parent = tips.get(entry.branches[0])
        stream += _commit(f"refs/replace/{commit}", mark, entry.timestamp, entry.message, parent)
        tips |= dict.fromkeys(entry.branches, commit)
    _import(folder, stream, tips)


def fingerprint(entries: Sequence[GeneratedCommit]) -> str:
    return hashlib.sha256(repr(list(entries)).encode()).hexdigest()[:12]


def _init(folder: Path, head: str) -> None:
    git(folder, "init", "--bare", "--object-format=sha1", "--template=", f"--initial-branch={head}")


def _commit(ref: str, mark: int, timestamp: int, message: str, parent: str | None) -> list[str]:
    signature = f"mxbench <> {timestamp} +0000"
    return [
        f"commit {ref}",
        f"mark :{mark}",
        f"author {signature}",
        f"committer {signature}",
        f"data {len(message.encode())}",
        message,
        *([f"from {parent}"] if parent else []),
        "",
    ]


def _import(folder: Path, stream: list[str], tips: dict[str, str]) -> None:
    resets = [f"reset refs/heads/{branch}\nfrom {tip}\n" for branch, tip in tips.items()]
    git(folder, "fast-import", "--quiet", stdin="\n".join([*stream, *resets]) + "\n")
