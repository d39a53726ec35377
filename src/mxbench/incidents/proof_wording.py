"""What the terminal and the site both say of a proof."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..bisect.confirmation import in_words
from ..bisect.proofs import Measured, Proof
from ..builds.labels import label
from ..util.console import counted
from ..util.formats import duration


def proof_row(proof: Proof, case: str, is_fix: bool, is_partial: bool) -> dict[str, Any]:
    """The stored row, with the `commit` that it proves, if any, a `headline` and `details`.

    It is `partial` if it holds for neither the incident's lead case nor most of its cases.
    """
    return proof.model_dump(mode="json") | {
        "commit": proof.culprit.commit if proof.culprit else None,
        "partial": is_partial,
        "headline": _headline(proof, is_fix) + f", for {case}" * is_partial,
        "details": [f"Measured on {case}."] * (not is_partial) + list(_details(proof)),
    }


def _headline(proof: Proof, is_fix: bool) -> str:
    if proof.culprit:
        return "Fix, by measurement" if is_fix else "Commit, by measurement"
    if proof.verdict == "unchanged" and proof.branch:
        return f"The real tip of {proof.branch} still has it"
    if proof.verdict == "unchanged":
        return f"{'Its end' if is_fix else 'It'} comes from how the wheels were built"
    what = "ended it" if is_fix else "did it"
    return f"No one commit {what}" if proof.verdict == "several" else "The search has not ended"


def _details(proof: Proof) -> Iterator[str]:
    for step in proof.steps:
        yield f"{_against(step)}."
        if step.side == "base":
            yield f"Only the older wheel has {label(step.commit)}, so the step is its reverse."
    if proof.ends:
        ends = f"The tip of {proof.branch}" if proof.branch else "The wheels' own commits"
        yield f"{ends}, compiled: {_against(proof.ends)}."
    wheels = in_words(1 / proof.sought if proof.branch else proof.sought)
    yield f"On the same machine, an {proof.cpu}, the wheels read {wheels}."
    yield from (f"Refuted: {_against(one)}." for one in proof.refuted)
    if proof.others_tried:
        others = counted(proof.others_tried, "other case")
        yield f"Of the {others} that these builds run, it holds the change in {len(proof.also)}."
    if built := proof.built:
        features = f"features {', '.join(built.features)}" if built.features else None
        how = "; ".join(filter(None, (built.compiler, built.flags, features)))
        yield f"It took {counted(proof.builds, 'build')}{f': {how}' if how else ''}."


def _against(one: Measured) -> str:
    low, high = sorted(end if one.ratio > 1 else 1 / end for end in one.interval)
    base = "its parent" if one.is_one_commit else label(one.base)
    times = " to ".join(map(duration, one.seconds))
    change = f"{in_words(one.ratio)} than {base}, from {times}"
    return f"{label(one.commit)} is {change} (95% interval {low:.3g} to {high:.3g})"
