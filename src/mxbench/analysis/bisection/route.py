"""The builds between two ends. Between branches, it leads back to their common ancestor first."""

from __future__ import annotations

from dataclasses import dataclass

from ...builds.source import Source


@dataclass(frozen=True)
class Route:
    commits: list[str]
    # Up to this position the route runs back in time.
    turn: int = 0
    # False if the two lines have no build in common: it then leaps from one's first to the other's.
    joined: bool = True

    @classmethod
    def between(cls, source: Source, base: str, new: str) -> Route:
        if source.is_ancestor(base, of=new):
            return cls([base, *source.descent(base, new)])
        if source.is_ancestor(new, of=base):
            back = source.descent(new, base)[::-1]
            return cls([*back, new], len(back))
        old_line, new_line = source.line(base), source.line(new)
        shared = len(set(old_line) & set(new_line))
        back = old_line[max(0, shared - 1) :][::-1]
        return cls([*back, *new_line[shared:]], len(back) - 1, joined=shared > 0)

    @property
    def last(self) -> int:
        return len(self.commits) - 1

    @property
    def forks(self) -> tuple[int, ...]:
        ends = (self.turn,) if self.joined else (self.turn, self.turn + 1)
        return tuple(place for place in ends if 0 < place < self.last)

    def candidates(self, low: int, high: int) -> list[str]:
        """The builds that could have brought a change between two positions, oldest first."""
        back = self.commits[low : min(high, self.turn)][::-1]
        return back + self.commits[max(low, self.turn) + 1 : high + 1]
