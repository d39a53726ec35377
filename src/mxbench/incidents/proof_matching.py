"""Which stored proofs are of an incident's start, and which of its end."""

from __future__ import annotations

from collections.abc import Sequence

from ..bisect.proofs import Proof
from .gathering import Gathered, Gatherer
from .incident import IncidentCase


def matching_proofs(
    gatherer: Gatherer, one: Gathered, cases: Sequence[IncidentCase]
) -> tuple[list[Proof], list[Proof]]:
    """Each list is in the order of the `cases`."""
    starts, ends = [], []
    by_key = {} if one.fault else {case.key: case for case in cases}
    own = [proof for proof in gatherer.known.proofs if not by_key.keys().isdisjoint(proof.cases)]
    for proof in sorted(own, key=lambda p: min(n for n, k in enumerate(by_key) if k in p.cases)):
        direction = "slower" if proof.sought > 1 else "faster"
        held = (by_key[key] for key in proof.cases if key in by_key)
        if (proof.commits, direction) == (one.commits, one.direction):
            starts.append(proof)
        elif (one.direction, direction) == ("slower", "faster"):
            ends += [proof] * any(_undoes(gatherer, proof, one, case) for case in held)
    return starts, ends


def speaks_for(proof: Proof, cases: Sequence[IncidentCase]) -> bool:
    """An incident may have several causes. Its own is that of its first case, or of most."""
    held = [case.key in proof.cases for case in cases]
    return held[0] or 2 * sum(held) > len(held)


def _undoes(gatherer: Gatherer, proof: Proof, one: Gathered, case: IncidentCase) -> bool:
    if not proof.branch:
        undoings = gatherer.series.undoings(case.key, one.commits[1]).values()
        return proof.commits in [(step.before, step.after) for step in undoings]
    is_last_wheel = proof.commits[0] == gatherer.latest.get(proof.branch)
    # A case may have had several regressions. The proof is of the one that holds most of its size.
    is_the_main = (
        case.key != proof.cases[0] or case.left.get(proof.branch, 1) ** 2 * proof.sought >= 1
    )
    return is_last_wheel and proof.branch in case.left and is_the_main
