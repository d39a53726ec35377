"""One use of `mxbench explain`: from two refs to its report, and to what it stores."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..builds.labels import labels
from ..engine.target import TargetFactory
from ..errors import UsageError
from ..history.machine import current_machine
from ..history.results import Series
from ..model.request import Input, ModelRequest
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import runs
from ..suspects.finding import DEFAULT_TOP, Inquiry, NoHistory
from ..suspects.git_history import GitHistory
from ..suspects.real_commits import RealRange, real_range
from ..suspects.stored import save_suspects
from ..util.console import notice
from ..util.formats import Format, as_json, printable
from ..util.progress import Progress
from . import report
from .explanation import Explanation
from .investigation import explain
from .readings import Pair
from .reproduction import reproduce
from .stored import save_explanations


def model_workloads(
    model: str,
    inputs: Mapping[str, Input] | None,
    modes: Sequence[str],
    passes: Sequence[str],
    params: Path | None,
) -> list[Workload]:
    """Experiments take long, so by default only the hybridized forward pass gets them."""
    asked = ModelRequest.read(model, inputs, modes or ["hybrid"], passes or ["forward"], params)
    return [asked.workload(*run) for run in runs(asked.modes, asked.passes)]


class ExplainRequest:
    """Whatever can be refused is refused here, before anything is measured."""

    def __init__(
        self,
        factory: TargetFactory,
        base: str,
        new: str,
        workloads: Sequence[Workload],
        repo: Path | None = None,
        save: bool = False,
        machine: str | None = None,
    ) -> None:
        self._workspace, self._refs, self._workloads = factory.workspace, Pair(base, new), workloads
        self._machine = current_machine(machine)
        if save:
            if not all(workload.in_suite for workload in workloads):
                raise UsageError("--save is for the suite's cases, which alone have a history")
            self._series = Series(self._workspace, self._machine, factory.settings)
            self._series.check_hardware()
            self._commits = Pair(self._workspace.commit(base), self._workspace.commit(new))
        self._targets = Pair(*factory.for_refs([base, new]))
        self._names = Pair(self._targets.base.build.name, self._targets.new.build.name)
        self._labels = Pair(*labels(self._names))
        self._range = self._find_range(repo)

    def explain(
        self, progress: Progress, threshold: float, profile: bool, lanes: int | None = None
    ) -> list[Explanation]:
        """Each case that changed comes with its suspects, if there is a history to search."""
        found = explain(
            *self._targets,
            self._workloads,
            progress,
            threshold=threshold,
            profile=profile,
            lanes=lanes,
        )
        compared = [one.comparison for one in found]
        if not any(c.workload.in_suite or c.base_seconds or c.new_seconds for c in compared):
            raise UsageError(f"{compared[0].operator} runs on neither build. {compared[0].detail}")
        return self._with_suspects(found)

    def render(self, found: Sequence[Explanation], format: Format) -> str:
        # In a terminal, the last lines are the ones that stay in view.
        worst_first = sorted(found, key=lambda one: (not one.has_changed, -(one.ratio or 0)))
        settings = self._targets.new.settings
        if format is Format.json:
            rows = [one.as_row() for one in worst_first]
            return as_json(rows, **self._names._asdict(), settings=settings.describe())
        if format is Format.csv:
            return report.as_csv(worst_first, settings)
        if format is Format.md:
            return "\n\n".join(map(self._bug_report, worst_first))
        texts = "\n\n\n".join(report.as_text(one, self._labels) for one in worst_first[::-1])
        return f"{texts}\n\n{printable(report.method(found, settings))}"

    def store(self, found: Sequence[Explanation]) -> None:
        rows = [one.as_row() for one in found if one.ratio]
        save_explanations(self._series, *self._commits, rows)
        if ranked := [row for row in rows if row["suspects"]]:
            save_suspects(self._series, *self._commits, ranked)
        notice(f"Stored {len(rows)} for the site. `asv publish` shows them.")

    def _find_range(self, repo: Path | None) -> RealRange | None:
        """The rest works with no history, but a `repo` that is no repository is a mistake."""
        if repo:
            GitHistory(repo.expanduser())
        try:
            return real_range(self._workspace, *self._refs, repo, fetch=False)
        except NoHistory as reason:
            notice(f"No suspects are ranked. {reason}")
            return None

    def _with_suspects(self, found: list[Explanation]) -> list[Explanation]:
        """Indexing a range takes a while, so it waits until there is a step."""
        if not self._range or not any(one.has_changed for one in found):
            return found
        try:
            inquiry = Inquiry(self._workspace, self._range, self._targets.new.settings.dtype)
        except UsageError as reason:
            notice(f"No suspects are ranked. {reason}")
            return found

        def suspects(one: Explanation) -> tuple[dict[str, Any], ...]:
            operators = {part.name: part.change for part in one.operators}
            ranked = inquiry.rank(one.workload, one.ratio, operators)
            return tuple(suspect.as_row() for suspect in ranked[:DEFAULT_TOP])

        return [
            dataclasses.replace(one, suspects=suspects(one)) if one.has_changed else one
            for one in found
        ]

    def _bug_report(self, found: Explanation) -> str:
        script = reproduce(found, self._targets, self._labels) if found.has_changed else []
        # The machine's name is no business of a public tracker.
        cpu = "{cpu} ({processor})" if "processor" in self._machine else "{cpu}"
        machine = f"{cpu}, {{num_cpu}} cores, {{os}} {{arch}}.".format_map(self._machine)
        method = report.method([found], self._targets.new.settings)
        more: dict[str, list[report.Block]] = {
            "To reproduce": script,
            "Machine": [f"{machine} {method}"],
        }
        return report.as_bug_report(found, self._labels, more)
