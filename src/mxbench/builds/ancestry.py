"""Walks a history by first parents."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator, Mapping

# Each commit's first parent.
Parents = Mapping[str, str | None]


def ancestors(commit: str, parents: Parents) -> Iterator[str]:
    """The commit's ancestors, nearest first."""
    while parent := parents.get(commit):
        yield (commit := parent)


def nearest_ancestor(commit: str, among: Container[str], parents: Parents) -> str | None:
    return next((ancestor for ancestor in ancestors(commit, parents) if ancestor in among), None)


def predecessors(commits: Collection[str], parents: Parents) -> dict[str, str]:
    """For each of the commits, its nearest ancestor among them, if it has one."""
    return {c: found for c in commits if (found := nearest_ancestor(c, commits, parents))}


def between(before: str, after: str, parents: Parents) -> list[str]:
    """The commits that may have brought a change between the two, newest first."""
    commits = [after]
    for ancestor in ancestors(after, parents):
        if ancestor == before:
            return commits
        commits.append(ancestor)
    return [after]
