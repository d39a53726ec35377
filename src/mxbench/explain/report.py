"""Explanations for a terminal and for scripts, and the parts that a bug report shares."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from ..suite.core.worker.settings import Settings
from ..util import formats
from ..util.formats import duration, printable
from .diagnosis import Experiment
from .evidence import factor
from .explanation import Explanation, Part
from .readings import Pair

Table = tuple[Sequence[str], list[list[str]]]

LEADS_TITLE = "Differences between the builds (not proven by experiment)"
SUSPECTS_TITLE = "Suspects (from reading the changes; no commit was built)"
NO_HISTORY = "None ranked: no history of MXNet's was searched. --repo gives one."
_WIDTH, _MOST_NAME_CHARACTERS = 100, 90
_LEAST_SCORE = 0.02
_ANSWERS = {"yes": "most of it", "no": "not most of it", "unclear": "can't tell"}


def as_json(explanations: Sequence[Explanation], names: Pair[str], settings: Settings) -> str:
    rows = [found.as_row() for found in explanations]
    return formats.as_json(rows, **names._asdict(), settings=settings.describe())


def as_csv(explanations: Sequence[Explanation], settings: Settings) -> str:
    """The fields that fit a cell."""
    plain = ("benchmark", "case", "operator", "pass", "verdict", "ratio", "base_seconds")
    rows = []
    for found in explanations:
        row = found.as_row()
        rows.append(
            {name: row[name] for name in (*plain, "new_seconds", "clock", "detail")}
            | {
                "causes": [cause.cause for cause in found.causes],
                "evidence": [cause.evidence for cause in found.causes],
                "workaround": assignments(found.workaround or {}),
                "workaround_cost": found.workaround_cost,
                "suspects": [suspect["commit"] for suspect in found.suspects or ()],
                "settings": settings.describe(),
            }
        )
    return formats.as_csv(rows)


def as_text(explanations: Sequence[Explanation], labels: Pair[str], settings: Settings) -> str:
    texts = "\n\n\n".join(_text(found, labels) for found in explanations)
    return f"{texts}\n\n{printable(method(explanations, settings))}"


def method(explanations: Sequence[Explanation], settings: Settings) -> str:
    was_busy = any(found.comparison.clock == "cpu" for found in explanations)
    clock = "CPU time, because other work took the core" if was_busy else "wall time"
    return f"Measured with {settings.describe()}, in {clock}."


def subject(found: Explanation) -> str:
    workload = found.workload
    pass_ = "" if workload.pass_ == "forward" else f" {workload.pass_}"
    return f"{workload.title}{pass_} ({workload.label})"


def summary(found: Explanation, labels: Pair[str]) -> str:
    """What the comparison found, as the rest of a sentence that the `subject` opens."""
    compared = found.comparison
    if not compared.base_seconds or not compared.new_seconds:
        return f"can't be compared ({compared.verdict}): {compared.detail}"
    if compared.verdict in ("slower", "faster"):
        change = factor(compared.base_seconds, compared.new_seconds)
        return f"is {change} on {labels.new} than on {labels.base}"
    return f"shows no confirmed change of speed from {labels.base} to {labels.new}"


def figures(found: Explanation, labels: Pair[str]) -> Table:
    """The comparison, and its repeats under each switch."""
    compared = found.comparison
    assert compared.ratio and compared.interval
    interval = "{:.3g} to {:.3g}".format(*compared.interval)
    seconds = map(duration, (compared.base_seconds, compared.new_seconds))
    rows = [["as it is", *seconds, f"{compared.ratio:.3g} ({interval})", ""]]
    rows += [_experiment_cells(experiment) for experiment in found.experiments]
    return ("", *labels, "ratio", "step removed"), rows


def parts(found: Sequence[Part], labels: Pair[str], heading: str) -> Table:
    rows = [[duration(p.base_seconds), duration(p.new_seconds), _shortened(p.name)] for p in found]
    return (*labels, heading), rows


def no_cause(found: Explanation) -> str:
    if found.has_changed:
        return "No cause found: no experiment accounts for most of the step."
    return "No cause found: no step was confirmed."


def remarks(found: Explanation) -> list[str]:
    change = found.comparison.output_change
    failures = [f"With {e.switch.title}, {e.failure}" for e in found.experiments if e.failure]
    return [*found.observations, *([f"The output differs: {change}."] if change else []), *failures]


def assignments(variables: Mapping[str, str]) -> str:
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())


def likely_suspects(found: Explanation) -> list[Mapping[str, Any]]:
    """The first, and the others that have a score to speak of."""
    first, *others = found.suspects or [{}]
    return [first, *(s for s in others if s["score"] >= _LEAST_SCORE)] if first else []


def suspect_cells(suspect: Mapping[str, Any]) -> list[str]:
    return [f"{suspect['score']:.2f}", "; ".join(suspect["reasons"][:2])]


def _experiment_cells(experiment: Experiment) -> list[str]:
    if not experiment.seconds:
        return [experiment.switch.title, "-", "-", "-", "did not run"]
    base, new = experiment.seconds
    removed = f"{experiment.removed.value:.0%}, {_ANSWERS[experiment.removed.is_most]}"
    return [experiment.switch.title, duration(base), duration(new), f"{new / base:.3g}", removed]


def _text(found: Explanation, labels: Pair[str]) -> str:
    headline = printable(f"{subject(found)} {summary(found, labels)}")
    if not found.ratio:
        return headline
    causes = [f"{cause.cause}: {cause.evidence}" for cause in found.causes]
    workaround = [assignments(found.workaround), found.workaround_cost] if found.workaround else []
    sections = {
        "Causes": _paragraphs(causes or [no_cause(found)]),
        "Workaround": _paragraphs([line for line in workaround if line]),
        "Operators that changed most": _table(parts(found.operators, labels, "operator")),
        "Also measured": _paragraphs(remarks(found)),
        LEADS_TITLE: _paragraphs(found.leads),
        "Hot functions": _table(parts(found.hot_functions, labels, "function"))
        + _paragraphs(found.profile_lacks),
        SUSPECTS_TITLE: _suspects(found),
    }
    blocks = [headline, textwrap.indent(formats.as_table(*figures(found, labels)), "  ")]
    for title, lines in sections.items():
        if lines:
            blocks.append("\n".join([title, textwrap.indent("\n".join(lines), "  ")]))
    return "\n\n".join(blocks)


def _suspects(found: Explanation) -> list[str]:
    if found.suspects is None:
        return [NO_HISTORY] if found.has_changed else []
    rows = [[suspect["commit"][:10], *suspect_cells(suspect)] for suspect in likely_suspects(found)]
    return _table((("commit", "score", "why"), rows))


def _table(table: Table) -> list[str]:
    return [formats.as_table(*table)] if table[1] else []


def _paragraphs(texts: Sequence[str]) -> list[str]:
    return [textwrap.fill(printable(text), _WIDTH - 2, subsequent_indent="  ") for text in texts]


def _shortened(name: str) -> str:
    return name if len(name) <= _MOST_NAME_CHARACTERS else name[: _MOST_NAME_CHARACTERS - 1] + "…"
