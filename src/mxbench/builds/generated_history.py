"""A git history made up for builds that have none, since asv needs one."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..util.files import ensure_folder
from .cache import cache_dir
from .git import git


@dataclass(frozen=True)
class GeneratedCommit:
    tag: str
    branches: tuple[str, ...]
    timestamp: int
    message: str


def repository(entries: Sequence[GeneratedCommit], grafted: bool = False) -> Path:
    """The cached history of these entries."""
    key = "wheels-" * grafted + hashlib.sha256(repr(list(entries)).encode()).hexdigest()[:12]
    fill = functools.partial(generate, entries=entries, grafted=grafted)
    return ensure_folder(cache_dir() / "histories" / key, fill)


def generate(folder: Path, entries: Sequence[GeneratedCommit], grafted: bool = False) -> None:
    """Make a bare repository with a commit and a tag for each entry, oldest first.

    Stored results are keyed by these hashes, so nothing in a commit may ever change, nor depend
    on the machine or on the user's git configuration.

    A `grafted` commit's hash depends on its message alone: it gets its parent and its date from a
    replacement (`git replace`). So an entry can be added anywhere, and the others keep their keys.
    """
    head = min(branch for entry in entries for branch in entry.branches)
    git(folder, "init", "--bare", "--object-format=sha1", "--template=", f"--initial-branch={head}")
    refs = [f"refs/tags/{entry.tag}" for entry in entries]
    commits = [f":{mark}" for mark in range(1, len(entries) + 1)]
    if grafted:
        git(folder, "config", "core.useReplaceRefs", "true")
        bare = zip(refs, commits, entries, strict=True)
        _import(folder, [_commit(ref, mark, 0, entry.message) for ref, mark, entry in bare])
        commits = git(folder, "rev-parse", *refs).split()
        refs = [f"refs/replace/{commit}" for commit in commits]
    tips: dict[str, str] = {}
    stream = []
    for mark, (ref, commit, entry) in enumerate(zip(refs, commits, entries, strict=True), 1):
        parent = tips.get(entry.branches[0])
        stream.append(_commit(ref, f":{mark}", entry.timestamp, entry.message, parent))
        tips |= dict.fromkeys(entry.branches, commit)
    resets = [f"reset refs/heads/{branch}\nfrom {tip}\n" for branch, tip in tips.items()]
    _import(folder, stream + resets)


def names(repository: Path, tags: Collection[str]) -> dict[str, str]:
    """The tag of each commit."""
    commits = git(repository, "rev-parse", *(f"refs/tags/{tag}" for tag in tags)).split()
    return dict(zip(commits, tags, strict=True))


def _commit(ref: str, mark: str, timestamp: int, message: str, parent: str | None = None) -> str:
    signature = f"mxbench <> {timestamp} +0000"
    header = f"commit {ref}\nmark {mark}\nauthor {signature}\ncommitter {signature}\n"
    origin = f"from {parent}\n" if parent else ""
    return f"{header}data {len(message.encode())}\n{message}\n{origin}"


def _import(folder: Path, stream: list[str]) -> None:
    git(folder, "fast-import", "--quiet", stdin="\n".join(stream) + "\n")
