"""`asv run` and `asv continuous`: they resume, and store no failure but a case's own."""

from __future__ import annotations

import contextlib
import itertools
import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from asv import runner, util
from asv.benchmarks import Benchmarks
from asv.commands import run as run_command
from asv.console import log
from asv.results import Results, get_existing_hashes

from ..errors import BuildError
from ..store import asv_format, damage
from ..util import disk, interrupts
from .asv_journal import AsvJournal, Stage
from .environment import MxnetEnvironment
from .existing import SkipExisting

# Taken before they are replaced.
_asv_build = run_command._do_build
_asv_run_case = runner._run_benchmark_single_param
_asv_preimport = runner.ForkServer.preimport
# They change no reading, so the command is the same with or without them.
_INCIDENTAL_ARGUMENTS = {"func", "config", "verbose", "show_stderr", "durations", "no_pull"}
_VARIABLES = ("TIER", "MACHINE", "THREADS", "DTYPE", "CTX", "CUDA")


@contextlib.contextmanager
def resumable(conf: Any, args: Namespace) -> Iterator[None]:
    """Use it under the workspace's lock."""
    skip = SkipExisting.taken_from(args)
    arguments = sorted(item for item in vars(args).items() if item[0] not in _INCIDENTAL_ARGUMENTS)
    variables = [os.environ.get(f"MXBENCH_{name}") for name in _VARIABLES]
    journal = AsvJournal(conf.workspace.state_dir, (arguments, variables))
    if journal.resumed:
        log.info("Resuming the run that was interrupted")
    stores = not (args.quick or getattr(args, "dry_run", False))
    run = _Run(Path(conf.results_dir), skip, journal if stores else None)
    run_command._do_build = run.put_off_build
    run_command.run_benchmarks = run.run_benchmarks
    runner._run_benchmark_single_param = run.run_case
    runner.ForkServer.preimport = _preimport
    if getattr(args, "range", None) == "NEW":
        # asv takes the newest commit first, and would stop its search there.
        run_command.get_existing_hashes = lambda results_dir: [
            commit for commit in get_existing_hashes(results_dir) if commit not in journal.commits
        ]
    yield
    journal.discard()


class _Run:
    def __init__(self, results_dir: Path, skip: SkipExisting, journal: AsvJournal | None) -> None:
        self._results_dir = results_dir
        self._skip = skip
        self._journal = journal
        self._stage: Stage | None = None
        self._builds_put_off: dict[str, Any] = {}
        self._for_later_rounds: dict[str, Benchmarks] = {}

    def put_off_build(self, job: Any) -> tuple[str, tuple[bool, float]]:
        """A build may take an hour, so it waits until a case is known to need it."""
        self._builds_put_off[job[0].name] = job
        return job[0].name, (True, 0)

    def run_benchmarks(
        self, selected: Benchmarks, env: Any, results: Results, **options: Any
    ) -> Results:
        if self._stage:  # asv has saved it by now
            self._stage.discard()
        job, rounds = self._builds_put_off.pop(env.name, None), options["run_rounds"]
        # Another kind of environment may hold other code by the next run.
        journal = self._journal if isinstance(env, MxnetEnvironment) else None
        stage = self._stage = journal.stage(results, selected, rounds) if journal else None
        benchmarks = self._without_existing(selected, results, rounds)
        if journal and stage and journal.was_saved(stage, results):
            log.info("Stored before the interruption")
            return _unchanged(results, selected, failed=journal.had_failures(stage))
        if not benchmarks:
            log.info("Every selected case has a result already")
            return _unchanged(results, selected, failed=False)
        try:
            _build(job, results)
            _count_as_done(len(selected) - len(benchmarks))
            runner.run_benchmarks(benchmarks, env, results=results, **options)
        except BuildError as error:
            # asv would overwrite every stored value with a failure, even if only a download broke.
            log.warning(f"{error}. Its stored results are left as they are")
            self._stage = None
            return _unchanged(results, selected, failed=True)
        if journal and stage:
            for name in stage.replayed:
                results.duration.pop(name, None)  # it would be that of the replay
            journal.finish(stage, results)
        return results

    def run_case(
        self, benchmark: dict[str, Any], spawner: Any, position: int, **options: Any
    ) -> runner.BenchmarkResult:
        interrupts.stop_if_pressed()
        case = next(itertools.islice(itertools.product(*benchmark["params"]), position, None))
        if self._stage and (earlier := self._stage.take(benchmark, case)):
            return earlier
        try:
            found = _asv_run_case(benchmark, spawner, position, **options)
        except (RuntimeError, ConnectionError, util.UserError) as error:
            # Ctrl-C, or the fork server has died.
            disk.rule_out_as_cause(str(error))
            raise util.UserError(f"{error}\nThe same command resumes.") from None
        if found.errcode:
            disk.rule_out_as_cause(found.stderr)
        if self._stage:
            self._stage.write(benchmark, case, found)
        return found

    def _without_existing(
        self, selected: Benchmarks, results: Results, rounds: list[int] | None
    ) -> Benchmarks:
        if not (self._skip and results.commit_hash):
            return selected
        name = results._filename
        if name in self._for_later_rounds:
            return self._for_later_rounds[name]
        # A dry run has not loaded the file.
        stored = damage.read_or_leave_out(self._results_dir / name, asv_format.load_results)
        rest = self._skip.rest(selected, stored) if stored else selected
        if rounds:  # what the first round stores is no reason to skip the second
            self._for_later_rounds[name] = rest
        return rest


def _build(job: Any, results: Results) -> None:
    if job:
        _, (built, seconds) = _asv_build(job)
        if not built:
            raise BuildError("The build could not be had")
        results.set_build_duration(seconds)


def _preimport(server: Any) -> tuple[bool, str]:
    imported, output = _asv_preimport(server)
    if not imported:
        disk.rule_out_as_cause(output)
        log.error(output)
        raise BuildError("The suite could not be imported on this build")
    return imported, output


def _unchanged(results: Results, selected: Benchmarks, failed: bool) -> Results:
    _count_as_done(len(selected))
    results.errcode["<commit>"] = int(failed)  # asv's exit status tells of it
    results.save = lambda results_dir: None
    return results


def _count_as_done(benchmarks: int) -> None:
    for _ in range(benchmarks):
        log.step()
