"""`asv run` and `asv continuous`, as fronts to the sweep that `mxbench run` makes."""

from __future__ import annotations

import contextlib
import itertools
import re
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from asv import util
from asv.benchmarks import Benchmarks
from asv.console import log
from asv.repo import get_repo
from asv.results import Results

from ..builds.source import split_range
from ..defaults import DEFAULT_TIMEOUT_SECONDS
from ..engine.target import TargetFactory
from ..errors import BuildError, UsageError
from ..history.asv_format import save_benchmark_list
from ..history.machine import claim_machine, current_machine
from ..history.results import Series
from ..run import ranges
from ..run.job import Run
from ..suite.core.declare.workload import Workload
from ..util.console import counted
from ..util.files import digest
from ..util.journal_file import JournalFile
from ..workspace import Workspace
from . import flags
from .asv_environment import MxnetEnvironment
from .discovery import Selection
from .existing import Existing
from .other_kinds import AsvRunner, narrowed
from .run_report import report

# asv's exit status for a run in which something failed.
FAILED = 2
# These arguments change no reading, so a command resumes with or without them.
_INCIDENTAL_ARGUMENTS = {"func", "config", "verbose", "show_stderr", "durations", "no_pull"}


def run(conf: Any, args: Namespace, environments: list[MxnetEnvironment]) -> int:
    if args.bench == ["just-discover"]:
        save_benchmark_list(conf.workspace)
        return 0
    with rehearsing(conf, args.dry_run or args.quick):
        recording = Recording(conf, args, environments, sweeps=not args.quick)
        return recording.run(_commits(conf, args, recording.interrupted_commits))


def range_of_hashes(text: str, workspace: Workspace) -> str:
    """Lets `A..B` and `A^!` take any of our refs. Whatever else git takes passes as it is."""
    if re.search(r"\s|\.\.\.", text):
        return text
    if ends := split_range(text):
        return "..".join(map(workspace.commit, ends))
    if text.endswith("^!"):
        return f"{workspace.commit(text.removesuffix('^!'))}^!"
    # Git alone knows such forms as `A^@` and `--all`, and would not say which refs exist.
    return text if re.search(r"^[-^]|\^[-@]", text) else workspace.commit(text)


def _commits(conf: Any, args: Namespace, interrupted: list[str]) -> list[str]:
    workspace, repo = conf.workspace, get_repo(conf)
    machine = current_machine(args.machine)["machine"]
    # What an interrupted run has stored must not change what the same command chooses.
    stored = ranges.with_results(workspace, machine) - set(interrupted)
    if args.range in (None, "HEAD"):
        commits = workspace.commits([args.range] if args.range else conf.branches)
    elif (commits := ranges.by_word(workspace, args.range, stored)) is None:
        commits = repo.get_hashes_from_range(range_of_hashes(args.range, workspace))
    commits = ranges.oldest_first(workspace, commits)[::-1]
    if args.date_period:
        old = stored if args.range == "NEW" else None
        commits = repo.filter_date_period(commits, args.date_period, old)
    if not commits:
        raise UsageError("No commit hashes selected")
    commits = util.pick_n(commits, args.steps or len(commits))[::-1]
    return [c for c in commits if not (args.skip_existing_commits and c in stored)]


@contextlib.contextmanager
def rehearsing(conf: Any, wanted: bool) -> Iterator[None]:
    """Within the block, a copy of the results stands for them, and nothing is left of it."""
    with contextlib.ExitStack() as stack:
        if wanted:
            real, scratch = conf.workspace, Path(stack.enter_context(tempfile.TemporaryDirectory()))
            conf.workspace = _Rehearsal(real, scratch)
            conf.results_dir = str(conf.workspace.results_dir)
            if real.results_dir.is_dir():
                shutil.copytree(real.results_dir, conf.results_dir)
        yield


class _Rehearsal(Workspace):
    def __init__(self, real: Workspace, scratch: Path) -> None:
        super().__init__(real.root, {**real.config, "results_dir": scratch / "results"})
        self.source, self._scratch = real.source, scratch

    @property
    def state_dir(self) -> Path:
        return self._scratch


