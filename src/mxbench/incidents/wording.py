"""What the terminal and the site both say of an incident."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..builds.labels import label
from ..explain.diagnosis import PLACES
from .case_info import CaseInfo
from .gathering import Gathered
from .incident import AtTip, Incident, IncidentCase, Today
from .ledger import Entry
from .tips import Tip, state_at_tip

_MOST_NAMED = 3
_BEGAN_TO = {"failure": "fail", "leak": "leak", "output": "give another output"}


def title(cases: Sequence[CaseInfo], one: Gathered, before: str, build: str) -> str:
    """The lead case comes first. It holds no ratio, so that it can contradict none."""
    names = list(dict.fromkeys(case.operator for case in cases))
    if len(names) > _MOST_NAMED:
        kinds = {"model" if case.mode else "operator" for case in cases}
        noun = f" {kinds.pop()}s" if len(kinds) == 1 else ""
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more{noun}"]
    subject = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    if all("float16" in case.label for case in cases):
        subject = f"float16 in {subject}"
    elif all(case.pass_ == "backward" for case in cases):
        subject = f"The backward pass of {subject}"
    elif all(case.pass_ == "train" for case in cases):
        subject = f"Training {subject}"
    if (modes := {case.mode for case in cases}).isdisjoint((None, "imperative")):
        subject += ", fused," if modes == {"fused"} else ", hybridized,"
    if one.kind == "creep":
        return f"{subject} crept {one.direction} from {before} to {build}"
    change = f"began to {_BEGAN_TO[one.fault]}" if one.fault else f"got {one.direction}"
    return f"{subject} {change} in {build}"


def today(
    branch: str, holds: bool, lead: IncidentCase, cases: Sequence[IncidentCase], tip: Tip | None
) -> Today:
    """A branch that lacks the incident's build has its change too, if it has half of it."""

    def ratio(case: IncidentCase) -> float | None:
        if holds:
            return case.left.get(branch)
        moved = case.other_branches.get(branch)
        return moved if moved and math.log(moved) / math.log(case.ratio) >= 0.5 else None

    count = sum(ratio(case) is not None for case in cases)
    if ratio(lead):
        words = "still" if holds else "also"
    elif count:
        words = f"only {count} of the other cases"
    elif holds:
        words = "nothing left"
    elif branch in lead.other_branches:
        words = "lacks it" if lead.ratio < 1 else "not affected"
    else:
        words = "lacks the build" if lead.ratio == 1 else "no time to compare"
    states = {
        case.key: state_at_tip(left, case.at_tips[branch])
        for case in cases
        if (left := ratio(case)) and left != 1 and branch in case.at_tips
    }
    kept = sum(state != "gone" for state in states.values())
    at_tip = AtTip(tip.commit, states.get(lead.key), kept, len(states)) if tip and states else None
    return Today(branch, words, ratio(lead), count, at_tip)


def state_words(one: Incident | Entry) -> str:
    """Such as "fixed by 1a2b3c4d". A gain has nothing to fix."""
    if one.state == "accepted":
        return f"accepted: {one.reason}"
    if one.fixed_by:
        words = "fixed by" if one.state == "fixed" else "open, with a fix in"
        return f"{words} {label(one.fixed_by)}"
    return one.state if one.direction == "slower" else "gain"


def true_causes(one: Incident) -> list[str]:
    """Without those that tell only where the time goes."""
    return [cause["cause"] for cause in one.causes if cause["cause"] not in PLACES]


def is_from_the_build(one: Incident) -> bool:
    return any(p["verdict"] == "unchanged" and not p["partial"] for p in one.proofs)


def cause_words(one: Incident) -> str:
    if not true_causes(one) and is_from_the_build(one):
        return "how the wheels were built"
    if true_causes(one) or not one.explained:
        return ", ".join(true_causes(one))
    if not one.reproduced:
        return "the step did not show again"
    return "no cause found" + "".join(f" ({place['cause']})" for place in one.causes)
