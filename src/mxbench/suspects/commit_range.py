"""The commits between two builds, with how much of each edit is a difference between the builds."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .build_settings import BuildFacts
from .code_map import CodeMap
from .edits import CodeChange, Edit, SettingChange
from .git_history import Commit
from .outline import Symbol
from .source_tree import role_of

# The credit for a statement that a later commit rewrote, where the definition differs in the end.
_REWRITTEN = 0.3
# Statements of this much weight make an edit of about two thirds of the greatest size.
_FULL_SIZE = 6.0
# The size of a change to a file of which only the name is known.
_UNREAD_SIZE = 0.4


class NetEdit(NamedTuple):
    commit: str
    symbol: Symbol
    # From 0, if both builds have the same code there, to 1 for a large change that lasts.
    size: float
    onednn_share: float = 0.0


class CommitRange:
    def __init__(
        self,
        commits: Sequence[Commit],
        changes: Mapping[str, CodeChange],
        maps: tuple[CodeMap, CodeMap],
        facts: BuildFacts,
    ) -> None:
        """`maps` are of the base and of the new build."""
        self.commits = {commit.hash: commit for commit in commits}
        self.changes = changes
        self.maps = maps
        self.facts = facts
        # For each of the two maps, the edits of each symbol.
        self.edits: tuple[dict[int, list[NetEdit]], ...] = (defaultdict(list), defaultdict(list))
        # By commit and path, the size of the largest edit.
        self.file_sizes: dict[tuple[str, str], float] = {}
        for commit in commits:
            change = changes[commit.hash]
            for edit in change.edits:
                self._add(commit, edit)
            for path in change.paths:
                if path in change.unread or role_of(path) == "model":
                    self._add_unread(commit.hash, path)
        made = [(commit, own) for commit in commits for own in changes[commit.hash].settings]
        outcomes = {(commit.side == "new", own.path, own.name, own.new) for commit, own in made}
        # The changes to build settings, but for those that the other side made too.
        self.settings: list[tuple[Commit, SettingChange]] = [
            (commit, own)
            for commit, own in made
            if (commit.side != "new", own.path, own.name, own.new) not in outcomes
        ]

    def _add(self, commit: Commit, edit: Edit) -> None:
        places = [code.find(edit.symbol) for code in self.maps]
        base, new = (
            {statement for at in found for statement in code.statements[at]}
            for code, found in zip(self.maps, places, strict=True)
        )
        own, other = (new, base) if commit.side == "new" else (base, new)
        weight = sum(
            its_weight * (0 if s in lacks else 1 if s in has else _REWRITTEN)
            for changed, has, lacks in ((edit.added, own, other), (edit.removed, other, own))
            for s, its_weight in changed.items()
        )
        # A fix that both branches got is no difference, and nor is one that was reverted.
        if base == new or not weight:
            return
        size, file = 1 - math.exp(-math.sqrt(weight / _FULL_SIZE)), (commit.hash, edit.symbol.path)
        self.file_sizes[file] = max(size, self.file_sizes.get(file, 0))
        for edits, found in zip(self.edits, places, strict=True):
            for at in found:
                edits[at].append(NetEdit(commit.hash, edit.symbol, size, edit.onednn_share))

    def _add_unread(self, commit: str, path: str) -> None:
        self.file_sizes[commit, path] = _UNREAD_SIZE
        for edits, code in zip(self.edits, self.maps, strict=True):
            for at in code.by_path.get(path, ()):
                # The more else a file holds, the less likely a change to it is to this symbol.
                size = _UNREAD_SIZE / len(code.by_path[path]) ** 0.25
                edits[at].append(NetEdit(commit, Symbol(path, "", ""), size))
