"""Ranks the commits of a range for a workload. It reads nothing: all that it needs is given."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .commit_range import CommitRange
from .evidence import Evidence, build_evidence, code_evidence, common_evidence
from .footprint import Footprint
from .git_history import Commit, Side
from .movements import Movement
from .reach import reach

_MOST_REASONS = 3
# Each further piece of a commit's evidence counts this much less than the one before.
_FURTHER_EVIDENCE = 0.6
# A commit that edits this many definitions is mostly mechanical, and counts for less.
_SWEEPING = 80
# Scores are shares of the weights to this power, so that a clear lead takes most of the whole.
_SHARPNESS = 3
# The weight of the chance that the cause is something that no evidence points at.
_UNEXPLAINED = 0.2
_SPEED = re.compile(
    r"(?i)optimi[sz](?!er)|\bperf|speed|faster|accelerat|vectori[sz]|paralleli|slow"
)


@dataclass(frozen=True)
class Suspect:
    commit: str
    # Its share of the suspicion, from 0 to 1. It is no measurement.
    score: float
    # They hold names and paths, but no sentence or source line of the repository's.
    reasons: tuple[str, ...]
    pull_request: int | None
    date: str
    # "base" for a commit that only the base build's branch has, so that the new build lacks it.
    side: Side
    # For the terminal only.
    subject: str

    def as_row(self) -> dict[str, Any]:
        return {
            "commit": self.commit,
            "score": float(f"{self.score:.3g}"),
            "reasons": list(self.reasons),
            "pull_request": self.pull_request,
            "date": self.date,
            "side": self.side,
        }


@dataclass(frozen=True)
class CaseSuspects:
    benchmark: str
    case: str
    operator: str
    pass_: str
    # Best first.
    suspects: tuple[Suspect, ...]

    def as_row(self) -> dict[str, Any]:
        own = {name.removesuffix("_"): value for name, value in vars(self).items()}
        return own | {"suspects": [suspect.as_row() for suspect in self.suspects]}


class Ranker:
    def __init__(self, span: CommitRange) -> None:
        self._span = span
        # Cases of one operator mostly have the same footprint, and a step has few sets of movers.
        self.rank = functools.lru_cache(maxsize=64)(self._rank)
        self._operator_bits = functools.cache(self._find_operator_bits)
        self._common = functools.cache(lambda *kind: list(common_evidence(span, *kind)))

    def _rank(self, footprint: Footprint, movement: Movement) -> list[Suspect]:
        """Every commit that anything speaks for, best first."""
        found: dict[str, list[Evidence]] = defaultdict(list)
        for evidence in self._evidence(footprint, movement):
            if evidence.weight:
                found[evidence.commit].append(evidence)
        weighed = {
            commit: self._weigh(self._span.commits[commit], evidence, footprint, movement)
            for commit, evidence in found.items()
        }
        whole = sum(w**_SHARPNESS for w, _ in weighed.values()) + _UNEXPLAINED**_SHARPNESS
        suspects = [
            Suspect(c.hash, w**_SHARPNESS / whole, why, c.pull_request, c.date, c.side, c.subject)
            for commit, (w, why) in weighed.items()
            if (c := self._span.commits[commit])
        ]
        return sorted(suspects, key=lambda suspect: (-suspect.score, suspect.commit))

    def _evidence(self, footprint: Footprint, movement: Movement) -> Iterator[Evidence]:
        span = self._span
        reached = [reach(code, footprint) for code in span.maps]
        own = self._operator_bits(frozenset(footprint.functions))
        moved = [a & ~b for a, b in zip(self._operator_bits(movement.companions), own, strict=True)]
        yield from code_evidence(span, footprint, reached, moved)
        yield from build_evidence(span, footprint, reached, len(movement.companions))
        yield from self._common(footprint.is_one_call, bool(footprint.functions))

    def _find_operator_bits(self, functions: frozenset[str]) -> list[int]:
        """In each of the two maps, the operators that the functions call."""
        calls = Footprint(tuple(functions), frozenset({"forward"}), is_one_call=True)
        return [sum(code.bits.get(at, 0) for at in reach(code, calls)) for code in self._span.maps]

    def _weigh(
        self, commit: Commit, evidence: list[Evidence], footprint: Footprint, movement: Movement
    ) -> tuple[float, tuple[str, ...]]:
        evidence.sort(key=lambda piece: -piece.weight)
        weight = sum(piece.weight * _FURTHER_EVIDENCE**n for n, piece in enumerate(evidence[:8]))
        strong = [piece for piece in evidence if piece.weight >= evidence[0].weight / 4]
        reasons = [piece.reason for piece in strong[:_MOST_REASONS]]
        weight /= (1 + len(self._span.changes[commit.hash].edits) / _SWEEPING) ** 0.5
        leading = [function for function, part in footprint.weighted.items() if part > 0.5]
        if name := _named_function(commit.subject, leading):
            weight *= 1.5
            reasons.append(f"its subject names {name}")
        if _SPEED.search(commit.subject):
            # A commit that is meant to speed things up mostly does.
            is_gain = movement.is_slower == (commit.side == "base")
            weight *= 1.3 if movement.is_slower is None else 1.6 if is_gain else 1.0
            reasons.append("its subject speaks of speed")
        if commit.side == "base":
            reasons.append("only the base build has it")
        return weight, tuple(reasons)


def _named_function(subject: str, functions: list[str]) -> str | None:
    for function in functions:
        name = function.rpartition(".")[2]
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)
        # Short names such as `add` or `fix` are everyday words in a subject.
        pattern = rf"(?i)(?<![a-z]){'[ _-]?'.join(words)}(?![a-z])"
        if len("".join(words)) > 3 and re.search(pattern, subject):
            return name
    return None
