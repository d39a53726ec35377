"""The builds between two ends. Between branches, it leads back to their common ancestor first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..builds.git import git
from ..builds.source import Source


@dataclass(frozen=True)
class Route:
    commits: list[str]
    # Up to this position the route runs back in time.
    turn: int = 0
    # False if the two lines have no build in common: it then leaps from one's first to the other's.
    joined: bool = True

    @classmethod
    def between(cls, source: Source, base: str, new: str) -> Route:
        """By first parents, also from a branch that was merged later: the commits that the other
        line gained before the merge are just as new to that branch."""
        old_line, new_line = source.line(base), source.line(new)
        shared = len(set(old_line) & set(new_line))
        back = old_line[max(0, shared - 1) :][::-1]
        return cls([*back, *new_line[shared:]], len(back) - 1, joined=shared > 0)

    @classmethod
    def merged_by(
        cls, source: Source, commit: str, known: Sequence[str] = ()
    ) -> list[Route] | None:
        """The branches that a merge brought in, each from the commit that it started at.

        They leave out what the `known` commits hold. None if the commit is no merge.
        """
        first, *others = git(source.repository, "rev-parse", f"{commit}^@").split() or [commit]
        lines = (source.line(tip, *(f"^{held}" for held in (first, *known))) for tip in others)
        # A branch that shares no history with the line starts at its own first commit.
        whole = (source.line(f"-{len(own) + 1}", own[-1]) for own in lines if own)
        return [cls(commits) for commits in whole if len(commits) > 1] if others else None

    @property
    def last(self) -> int:
        return len(self.commits) - 1

    @property
    def forks(self) -> tuple[int, ...]:
        ends = (self.turn,) if self.joined else (self.turn, self.turn + 1)
        return tuple(place for place in ends if 0 < place < self.last)

    def positions(
        self, upstream: Sequence[str | None], parents: Mapping[str, Sequence[str]]
    ) -> dict[str, int]:
        """For each real commit, the position `p` if builds `p - 1` and `p` differ by it.

        `upstream` has each build's real commit, and `parents` the commits that only one end has.
        """
        back = [(at - 1, at) for at in range(self.turn, 0, -1)]
        forward = [(at, at) for at in range(self.turn + 1, self.last + 1)]
        found: dict[str, int] = {}
        for build, position in back + forward:
            waiting = [upstream[build]]
            while waiting:
                if (commit := waiting.pop()) and commit in parents and commit not in found:
                    found[commit] = position
                    waiting += parents[commit]
        return found

    def candidates(self, low: int, high: int) -> list[str]:
        """The builds that could have brought a change between two positions, oldest first."""
        back = self.commits[low : min(high, self.turn)][::-1]
        return back + self.commits[max(low, self.turn) + 1 : high + 1]
