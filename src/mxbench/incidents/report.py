"""Incidents as a table, or one of them in full."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence

from ..bisect.confirmation import in_words
from ..explain.diagnosis import PLACES
from ..util.formats import Format, as_json, duration, markdown_text, printable, render
from .incident import Incident, IncidentCase, Today, size
from .wording import cause_words, state_words, true_causes

_MOST_SHOWN = 25
_COLUMNS = ("id", "title", "change", "cases", "state", "today", "cause", "suspect")


def listing(found: Sequence[Incident], format: Format, show_all: bool) -> str:
    if format is Format.json:
        return as_json([one.as_row() for one in found])
    if format is Format.csv:
        return render([_flat(one) for one in found], format, ())
    if not found:
        return "No stored step is that large."
    slower = [one for one in found if one.direction == "slower"]
    shown = found if show_all else found[:_MOST_SHOWN]
    rows = [_flat(one) | _for_people(one) for one in shown]
    summary = (
        f"Slower: {len(slower)}, of which {sum(one.present for one in slower)} still present. "
        f"Faster: {len(found) - len(slower)}."
    )
    if len(shown) < len(found):
        summary += f" --all shows the other {len(found) - len(shown)}."
    return (
        f"{render(rows, format, _COLUMNS)}\n\n{summary} `mxbench incidents ID` shows one in full."
    )


def news(found: Sequence[Incident], format: Format) -> str:
    """What `track` reports."""
    if format in (Format.json, Format.csv):
        return listing(found, format, show_all=True)
    rows = [_flat(one) | _for_people(one) | {"commit": (one.commit or "-")[:10]} for one in found]
    columns = ("state", "change", "cases", "commit", "id", "title")
    return render(rows, format, columns) if found else "No incident was opened or fixed."


def proven(found: Sequence[Incident], format: Format) -> str:
    """What `prove` reports."""
    if format in (Format.json, Format.csv):
        return listing(found, format, show_all=True)
    return "\n\n".join(
        _headed(f"{one.id}: {one.title}", _proof_lines(one), format) for one in found
    )


def _headed(title: str, lines: Iterable[str], format: Format) -> str:
    """Lines that start with spaces belong to the one before."""
    if format is not Format.md:
        return "\n\n".join([printable(title), "\n".join(map(printable, lines))])
    items = (f"{'  ' * line.startswith(' ')}- {markdown_text(line.strip())}" for line in lines)
    return "\n\n".join([f"## {markdown_text(title)}", "\n".join(items)])


def in_full(one: Incident, format: Format, show_all: bool) -> str:
    if format is Format.json:
        return as_json([one.as_row()])
    if format is Format.csv:
        return render(one.as_row()["cases"], format, ())
    cases = sorted(one.cases, key=lambda case: (case != one.lead, not case.left))
    shown = cases if show_all else cases[:_MOST_SHOWN]
    columns = ["operator", "pass", "case", "before", "after", "change", "left"]
    columns += ["note"] * any(case.conflict or case.basis == "unpaired" for case in shown)
    parts = [render(list(map(_case_row, shown)), format, columns)]
    if len(shown) < len(one.cases):
        parts.append(f"--all shows the other {len(one.cases) - len(shown)} cases.")
    commands = "\n".join(f"    {printable(command)}" for command in one.commands.values())
    head = _headed(one.title, _facts(one), format)
    return "\n\n".join([head, *parts, *(["To go on:", commands] if commands else [])])


def _facts(one: Incident) -> Iterator[str]:
    yield f"From {one.last_unchanged} to {one.first_changed}, on {one.machine}."
    yield f"State: {state_words(one)}."
    at_first = "" if one.fault else f", {in_words(one.lead.ratio)} at first"
    yield f"Lead case: {_named(one.lead)}{at_first}."
    for on in one.today:
        yield f"Today on {_today(on)}. {on.cases} of {len(one.cases)} cases have the change there."
        if tip := on.tip:
            kept = f"{tip.cases} of {tip.of} cases"
            yield f"  Up to its real tip, {tip.commit[:10]}, it is not undone in {kept}."
    for case in one.models:
        yield f"Model: {_named(case)}, {in_words(case.ratio)}."
        for branch, ratio in case.at_tips.items():
            if branch in case.left:
                yield f"  Real {branch}, since the last wheel: {_times(ratio) or 'unchanged'}."
    for other in one.elsewhere:
        yield f"On {other.machine}: {other.same} of {other.of} cases changed the same way."
    if one.differences:
        yield f"The builds differ: {', '.join(one.differences)}."
    if one.is_one_commit:
        yield f"Commit, by measurement: {one.commit}"
    yield from _proof_lines(one)
    if one.explained and one.explained != one.lead:
        yield f"The experiments ran on another case: {_named(one.explained)}."
    for cause in one.causes:
        kind = "Where the time goes" if cause["cause"] in PLACES else "Cause"
        yield f"{kind}, by experiment: {cause['cause']}. {cause['evidence']}"
    if not (true_causes(one) or one.fault):
        yield f"Cause: {cause_words(one) or 'not looked for. --explain runs the experiments'}."
    yield from (f"Lead, not proven: {lead}" for lead in one.leads)
    if one.fusion:
        yield f"Workaround: {one.fusion}"
    if one.workaround:
        variables = shlex.join(f"{name}={value}" for name, value in one.workaround.items())
        yield f"Workaround: {variables}. {one.workaround_cost or ''}".rstrip()
    if one.ranked_for and one.ranked_for != one.lead:
        yield f"The commits were ranked for another case: {_named(one.ranked_for)}."
    for suspect in () if one.commit else one.suspects:
        pull = f", pull request {suspect['pull_request']}" if suspect["pull_request"] else ""
        why = "; ".join(suspect["reasons"][:1])
        standing = "refuted" if suspect["refuted"] else "not proven"
        yield f"Suspect, {standing}: {suspect['commit'][:10]} ({suspect['score']:.0%}{pull}) {why}"


def _proof_lines(one: Incident) -> Iterator[str]:
    for proof in (*one.proofs, *one.fixes):
        yield ": ".join(filter(None, (proof["headline"], proof["commit"])))
        yield from (f"  {line}" for line in proof["details"])


def _flat(one: Incident) -> dict[str, object]:
    best = one.commit or next((s["commit"] for s in one.suspects if not s["refuted"]), "")
    return {
        "id": one.id,
        "title": one.title,
        "direction": one.direction,
        "last_unchanged": one.last_unchanged,
        "first_changed": one.first_changed,
        "largest": one.ratio,
        "cases": len(one.cases),
        "left": one.left,
        "harm": one.harm,
        "cause": cause_words(one),
        "suspect": best[:10] + " (measured)" * bool(one.commit),
        **{name: getattr(one, name) for name in ("state", "kind", "fault", "reason", "fixed_by")},
    }


def _case_row(case: IncidentCase) -> dict[str, str]:
    before, after = case.seconds or (None, None)
    return {
        "operator": case.operator,
        "pass": case.pass_,
        "case": case.case,
        "before": duration(before),
        "after": duration(after),
        "change": _times(case.ratio),
        "left": ", ".join(
            branch + f" {size(ratio):.3g}x" * (ratio != 1) for branch, ratio in case.left.items()
        ),
        "note": case.conflict or "not measured in turns" * (case.basis == "unpaired"),
    }


def _for_people(one: Incident) -> dict[str, str]:
    return {
        "change": one.fault or _times(one.lead.ratio),
        "state": state_words(one),
        "cases": f"{len(one.cases)}" + f" (+{one.smaller_cases} smaller)" * bool(one.smaller_cases),
        "today": "; ".join(map(_today, one.today)),
    }


def _today(on: Today) -> str:
    words = f"{on.branch}: {on.words} {_times(on.ratio) if on.ratio else ''}".rstrip()
    return f"{words}, {on.tip.state} at the real tip" if on.tip and on.tip.state else words


def _named(case: IncidentCase) -> str:
    return f"{case.operator} {case.case}, {case.pass_}"


def _times(ratio: float) -> str:
    """A fault has the ratio 1, and no size."""
    return f"{size(ratio):.3g}x {'slower' if ratio > 1 else 'faster'}" * (ratio != 1)