class Recording:
    """One command's work: in each environment the sweep, and then asv's runner on each build."""

    def __init__(
        self, conf: Any, args: Namespace, environments: list[MxnetEnvironment], sweeps: bool = True
    ) -> None:
        self._conf, self._args, self._workspace = conf, args, conf.workspace
        self._environments, self._machine = environments, current_machine(args.machine)
        self.selection = Selection(conf, args.bench)
        self._sweeps, self._workloads = sweeps, self.selection.workloads() if sweeps else []
        arguments = sorted(arg for arg in vars(args).items() if arg[0] not in _INCIDENTAL_ARGUMENTS)
        names = [environment.name for environment in environments]
        command = digest((arguments, names, self._machine["machine"], self.selection.tier))
        self._journal = JournalFile(self._workspace.state_dir / "journals" / f"asv-{command}.jsonl")
        # The commits, and for each stage that is stored, whether anything failed in it.
        self._noted: dict[str, Any] = dict(self._journal.read(lambda fields: fields))
        self.interrupted_commits: list[str] = self._noted.get("commits", [])

    def run(self, commits: list[str]) -> int:
        if self._workloads:
            flags.check_for_turns(self._args)
        # The sweep lists the benchmarks too, which takes seconds that need not be spent twice.
        if not self._workloads or self._args.interleave_rounds:
            save_benchmark_list(self._workspace)
            flags.check_rounds(self._others(), self._args)
            if not (self._workloads or self._others()):
                raise UsageError(f"No benchmarks selected in the {self.selection.tier} tier")
        claim_machine(self._workspace.results_dir, self._machine)
        if self._noted:
            log.info("Resuming the run that was interrupted")
        self._journal.append("commits", commits)
        cases = digest([(workload.name, workload.version) for workload in self._workloads])
        failed = False
        for environment in self._environments if commits else ():
            series = Series(self._workspace, self._machine, environment.settings)
            existing = Existing(series, self._args)
            stages = {digest((commits, cases)): partial(self._sweep, series, commits, existing)}
            for commit in commits:
                stages[commit] = partial(self._rest, environment, series, commit, existing)
            for name, stage in stages.items():
                if (key := f"{series.name} {name}") not in self._noted:
                    self._noted[key] = stage()
                    self._journal.append(key, self._noted[key])
                failed |= self._noted[key]
        self._journal.discard()
        return FAILED if failed else 0

    def _others(self) -> Benchmarks:
        benchmarks = self.selection.benchmarks
        return benchmarks.filter_out(self.selection.swept_names if self._sweeps else ())

    def _sweep(self, series: Series, commits: list[str], existing: Existing) -> bool:
        if not self._workloads:
            return False
        cases, builds = counted(len(self._workloads), "case"), counted(len(commits), "build")
        log.info(f"Measuring {cases} on {builds}, in turns, for {series.environment}")
        log.flush()
        timeout = (self._args.attribute or {}).get("timeout", DEFAULT_TIMEOUT_SECONDS)
        factory = TargetFactory(self._workspace, series.settings, timeout)
        job = Run(
            factory, commits, self._workloads, self._args.machine, existing.workload_is_due, None
        )
        _, tallies = job.here(lanes=None, shard=None)
        report(series, commits, self._workloads, tallies, self._args)
        return any(tally.error or tally.failures or tally.cases["unanchored"] for tally in tallies)

    def _rest(
        self, environment: MxnetEnvironment, series: Series, commit: str, existing: Existing
    ) -> bool:
        """What asv's runner adds to a build's file, and whether anything failed."""
        others = self._others()
        due = narrowed(
            others, lambda n, case: existing.is_due(commit, n, others[n]["version"], case)
        )
        profiles = getattr(self._args, "profile", False)
        samples = self._args.record_samples and self._workloads and series.path(commit).exists()
        if not (due or profiles or samples):
            return False
        results, failed = series.asv_results(commit), False
        if samples:
            _add_samples(results, series, commit, self._workloads)
        if due or profiles:
            log.info(f"For {self._conf.project} {self._workspace.source.name(commit)}:")
            try:
                runner = AsvRunner(environment, commit, self._args)
                failed = bool(due) and runner.measure(due, results)
                if profiles:
                    runner.profile(self.selection.benchmarks, results)
            except BuildError as error:
                log.warning(f"{error}\nIts stored results are left as they are")
                return True
        results.save(str(self._workspace.results_dir))
        return failed


def _add_samples(results: Results, series: Series, commit: str, workloads: list[Workload]) -> None:
    """The notes always hold the samples. With `--record-samples`, asv's own file does too."""
    build = series.open(commit)
    for workload in workloads:
        if samples := (build.note(workload) or {}).get("samples"):
            cases = list(itertools.product(*results.get_result_params(workload.benchmark)))
            own = results._samples[workload.benchmark] or [None] * len(cases)
            own[cases.index(workload.params)] = samples
            results._samples[workload.benchmark] = own
