"""The builds that a series mentions, in the order that the site shows them."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any

from ..builds.ancestry import between, nearest_ancestor
from ..builds.source import Source


class Lineage:
    """First the builds that the branches share, then each branch's own, the main one last."""

    def __init__(self, source: Source, commits: Collection[str]) -> None:
        self._source = source
        self.parents = source.parents(*commits)
        holders = {branch: set(source.line(branch)) for branch in source.branches}
        self._branches = {c: [b for b in holders if c in holders[b]] for c in commits}

        def branch_order(commit: str) -> tuple[int, list[bool]]:
            return -len(self._branches[commit]), [commit in holders[b] for b in holders]

        by_date = [c for c in source.line(*source.branches, *sorted(commits)) if c in commits]
        self.index = {
            commit: index for index, commit in enumerate(sorted(by_date, key=branch_order))
        }
        self.lines = {
            branch: {commit: index for commit, index in self.index.items() if commit in holding}
            for branch, holding in holders.items()
        }

    def candidates(self, before: str, after: str) -> int:
        """How many builds may have brought a change between the two."""
        return len(between(before, after, self.parents))

    def describe(self, measured: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
        """`measured` has what was noted of each build with stored values.

        No generated hash is given out: it means nothing outside the workspace.
        """
        source = self._source
        names = {commit: source.name(commit) for commit in self.index}
        labels = Counter(map(_short, names.values()))
        builds = []
        for commit, name in names.items():
            upstream, noted = source.upstream(commit), measured.get(commit, {})
            date = datetime.fromtimestamp(source.timestamp(commit), UTC).date()
            builds.append(
                {
                    "name": name,
                    "label": _short(name) if labels[_short(name)] == 1 else name,
                    "ref": shlex.quote(name),
                    "date": date.isoformat(),
                    "subject": source.subject(commit),
                    "upstream": upstream if upstream and _is_hash(upstream) else None,
                    "branches": self._branches[commit],
                    "measured": commit in measured,
                    "parent": self.index.get(
                        nearest_ancestor(commit, measured, self.parents) or ""
                    ),
                    "features": noted.get("features"),
                    "libraries": noted.get("libraries"),
                }
            )
        return builds


def _short(name: str) -> str:
    if name.endswith(".whl"):
        return name.split("-")[1]
    return name[:8] if _is_hash(name) else name


def _is_hash(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", text))
