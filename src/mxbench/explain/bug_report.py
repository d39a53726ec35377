"""An explanation as a bug report in Markdown, ready to file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..suite.core.worker.settings import Settings
from ..util import formats
from ..util.formats import markdown_text
from . import report as explanations
from .explanation import Explanation
from .readings import Pair
from .report import Table


@dataclass(frozen=True)
class Reproduction:
    # None where the case can't be written as a short script.
    script: str | None
    # Why there is none, or how it fared on the two builds.
    remark: str


def render(
    found: Explanation,
    labels: Pair[str],
    machine: Mapping[str, str],
    settings: Settings,
    reproduction: Reproduction | None,
) -> str:
    title = markdown_text(f"{explanations.subject(found)} {explanations.summary(found, labels)}")
    if not found.ratio:
        return f"## {title}"
    causes = [f"- **{cause.cause}**: {markdown_text(cause.evidence)}" for cause in found.causes]
    sections = {
        "Cause": ["\n".join(causes) or explanations.no_cause(found)],
        "Workaround": _workaround(found),
        "Operators that changed most": _table(
            explanations.parts(found.operators, labels, "operator")
        ),
        "Also measured": _list(explanations.remarks(found)),
        explanations.LEADS_TITLE: _list(list(found.leads)),
        "Hot functions": _table(explanations.parts(found.hot_functions, labels, "function"))
        + _list(list(found.profile_lacks)),
        explanations.SUSPECTS_TITLE: _suspects(found),
        "To reproduce": _reproduction(reproduction) if reproduction else [],
        "Machine": [markdown_text(f"{_machine(machine)} {explanations.method([found], settings)}")],
    }
    blocks = [f"## {title}", *_table(explanations.figures(found, labels))]
    blocks.append("Times are for one call. The builds took turns; the interval is at 95%.")
    for heading, content in sections.items():
        blocks += [f"### {heading}", *content] if content else []
    return "\n\n".join(blocks)


def _workaround(found: Explanation) -> list[str]:
    if not found.workaround:
        return []
    export = f"export {explanations.assignments(found.workaround)}"
    return [_fenced(export, "sh"), markdown_text(found.workaround_cost or "")]


def _suspects(found: Explanation) -> list[str]:
    if found.suspects is None:
        return [explanations.NO_HISTORY] if found.has_changed else []
    # In the repository's own tracker, a whole hash becomes a link.
    suspects = explanations.likely_suspects(found)
    rows = [[suspect["commit"], *explanations.suspect_cells(suspect)] for suspect in suspects]
    return _table((("commit", "score", "why"), rows))


def _reproduction(reproduction: Reproduction) -> list[str]:
    script = [_fenced(reproduction.script, "python")] if reproduction.script else []
    return [*script, markdown_text(reproduction.remark)]


def _machine(machine: Mapping[str, str]) -> str:
    """Without the machine's name, which is no business of a public tracker."""
    cpu = f"{machine['cpu']} ({machine['processor']})" if "processor" in machine else machine["cpu"]
    return f"{cpu}, {machine['num_cpu']} cores, {machine['os']} {machine['arch']}."


def _table(table: Table) -> list[str]:
    return [formats.as_markdown(*table)] if table[1] else []


def _list(texts: list[str]) -> list[str]:
    return ["\n".join(f"- {markdown_text(text)}" for text in texts)] if texts else []


def _fenced(code: str, language: str) -> str:
    """The fence is longer than any run of backticks in the code, so that nothing ends it early."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"
