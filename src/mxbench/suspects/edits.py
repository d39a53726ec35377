"""What a commit changed: definitions statement by statement, build settings and submodules."""

from __future__ import annotations

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .build_settings import settings_in
from .outline import Definition, statements
from .source_tree import mentions_onednn

# Checks, messages and declarations of arguments cost no time worth measuring.
_COLD = re.compile(
    r"D?CHECK|LOG\(|using|typedef|describe|add_a|DMLC_DECLARE|\w+_ASSIGN_CHECK|raise|assert"
    r"|set_(num|default)|set_attr<(FList|FInfer(Shape|Type))|namespace|(public|private):$"
)
# Loops, kernels, copies, array elements and the choice of an implementation.
_HOT = re.compile(r"for\(|while\(|#pragma|Launch|mem(cpy|set)|\[\w*[ijk]\w*[\]+*]|FCompute|Support")
_COLD_WEIGHT, _HOT_WEIGHT = 0.05, 2.0
# A statement that the commit only moved to another definition.
_MOVED_WEIGHT = 0.25


class Edit(NamedTuple):
    """The change to one definition. With no `name`, it is to the file as a whole."""

    path: str
    name: str
    member: str
    # By each statement's checksum, how much it could matter to speed.
    added: dict[int, float]
    removed: dict[int, float]
    # The changed statements, in lower case.
    text: str
    # The share of them that speak of oneDNN.
    onednn_share: float


class SettingChange(NamedTuple):
    path: str
    name: str
    old: str | None
    new: str | None


class CodeChange(NamedTuple):
    paths: tuple[str, ...]
    edits: tuple[Edit, ...]
    settings: tuple[SettingChange, ...]
    submodules: tuple[str, ...]
    # Files whose contents the repository lacks, so that only their names are known.
    unread: tuple[str, ...]


def checksum(statement: str) -> int:
    return zlib.crc32(statement.encode())


def edits_of(files: Iterable[tuple[str, Sequence[Definition], Sequence[Definition]]]) -> list[Edit]:
    """`files` has each path with its definitions before and after the commit."""
    balances: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for path, before, after in files:
        for sign, own, other in ((-1, before, set(after)), (1, after, set(before))):
            for definition in own:
                if definition not in other:
                    balance = balances[path, definition.name, definition.member]
                    for statement in statements(path, definition.text):
                        balance[statement] += sign
    overall: Counter[str] = Counter()
    for balance in balances.values():
        overall.update(balance)
    edits = []
    for key, balance in balances.items():
        if changed := [statement for statement, count in balance.items() if count]:
            weights = {s: _weight(s) * (1 if overall[s] else _MOVED_WEIGHT) for s in changed}
            added = {checksum(s): weights[s] for s in changed if balance[s] > 0}
            removed = {checksum(s): weights[s] for s in changed if balance[s] < 0}
            onednn = sum(map(mentions_onednn, changed)) / len(changed)
            edits.append(Edit(*key, added, removed, ";".join(changed).lower(), onednn))
    return edits


def setting_changes(path: str, before: str, after: str) -> list[SettingChange]:
    old, new = settings_in(path, before), settings_in(path, after)
    names = [name for name in old | new if old.get(name) != new.get(name)]
    return [SettingChange(path, name, old.get(name), new.get(name)) for name in names]


def without_moves(changes: Sequence[SettingChange]) -> list[SettingChange]:
    """Leaves out the settings that a commit only took from one file to another."""
    gone = {(change.name, change.old) for change in changes if change.new is None}
    come = {(change.name, change.new) for change in changes if change.old is None}
    return [
        change
        for change in changes
        if (change.old and change.new) or (change.name, change.old or change.new) not in gone & come
    ]


def _weight(statement: str) -> float:
    if _COLD.match(statement):
        return _COLD_WEIGHT
    return _HOT_WEIGHT if _HOT.search(statement) else 1.0
