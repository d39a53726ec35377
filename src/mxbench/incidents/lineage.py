"""The builds that a series mentions, in the order that reports and pages show them."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection

from ..builds.ancestry import between
from ..builds.git import git
from ..builds.labels import labels
from ..builds.source import Source


class Lineage:
    """First the builds that the branches share, then each branch's own, the main one last."""

    def __init__(self, source: Source, commits: Collection[str]) -> None:
        self.source = source
        self.are_commits = source.series != "wheel"
        self.parents = source.parents(*commits)
        holders = {branch: set(source.line(branch)) for branch in source.branches}
        self.branches = {c: [b for b in holders if c in holders[b]] for c in commits}

        def branch_order(commit: str) -> tuple[int, list[bool]]:
            return -len(self.branches[commit]), [commit in holders[b] for b in holders]

        self.by_date = [c for c in source.line(*source.branches, *sorted(commits)) if c in commits]
        self.index = {
            commit: index for index, commit in enumerate(sorted(self.by_date, key=branch_order))
        }
        self.names = {commit: source.name(commit) for commit in self.index}
        self.labels = dict(zip(self.names, labels(list(self.names.values())), strict=True))
        self.lines = {
            branch: {commit: index for commit, index in self.index.items() if commit in holding}
            for branch, holding in holders.items()
        }

    @functools.cached_property
    def log(self) -> dict[str, tuple[int, str]]:
        """Each commit's timestamp and subject. A call of git for each would take minutes."""
        text = git(self.source.repository, "rev-list", "--all", "--format=%H %at %s")
        rows = re.findall(r"^([0-9a-f]{40,}) (\d+) ?(.*)", text, re.MULTILINE)
        return {commit: (int(timestamp), subject) for commit, timestamp, subject in rows}

    def candidates(self, before: str, after: str) -> int:
        """How many builds may have brought a change between the two."""
        return len(between(before, after, self.parents))

    def only_commit(self, before: str, after: str) -> str | None:
        """The real commit that lies between the two, if they are a commit and its parent."""
        is_one = self.are_commits and self.parents[after] == before
        return self.source.upstream(after) if is_one else None
