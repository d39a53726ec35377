"""Groups the steps of one direction between two builds. Pure: docs/method.md has the idea.

The first groups come from the stored times alone, and give the addresses. Suspects and causes
then split and join them. In doubt two groups stay two, since one that mixes causes misleads.
"""

from __future__ import annotations

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

# A suspect with this share of the evidence is clear.
CLEAR_SUSPECT = 0.5
# This many operators of plain loops do not change together by chance: they share code or flags.
_LEAST_WIDE = 40
# So many show a change in float16's conversions, which lie under every kernel, or in shared code.
_SEVERAL = 5
# Operators whose steps leave a gap of this factor between them have different causes.
_GAP = 1.8
# A wide change does not account for an operator whose step is this many times its median.
_STANDS_OUT = 2.5
# It accounts for a step below this so well that the operator needs no suspect of its own.
_WITHIN_WIDE = 2

ELEMENTWISE, WIDE, FLOAT16 = "elementwise", "many", "float16"
_ELEMENTWISE = {"unary", "binary", "rounding", "activation"}
# The families whose kernels are loops of MXNet's own. The others call libraries, or are intricate.
_PLAIN_LOOPS = {
    *(ELEMENTWISE, "array_manipulation", "contrib", "creation", "indexing", "join_split"),
    *("loss", "optimizer", "overhead", "random_sampling", "reduction", "sparse"),
}

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class ChangedCase:
    """What grouping knows of one step."""

    benchmark: str
    case: str
    # The same in all its APIs and passes.
    operator: str
    # The suite's module that declares it.
    family: str
    # The slower time over the faster.
    size: float
    float16: bool = False
    # The best suspect's commit and score, if the commits were ranked.
    suspect: tuple[str, float] | None = None
    # What an experiment found, if that tells why and not only where.
    cause: str | None = None


@dataclass
class CaseGroup:
    # Unique among the groups of its builds and direction.
    name: str
    # Largest first.
    changes: list[ChangedCase]
    # The names of first groups that it has taken in.
    aliases: list[str] = field(default_factory=list)
    # The suspect that holds it together, if one does.
    commit: str | None = None


def group(changes: Sequence[ChangedCase], one_commit: bool = False) -> list[CaseGroup]:
    """With `one_commit`, the builds are a commit and its parent, so all share that commit."""
    changes = sorted(changes, key=lambda change: (-change.size, change.benchmark, change.case))
    first = dict.fromkeys(changes, "all") if one_commit else _by_times(changes)
    blamed = {} if one_commit else _by_suspects(changes, first)
    joined = _split(changes, lambda change: blamed.get(change) or first[change])
    parts = [part for own in joined.values() for part in _by_causes(own)]
    homes = {change: place for place, part in enumerate(parts) for change in part}
    # A first group's name goes to the part that has most of it.
    inherited = defaultdict(list)
    for name, own in _split(changes, first.__getitem__).items():
        pieces = _split(own, homes.__getitem__)
        weights = {place: sum(math.log(c.size) for c in pieces[place]) for place in pieces}
        inherited[max(weights, key=weights.__getitem__)].append(name)
    taken = set(first.values())
    groups = []
    for place, part in enumerate(parts):
        name, *aliases = inherited[place] or [_unused(slug(part[0].operator), taken)]
        groups.append(CaseGroup(name, part, aliases, blamed.get(part[0])))
    return groups


def family_of(change: ChangedCase) -> str:
    return ELEMENTWISE if change.family in _ELEMENTWISE else change.family


def slug(text: str) -> str:
    return "-".join(re.findall(r"[\w.]+", text.lower(), re.ASCII)) or "other"


def _by_times(changes: Sequence[ChangedCase]) -> dict[ChangedCase, str]:
    """The name of each change's first group."""
    names: dict[ChangedCase, str] = {}
    halves = [change for change in changes if change.float16]
    if _count_operators(halves) >= _SEVERAL:
        names |= dict.fromkeys(halves, FLOAT16)
    loops = [c for c in changes if c not in names and family_of(c) in _PLAIN_LOOPS]
    operators = _split(loops, lambda change: change.operator).values()
    if len(operators) >= _LEAST_WIDE:
        most = _STANDS_OUT * statistics.median(own[0].size for own in operators)
        names |= {change: WIDE for own in operators if own[0].size < most for change in own}
    taken = {FLOAT16, WIDE}
    for family, own in _split([c for c in changes if c not in names], family_of).items():
        for band in _bands(own):
            alone = _count_operators(band) == 1 or slug(family) in taken
            names |= dict.fromkeys(
                band, _unused(slug(band[0].operator if alone else family), taken)
            )
    return names


def _bands(changes: Sequence[ChangedCase]) -> list[list[ChangedCase]]:
    """Whole operators, by their largest steps, cut wherever those leave a gap."""
    bands: list[list[ChangedCase]] = []
    previous = None
    for own in _split(changes, lambda change: change.operator).values():
        if previous is None or previous > _GAP * own[0].size:
            bands.append([])
        bands[-1] += own
        previous = own[0].size
    return bands


def _by_suspects(
    changes: Sequence[ChangedCase], first: Mapping[ChangedCase, str]
) -> dict[ChangedCase, str]:
    """The commit of each operator whose best suspect is clear for a case of its first group.

    Of several, the one that the fewest operators share wins: an operator whose own code changed
    must not hide in a change to code that all use.
    """
    best = {c: c.suspect for c in changes if c.suspect and first[c] != FLOAT16}
    clear = {(first[c], commit) for c, (commit, score) in best.items() if score >= CLEAR_SUSPECT}
    operators = _split((c for c in changes if first[c] != FLOAT16), lambda c: c.operator).values()
    claims = [
        dict.fromkeys(best[c][0] for c in own if c in best and (first[c], best[c][0]) in clear)
        for own in operators
    ]
    shared = Counter(commit for own in claims for commit in own)
    blamed: dict[ChangedCase, str] = {}
    for own, commits in zip(operators, claims, strict=True):
        if first[own[0]] == WIDE and own[0].size < _WITHIN_WIDE:
            commits = {commit: None for commit in commits if shared[commit] >= _SEVERAL}
        if commits:
            blamed |= dict.fromkeys(own, min(commits, key=shared.__getitem__))
    return blamed


def _by_causes(changes: Sequence[ChangedCase]) -> Iterable[list[ChangedCase]]:
    """Operators that experiments put down to another cause than the largest's go apart."""
    causes = {change.operator: change.cause for change in reversed(changes) if change.cause}
    main = next((change.cause for change in changes if change.cause), None)
    return _split(changes, lambda change: causes.get(change.operator, main)).values()


def _split(
    changes: Iterable[ChangedCase], key: Callable[[ChangedCase], Key]
) -> dict[Key, list[ChangedCase]]:
    """Keeps the order, within the parts and among them."""
    parts = defaultdict(list)
    for change in changes:
        parts[key(change)].append(change)
    return parts


def _count_operators(changes: Iterable[ChangedCase]) -> int:
    return len({change.operator for change in changes})


def _unused(name: str, taken: set[str]) -> str:
    names = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 3)))
    free = next(candidate for candidate in names if candidate not in taken)
    taken.add(free)
    return free
