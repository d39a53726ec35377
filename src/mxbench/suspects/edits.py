"""What a commit changed: definitions statement by statement, build settings and submodules."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .build_settings import settings_in
from .outline import Definition, Symbol, checksum, statements
from .source_tree import mentions_onednn

# Checks, messages and declarations of arguments cost no time worth measuring.
_COLD = re.compile(
    r"D?CHECK|LOG\(|using|typedef|describe|add_a|DMLC_DECLARE|\w+_ASSIGN_CHECK|raise|assert"
    r"|set_(num|default)|set_attr<(FList|FInfer(Shape|Type))|namespace|(public|private):$"
)
# Loops, kernels, copies, array elements and the choice of an implementation.
_HOT = re.compile(r"for\(|while\(|#pragma|Launch|mem(cpy|set)|\[\w*[ijk]\w*[\]+*]|FCompute|Support")
_COLD_WEIGHT, _HOT_WEIGHT = 0.05, 2.0


class Edit(NamedTuple):
    symbol: Symbol
    # By each statement's checksum, how much it could matter to speed.
    added: dict[int, float]
    removed: dict[int, float]
    # The share of the changed statements that speak of oneDNN.
    onednn_share: float


class SettingChange(NamedTuple):
    path: str
    name: str
    old: str | None
    new: str | None


class CodeChange(NamedTuple):
    paths: list[str]
    edits: list[Edit]
    settings: list[SettingChange]
    submodules: list[str]
    # Files whose contents the repository lacks, so that only their names are known.
    unread: list[str]


def edits_of(files: Iterable[tuple[str, Sequence[Definition], Sequence[Definition]]]) -> list[Edit]:
    """`files` has each path with its definitions before and after the commit."""
    balances: dict[Symbol, Counter[str]] = defaultdict(Counter)
    for path, before, after in files:
        for sign, own, other in ((-1, before, set(after)), (1, after, set(before))):
            for name, member, text in (definition for definition in own if definition not in other):
                for statement in statements(path, text):
                    balances[Symbol(path, name, member)][statement] += sign
    edits = []
    for symbol, balance in balances.items():
        if changed := [*+balance, *-balance]:
            onednn = sum(map(mentions_onednn, changed)) / len(changed)
            edits.append(Edit(symbol, _weights(+balance), _weights(-balance), onednn))
    return edits


def setting_changes(files: Iterable[tuple[str, str, str]]) -> list[SettingChange]:
    """`files` has each path with its text before and after the commit."""
    changes = []
    for path, before, after in files:
        old, new = settings_in(path, before), settings_in(path, after)
        names = [name for name in old | new if old.get(name) != new.get(name)]
        changes += [SettingChange(path, name, old.get(name), new.get(name)) for name in names]
    # A setting that went from one file and came to another has only moved.
    made = {(change.name, change.old, change.new) for change in changes}
    return [c for c in changes if (c.old and c.new) or (c.name, c.new, c.old) not in made]


def _weights(changed: Iterable[str]) -> dict[int, float]:
    return {
        checksum(text): _COLD_WEIGHT
        if _COLD.match(text)
        else _HOT_WEIGHT
        if _HOT.search(text)
        else 1
        for text in changed
    }
