"""An explanation for a terminal, and as a bug report in Markdown. Both have the same sections."""

from __future__ import annotations

import re
import shlex
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..suite.core.worker.settings import Settings
from ..util import formats
from ..util.formats import duration, markdown_text, printable
from .evidence import factor
from .explanation import Cause, Explanation
from .readings import Pair, Part

_WIDTH, _MOST_NAME_CHARACTERS = 100, 90
_LEAST_SCORE = 0.02
_ANSWERS = {"yes": "most of it", "no": "not most of it", "unclear": "can't tell"}
_NO_HISTORY = "None ranked: no history of MXNet's was searched. --repo gives one."


class Table(NamedTuple):
    header: Sequence[str]
    rows: list[list[str]]


class Code(NamedTuple):
    language: str
    text: str


Block = str | Cause | Table | Code


def as_text(found: Explanation, labels: Pair[str]) -> str:
    parts = [printable(_headline(found, labels))]
    for title, blocks in _sections(found, labels, hash_length=10).items():
        lines = textwrap.indent("\n".join(map(_plain, blocks)), "  ")
        parts += [f"{title}\n{lines}".lstrip("\n")] if blocks else []
    return "\n\n".join(parts)


def as_bug_report(found: Explanation, labels: Pair[str], more: Mapping[str, list[Block]]) -> str:
    parts = [f"## {markdown_text(_headline(found, labels))}"]
    # In the repository's own tracker, a whole hash becomes a link.
    if sections := _sections(found, labels, hash_length=40):
        sections[""].append(
            "Times are for one call. The builds took turns; the interval is at 95%."
        )
        for title, blocks in (sections | dict(more)).items():
            parts += [f"### {title}"] * bool(title and blocks) + [*map(_markdown, blocks)]
    return "\n\n".join(parts)


def method(explanations: Sequence[Explanation], settings: Settings) -> str:
    was_busy = any(found.comparison.clock == "cpu" for found in explanations)
    clock = "CPU time, because other work took the core" if was_busy else "wall time"
    return f"Measured with {settings.describe()}, in {clock}."


def as_csv(explanations: Sequence[Explanation], settings: Settings) -> str:
    """The fields that fit a cell."""
    rows = [
        {name: value for name, value in found.as_row().items() if not isinstance(value, list)}
        | {
            "causes": [cause.cause for cause in found.causes],
            "evidence": [cause.evidence for cause in found.causes],
            "workaround": _assignments(found.workaround or {}),
            "workaround_cost": found.workaround_cost,
            "suspects": [suspect["commit"] for suspect in found.suspects or ()],
            "settings": settings.describe(),
        }
        for found in explanations
    ]
    return formats.as_csv(rows)


def _headline(found: Explanation, labels: Pair[str]) -> str:
    compared, pass_ = found.comparison, "" if found.pass_ == "forward" else f" {found.pass_}"
    subject = f"{found.operator}{pass_} ({found.case})"
    if not compared.base_seconds or not compared.new_seconds:
        return f"{subject} can't be compared ({compared.verdict}): {compared.detail}"
    if compared.verdict in ("slower", "faster"):
        change = factor(Pair(compared.base_seconds, compared.new_seconds))
        return f"{subject} is {change} on {labels.new} than on {labels.base}"
    return f"{subject} shows no confirmed change of speed from {labels.base} to {labels.new}"


def _sections(found: Explanation, labels: Pair[str], hash_length: int) -> dict[str, list[Block]]:
    if not found.ratio:
        return {}
    why = "no experiment accounts for most of the step"
    remarks = [f"With {e.switch.title}, {e.failure}" for e in found.experiments if e.failure]
    if change := found.comparison.output_change:
        remarks.insert(0, f"The output differs: {change}.")
    workaround: list[Block] = [found.fusion] if found.fusion else []
    if found.workaround:
        export = f"export {_assignments(found.workaround)}"
        workaround += ["Where it can't be fused:"] * bool(found.fusion)
        workaround += [Code("sh", export), found.workaround_cost or ""]
    return {
        "": [_figures(found, labels)],
        "Causes": [*found.causes]
        or [f"No cause found: {why if found.has_changed else 'no step was confirmed'}."],
        "Workaround": workaround,
        "Operators that changed most": _parts(found.operators, labels, "operator"),
        "Also measured": [*found.observations, *remarks],
        "Differences between the builds (not proven by experiment)": [*found.leads],
        "Hot functions": [*_parts(found.hot_functions, labels, "function"), *found.profile_lacks],
        "Suspects (from reading the changes; no commit was built)": _suspects(found, hash_length),
    }


def _figures(found: Explanation, labels: Pair[str]) -> Table:
    """The comparison, and its repeats under each switch."""
    compared = found.comparison
    assert compared.ratio and compared.interval
    ratio = "{:.3g} ({:.3g} to {:.3g})".format(compared.ratio, *compared.interval)
    rows = [
        ["as it is", duration(compared.base_seconds), duration(compared.new_seconds), ratio, ""]
    ]
    for tried in found.experiments:
        cells = ["-", "-", "-", "did not run"]
        if seconds := tried.seconds:
            ratio = f"{seconds.new / seconds.base:.3g}"
            cells = [*map(duration, seconds), ratio, _ANSWERS[tried.removed.is_most]]
        rows.append([tried.switch.title, *cells])
    return Table(("", *labels, "ratio", "step removed"), rows)


def _parts(found: Sequence[Part], labels: Pair[str], heading: str) -> list[Block]:
    rows = [[duration(p.base_seconds), duration(p.new_seconds), _shortened(p.name)] for p in found]
    return [Table((*labels, heading), rows)] if rows else []


def _suspects(found: Explanation, hash_length: int) -> list[Block]:
    """The first, and the others that have a score to speak of."""
    if found.suspects is None:
        return [_NO_HISTORY] if found.has_changed else []
    rows = [
        [one["commit"][:hash_length], f"{one['score']:.2f}", "; ".join(one["reasons"][:2])]
        for place, one in enumerate(found.suspects)
        if not place or one["score"] >= _LEAST_SCORE
    ]
    return [Table(("commit", "score", "why"), rows)] if rows else []


def _plain(block: Block) -> str:
    if isinstance(block, Table):
        return formats.as_table(*block)
    if isinstance(block, Code):
        return block.text
    text = f"{block.cause}: {block.evidence}" if isinstance(block, Cause) else block
    return textwrap.fill(printable(text), _WIDTH - 2, subsequent_indent="  ")


def _markdown(block: Block) -> str:
    if isinstance(block, Table):
        return formats.as_markdown(*block)
    if isinstance(block, Code):
        # The fence is longer than any run of backticks in the code, so nothing ends it early.
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block.text)), default=0))
        return f"{fence}{block.language}\n{block.text.rstrip()}\n{fence}"
    if isinstance(block, Cause):
        return f"- **{block.cause}**: {markdown_text(block.evidence)}"
    return markdown_text(block)


def _assignments(variables: Mapping[str, str]) -> str:
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())


def _shortened(name: str) -> str:
    return name if len(name) <= _MOST_NAME_CHARACTERS else name[: _MOST_NAME_CHARACTERS - 1] + "…"
