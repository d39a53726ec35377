"""The code that a workload may run, each symbol with how likely its time is spent there."""

from __future__ import annotations

import functools
import heapq
import re
from collections.abc import Iterable, Mapping

from ..suite.core.models.operator_names import common_name
from .code_map import SURE_USE, CodeMap
from .footprint import Footprint
from .outline import Symbol

# What is left of the weight after each call.
_DECAY = 0.9
_LEAST_WEIGHT = 0.02
# The weight of the forward code, in a timed backward pass, and the other way round.
_OTHER_PASS = 0.15
_BACKWARD = re.compile(r"(?i)backward|bwd|grad(?!ient_?mul)(?<!adagrad)")
_FORWARD = re.compile(r"(?i)forward|fwd")
_SPARSE = re.compile(r"(?i)csr|rsp|sparse")
# Inference of shapes and types, and the parsing of arguments, are a small part of any call.
_BOOKKEEPING = re.compile(r"(?<!Storage)Type$|Shape(Impl)?$|Param(s|Parser)?$|Attr$|Check|_CHECK")

_common_name = functools.cache(common_name)


def reach(code: CodeMap, footprint: Footprint) -> dict[int, float]:
    forward = _walk(code, _entries(code, footprint), footprint, "forward")
    if "backward" not in footprint.passes:
        return forward
    starts = {gradient: forward[at] for at in forward for gradient in code.gradients.get(at, ())}
    # The registration says which gradient runs, and an old-style operator holds both passes.
    own = {at: weight for at, weight in forward.items() if at in code.bits}
    backward = _walk(code, starts or own, footprint, "backward")
    share = 1.0 if "forward" in footprint.passes else _OTHER_PASS
    for at, weight in forward.items():
        backward[at] = max(backward.get(at, 0), weight * (max(share, 0.5) if at in own else share))
    return backward


def callers(code: CodeMap, changed: Iterable[int]) -> set[int]:
    """The symbols from which any of `changed` can be reached, in either pass."""
    found = set(changed)
    sure_users: dict[int, list[int]] = {}
    unsure = set()
    for at, uses in enumerate(code.uses):
        for used, sureness in uses.items():
            if sureness >= SURE_USE:
                sure_users.setdefault(used, []).append(at)
            elif used in found:
                unsure.add(at)
    found |= unsure
    waiting = list(found)
    while waiting:
        new = set(sure_users.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def starting_points(code: CodeMap, footprint: Footprint) -> set[int]:
    """A workload runs a symbol only if one of these is among its `callers`."""
    found = set(_entries(code, footprint))
    if "backward" in footprint.passes:
        found |= {g for at in reach(code, footprint) for g in code.gradients.get(at, ())}
    return found


def _entries(code: CodeMap, footprint: Footprint) -> dict[int, float]:
    if footprint.is_one_call:
        return {at: 1.0 for function in footprint.functions for at in code.entry_points(function)}
    # A model runs `elemwise_add` on one build and `_npi_add` on another.
    weights = {_common_name(name): weight for name, weight in footprint.weighted.items()}
    return {
        at: weight
        for name, registrations in code.operators.items()
        if (weight := weights.get(_common_name(name)))
        for at in registrations
    }


def _walk(
    code: CodeMap, starts: Mapping[int, float], footprint: Footprint, pass_: str
) -> dict[int, float]:
    """Best first. A symbol's weight is that of the likeliest chain of uses that leads to it."""
    weights: dict[int, float] = {}
    followed: set[int] = set()
    queued: dict[tuple[int, bool], float] = {}
    heap = [(-weight, at, True) for at, weight in starts.items()]
    heapq.heapify(heap)
    while heap:
        negated, at, is_sure = heapq.heappop(heap)
        weights.setdefault(at, -negated)
        if at in followed or not is_sure:
            continue
        followed.add(at)
        # A Python wrapper only hands the call on.
        left = -negated * (1.0 if code.symbols[at].path.endswith(".py") else _DECAY)
        for used, sureness in code.uses[at].items():
            if used in followed or (sureness < SURE_USE and used in weights):
                continue
            fit = _fit(code.symbols[used], pass_, footprint.sparse)
            weight, way = left * sureness * fit, (used, sureness >= SURE_USE)
            if weight > queued.get(way, _LEAST_WEIGHT):
                queued[way] = weight
                heapq.heappush(heap, (-weight, *way))
    return weights


@functools.lru_cache(maxsize=200_000)
def _fit(symbol: Symbol, pass_: str, sparse: bool | None) -> float:
    """How well a symbol's name goes with the call."""
    name, fit = symbol.label, 1.0
    own, other = (_FORWARD, _BACKWARD) if pass_ == "forward" else (_BACKWARD, _FORWARD)
    if other.search(name) and not own.search(name):
        fit *= _OTHER_PASS if pass_ == "forward" else 2 * _OTHER_PASS
    if sparse is False and _SPARSE.search(name):
        fit *= 0.15
    if _BOOKKEEPING.search(symbol.member or symbol.name):
        fit *= 0.2
    return fit
