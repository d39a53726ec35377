"""How far each commit's edits to the code speak for it as the cause of a workload's step."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .code_map import Symbol
from .commit_range import CommitRange
from .edits import Edit
from .footprint import Footprint
from .source_tree import mentions_onednn, role_of

# Code that n operators run explains a step in one of them n to this power times less well.
_SHARING = 0.35
# The weight of code that every call passes through, or that any model may run.
_COMMON_PATH = 0.02
_MODEL_PATH = 0.15
# All that is known of a file whose contents are missing is its name.
_UNREAD_SIZE = 0.4


class CodeEvidence(NamedTuple):
    commit: str
    weight: float
    reason: str


@dataclass(frozen=True)
class Movement:
    """What stored results tell of a workload's step."""

    # None if no step is known.
    is_slower: bool | None = None
    # The other functions that moved in the same direction between the same two builds.
    companions: frozenset[str] = frozenset()


def code_evidence(
    span: CommitRange,
    footprint: Footprint,
    reached: Sequence[Mapping[int, float]],
    moved: Sequence[int],
) -> Iterator[CodeEvidence]:
    """For the base and the new build, `reached` has the weights of the workload's symbols, and
    `moved` the bits of the operators that moved with it."""
    best: dict[tuple[str, Symbol], CodeEvidence] = {}
    for end, code in enumerate(span.maps):
        for at, closeness in reached[end].items():
            if not (edits := span.edits[end].get(at)):
                continue
            users = code.users[at].bit_count()
            along = (code.users[at] & moved[end]).bit_count()
            specificity = min(1.0, (along + 1) / max(users, 1)) ** _SHARING
            for commit, edit, size in edits:
                weight = closeness * specificity * size * _fit(edit, footprint, span, end)
                symbol = Symbol(edit.path, edit.name, edit.member)
                if (commit, symbol) not in best or weight > best[commit, symbol].weight:
                    reason = _reason(symbol, at in code.bits, users, along)
                    best[commit, symbol] = CodeEvidence(commit, weight, reason)
    yield from best.values()
    yield from _unread_files(span, reached)


def common_evidence(span: CommitRange, footprint: Footprint) -> Iterator[CodeEvidence]:
    """For the code that no operator names: the dispatcher, the engine, the executor and Gluon."""
    sizes: dict[tuple[str, str], float] = defaultdict(float)
    for commit, edit, size in (net for edits in span.edits[1].values() for net in edits):
        sizes[commit, edit.path] = max(sizes[commit, edit.path], size)
    for commit, change in span.changes.items():
        for path in change.paths:
            role = role_of(path)
            size = _UNREAD_SIZE if path in change.unread else sizes.get((commit, path), 0)
            if role == "runtime" and size:
                yield CodeEvidence(
                    commit, _COMMON_PATH * size, f"changes {path}, which all calls use"
                )
            elif role == "model" and not footprint.is_one_call:
                weight = _MODEL_PATH * _UNREAD_SIZE
                yield CodeEvidence(commit, weight, f"changes {path}, which a model may use")
            elif role == "operator" and size and not footprint.functions:
                reason = f"changes {path}; which operators run is not known"
                yield CodeEvidence(commit, _MODEL_PATH * size, reason)


def _unread_files(
    span: CommitRange, reached: Sequence[Mapping[int, float]]
) -> Iterator[CodeEvidence]:
    unread = [(commit, path) for commit, change in span.changes.items() for path in change.unread]
    weights: dict[str, float] = defaultdict(float)
    for code, closeness in zip(span.maps, reached, strict=True):
        for at in closeness if unread else ():
            path, users = code.symbols[at].path, max(1, code.users[at].bit_count())
            # The more else a file holds, the less likely a change to it is to this symbol.
            share = closeness[at] * users**-_SHARING / len(code.by_path[path]) ** 0.5
            weights[path] = min(1.0, weights[path] + share)
    for commit, path in unread:
        if weights.get(path):
            reason = f"changes {path}; the lines are not in this clone"
            yield CodeEvidence(commit, weights[path] * _UNREAD_SIZE, reason)


def _fit(edit: Edit, footprint: Footprint, span: CommitRange, end: int) -> float:
    """How well the changed statements go with the case, and with what the build compiles."""
    is_onednn = mentions_onednn(edit.path + edit.name)
    onednn = 1.0 if is_onednn else min(1.0, 2 * edit.onednn_share)
    fit = 1 - onednn * (1 - onednn_weight(footprint, span, end))
    # The front end adds microseconds to a call, and nothing to its kernel.
    if edit.path.startswith("src/api/"):
        fit *= 0.5
    if any(
        re.search(rf"(?:\bk|[_:\"]){mode.replace('_', '_?')}", edit.text)
        for mode in footprint.modes
    ):
        fit *= 1.4
    if footprint.dtype == "float16" and re.search(r"half|float16|fp16", edit.text):
        fit *= 1.4
    return fit


def onednn_weight(footprint: Footprint, span: CommitRange, end: int) -> float:
    """How much oneDNN's code in one of the builds can have to do with the step."""
    has = span.facts.onednn
    if has[end] is False or not footprint.suits_onednn:
        return 0.05
    # Where only one build has it, switching it on matters more than any edit before that.
    return 0.5 if has[1 - end] is False else 0.8 if has[end] is None else 1.0


def _reason(symbol: Symbol, is_registration: bool, users: int, along: int) -> str:
    what = f"the registration of {symbol.label}" if is_registration else symbol.label
    reason = f"changes {what} in {symbol.path}"
    if users > 3:
        reason += f", which {users} operators share"
        reason += f"; {along} of them moved the same way" if along > 1 else ""
    return reason
