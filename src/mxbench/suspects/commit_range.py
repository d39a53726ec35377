"""The commits between two builds, with how much of each edit is a difference between the builds."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .build_settings import Topic
from .code_map import CodeMap, Symbol
from .edits import CodeChange, Edit, SettingChange
from .git_history import Commit

# The credit for a statement that a later commit rewrote, where the definition differs in the end.
_REWRITTEN = 0.3
# Statements of this much weight make an edit of about two thirds of the greatest size.
_FULL_SIZE = 6.0


@dataclass(frozen=True)
class BuildFacts:
    """What is known of how the two builds were compiled."""

    # Whether the base and the new build have oneDNN; None where that is unknown.
    onednn: tuple[bool | None, bool | None] = (None, None)
    # The topics in which they are known to differ, each with a phrase such as "F16C off".
    different: Mapping[Topic, str] = field(default_factory=dict)
    # The topics in which they are known to be alike.
    alike: frozenset[Topic] = frozenset()
    # Whether they are made like the released wheels, and not by a user's own command.
    are_wheels: bool = True


class NetEdit(NamedTuple):
    commit: str
    edit: Edit
    # From 0, if both builds have the same code there, to 1 for a large change that lasts.
    size: float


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
        for commit in commits:
            for edit in changes[commit.hash].edits:
                self._add(commit, edit)
        self._settings_made = {
            (commit.side, setting.path, setting.name, setting.new)
            for commit in commits
            for setting in changes[commit.hash].settings
        }

    def settings(self, commit: str) -> list[SettingChange]:
        """The commit's changes to build settings, but for those that the other side made too."""
        other = "base" if self.commits[commit].side == "new" else "new"
        return [
            setting
            for setting in self.changes[commit].settings
            if (other, setting.path, setting.name, setting.new) not in self._settings_made
        ]

    def _add(self, commit: Commit, edit: Edit) -> None:
        places = [code.find(Symbol(edit.path, edit.name, edit.member)) for code in self.maps]
        base, new = (
            {statement for at in found for statement in code.statements[at]}
            for code, found in zip(self.maps, places, strict=True)
        )
        # So it is with a fix that both branches got, and with one that was reverted.
        if base == new:
            return
        own, other = (new, base) if commit.side == "new" else (base, new)
        weight = sum(
            its_weight * (1 if s in has and s not in lacks else 0 if s in lacks else _REWRITTEN)
            for changed, has, lacks in ((edit.added, own, other), (edit.removed, other, own))
            for s, its_weight in changed.items()
        )
        net = NetEdit(commit.hash, edit, 1 - math.exp(-math.sqrt(weight / _FULL_SIZE)))
        for edits, found in zip(self.edits, places, strict=True):
            for at in found if weight else ():
                edits[at].append(net)
