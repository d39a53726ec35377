"""One call of `track`: measure what is new, store what that shows, publish it, and report it."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from ..errors import BuildError, UsageError
from ..history.lock import locked
from ..history.machine import current_machine
from ..history.results import Series
from ..history.scope import scope_of
from ..history.side_files import now
from ..incidents.ledger import PROGRESS, BranchProgress
from ..incidents.listing import Incident
from ..options import Resources, Selection, Setup
from ..site import feed
from ..suite.core.worker.settings import Settings
from ..util import process
from ..util.console import notice
from ..util.files import digest
from ..workspace import CONFIG_NAME, Workspace
from .measuring import Measurer
from .news import mark_reported, store_news

# The rest of a budget is kept for publishing.
_SHARE_FOR_MEASURING = 0.9


class Track:
    def __init__(
        self, workspace: Workspace, selection: Selection, setup: Setup, machine: str | None
    ) -> None:
        self._workspace, self._factory = workspace, setup.factory(workspace)
        self._workloads = selection.workloads(workspace)
        self._series = _series_for_this_host(workspace, machine, self._factory.settings)
        self._scope = scope_of(self._factory.settings)
        self._path = workspace.results_dir / f"tracked{PROGRESS.suffix}"

    def run(
        self, resources: Resources, report: Callable[[list[Incident]], object]
    ) -> list[Incident]:
        """The news counts as reported only once `report` has returned, and that comes last."""
        workspace, source = self._workspace, self._workspace.source
        cases = digest([source.series, *((w.name, w.version) for w in self._workloads)])
        with locked(workspace):
            self._lines = {branch: source.line(branch) for branch in source.branches}
            self._rows = self._read_progress()
            if all((r.done, r.reported) == (self._lines[r.branch][-1], cases) for r in self._rows):
                notice("Nothing is new.")
                if not feed.is_published(workspace):
                    self._publish()
                report([])
                return []
            self._save_progress(reported=None)
            old = set(source.line("--ignore-missing", *(row.since for row in self._rows)))
            measurer, is_whole = Measurer(self._series, self._factory, self._workloads, old), False
            with _stopping_in_time(resources):
                self._measure(measurer)
                is_whole = True
            news = []
            if listed := measurer.read():
                news = store_news(listed, old, {move.key for move in measurer.due(listed)})
                self._publish()
            report(news)
            mark_reported(workspace, self._scope, news)
            self._save_progress(reported=cases if is_whole else None)
        return news

    def _measure(self, measurer: Measurer) -> None:
        """What an earlier call began comes first, or a short budget would never finish anything."""
        if any(row.aim for row in self._rows):
            self._reach_aims(measurer)
        for row in self._rows:
            row.aim = measurer.newest_that_builds(self._lines[row.branch], row.done)
        if not any(row.aim for row in self._rows):
            raise BuildError("None of the latest builds of any branch could be had")
        self._save_progress()
        self._reach_aims(measurer)

    def _reach_aims(self, measurer: Measurer) -> None:
        # On other hardware than last time, the build that was done then is measured here too.
        rows = [row for row in self._rows if row.aim]
        measurer.advance({c for r in rows for c in self._lines[r.branch] if c in (r.done, r.aim)})
        for row in rows:
            row.done, row.aim = row.aim or row.done, None
        self._save_progress()

    def _read_progress(self) -> list[BranchProgress]:
        """A branch's tracking begins at its latest stored build, or else at its tip."""
        stored, rows = {row.key: row for row in PROGRESS.rows(self._path)}, []
        for branch, line in self._lines.items():
            if not (row := stored.get((self._scope, branch))):
                start = next((c for c in reversed(line) if self._series.path(c).exists()), line[-1])
                row = BranchProgress(scope=self._scope, branch=branch, since=start, done=start)
            rows.append(row)
        return rows

    def _save_progress(self, **changes: Any) -> None:
        self._rows = [row.model_copy(update={"date": now(), **changes}) for row in self._rows]
        PROGRESS.add(self._workspace, self._path, map(dict, self._rows))

    def _publish(self) -> None:
        config = self._workspace.root / CONFIG_NAME
        command = [sys.executable, "-m", "asv", "publish", "--config", str(config)]
        process.run(process.dying_with_parent(command), "publish the site")
        notice("Published the site.")


def _series_for_this_host(workspace: Workspace, name: str | None, settings: Settings) -> Series:
    """Times of two CPUs never share a series, so a name gets one for each further CPU."""
    series = Series(workspace, current_machine(name), settings)
    try:
        series.check_hardware()
    except UsageError:
        taken = series.machine["machine"]
        series = Series(workspace, current_machine(f"{taken}-{{hardware}}"), settings)
        notice(f"{taken} was other hardware. Going on as {series.machine['machine']}.")
    return series


class _OutOfTime(BaseException):
    """Like Ctrl-C, it passes every handler of errors."""


@contextlib.contextmanager
def _stopping_in_time(resources: Resources) -> Iterator[None]:
    """Only a signal stops a build or a search midway. It repeats, since Python may drop one."""
    if resources.budget is None:
        yield
        return
    if threading.current_thread() is not threading.main_thread():
        raise UsageError("A budget for `track` needs the main thread")

    def stop(*_: object) -> None:
        raise _OutOfTime

    left = resources.started + _SHARE_FOR_MEASURING * resources.budget - time.monotonic()
    earlier = signal.signal(signal.SIGALRM, stop)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, max(left, 1e-3), 10)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _OutOfTime:
        notice("The budget is spent. The next call goes on, but with a build from its start.")
    finally:
        signal.signal(signal.SIGALRM, earlier)
