"""`asv run` and `asv continuous`: they resume, and store no failure but a case's own."""

from __future__ import annotations

import contextlib
import itertools
import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from asv import runner, util
from asv.benchmarks import Benchmarks
from asv.console import log
from asv.results import Results

from ..engine.environment import changes_speed
from ..errors import BuildError
from ..history import asv_format, damage
from ..util import disk, interrupts
from .asv_environment import MxnetEnvironment
from .asv_journal import AsvJournal, Stage
from .existing import SkipExisting
from .leaks import ReportedLeaks

# These arguments change no reading, so a command resumes with or without them.
_INCIDENTAL_ARGUMENTS = {"func", "config", "verbose", "show_stderr", "durations", "no_pull"}
_VARIABLES = ("TIER", "MACHINE", "THREADS", "DTYPE", "CTX", "CUDA")


class _ImportFailed(BuildError):
    def __init__(self, output: str) -> None:
        super().__init__("The suite could not be imported on this build")
        self.output = output


class _Run:
    """The state that asv's patched functions share during the one command of a process."""

    @contextlib.contextmanager
    def resumable(self, conf: Any, args: Namespace) -> Iterator[None]:
        """Use it under the workspace's lock."""
        self._skip = SkipExisting.taken_from(args)
        arguments = sorted(arg for arg in vars(args).items() if arg[0] not in _INCIDENTAL_ARGUMENTS)
        variables = [os.environ.get(f"MXBENCH_{name}") for name in _VARIABLES]
        variables += sorted(f"{k}={v}" for k, v in os.environ.items() if changes_speed(k))
        journal = AsvJournal(conf.workspace.state_dir, (arguments, variables))
        if journal.resumed:
            log.info("Resuming the run that was interrupted")
        self._journal = None if args.quick or getattr(args, "dry_run", False) else journal
        self._leaks = ReportedLeaks()
        self._results_dir = Path(conf.results_dir)
        self._stage: Stage | None = None
        self._builds_put_off: dict[str, Callable[[], Any]] = {}
        self._for_later_rounds: dict[str, Benchmarks] = {}
        # `asv run NEW` takes the newest commit first, and a resumed run would stop there.
        self._still_new = journal.commits if getattr(args, "range", None) == "NEW" else set()
        yield
        journal.discard()

    def existing_hashes(self, asv_hashes: Callable[[str], Any], results_dir: str) -> list[str]:
        return [commit for commit in asv_hashes(results_dir) if commit not in self._still_new]

    def put_off_build(self, asv_build: Callable[[Any], Any], job: Any) -> Any:
        """A build may take an hour, so it waits until a case is known to need it."""
        self._builds_put_off[job[0].name] = lambda: asv_build(job)
        return job[0].name, (True, 0)

    def run_benchmarks(
        self, selected: Benchmarks, env: Any, results: Results, **options: Any
    ) -> Results:
        if self._stage:  # asv has saved the previous stage by now.
            self._stage.discard()
        build, rounds = self._builds_put_off.pop(env.name, None), options["run_rounds"]
        # Another kind of environment may hold other code by the next run.
        journal = self._journal if isinstance(env, MxnetEnvironment) else None
        stage = self._stage = journal.stage(results, selected, rounds) if journal else None
        benchmarks = self._without_existing(selected, results, rounds)
        if journal and stage and (mark := journal.saved(stage, results)):
            log.info("Stored before the interruption")
            return _unchanged(results, selected, failed=mark["failures"])
        if not benchmarks:
            log.info("Every selected case has a result already")
            return _unchanged(results, selected, failed=False)
        try:
            if build:
                _, (built, seconds) = build()
                if not built:
                    raise BuildError("The build could not be had")
                results.set_build_duration(seconds)
            _count_as_done(len(selected) - len(benchmarks))
            self._leaks = ReportedLeaks()
            try:
                runner.run_benchmarks(benchmarks, env, results=results, **options)
            except _ImportFailed:
                log.warning("The suite's import failed. Trying it in a new process")
                runner.run_benchmarks(benchmarks, env, results=results, **options)
        except BuildError as error:
            if isinstance(error, _ImportFailed):
                log.error(error.output)
            # asv would overwrite every stored value with a failure, even if only a download broke.
            log.warning(f"{error}. Its stored results are left as they are")
            self._stage = None
            return _unchanged(results, selected, failed=True)
        self._leaks.tell()
        if journal and stage:
            self._leaks.save(results, self._results_dir)
            for name in stage.replayed:
                results.duration.pop(name, None)  # It would be the replay's duration.
            journal.finish(stage, results)
        return results

    def run_case(
        self, asv_run: Callable[..., Any], benchmark: Any, spawner: Any, index: int, **options: Any
    ) -> runner.BenchmarkResult:
        interrupts.stop_if_pressed()
        case = next(itertools.islice(itertools.product(*benchmark["params"]), index, None))
        found = self._stage.take(benchmark, case) if self._stage else None
        if not found:
            found = _attempt(asv_run, benchmark, spawner, index, **options)
            if found.errcode:
                # A process may have been killed from outside, so a failure has to repeat.
                interrupts.stop_if_pressed()
                found = _attempt(asv_run, benchmark, spawner, index, **options)
            if self._stage:
                self._stage.write(benchmark, case, found)
        self._leaks.read(benchmark, case, found.stderr)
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
        if rounds:  # What the first round stores is no reason to skip the second.
            self._for_later_rounds[name] = rest
        return rest


RUN = _Run()


def preimport(asv_preimport: Callable[[Any], Any], server: Any) -> tuple[bool, str]:
    imported, output = asv_preimport(server)
    if not imported:
        disk.rule_out_as_cause(output)
        interrupts.stop_if_pressed()
        raise _ImportFailed(output)
    return imported, output


def setup_cache(asv_create: Callable[..., Any], *args: Any) -> tuple[str | None, str | None]:
    """Its failure, too, counts only if it repeats."""
    folder, output = asv_create(*args)
    interrupts.stop_if_pressed()
    return (folder, output) if folder else asv_create(*args)


def _attempt(asv_run: Callable[..., Any], *args: Any, **options: Any) -> runner.BenchmarkResult:
    try:
        found = asv_run(*args, **options)
    except (RuntimeError, ConnectionError, util.UserError) as error:
        # asv raises these at Ctrl-C, and when the fork server has died.
        disk.rule_out_as_cause(str(error))
        raise util.UserError(f"{error}\nThe same command resumes.") from None
    if found.errcode:
        disk.rule_out_as_cause(found.stderr)
    return found


def _unchanged(results: Results, selected: Benchmarks, failed: bool) -> Results:
    _count_as_done(len(selected))
    results.errcode["<commit>"] = int(failed)  # asv derives its exit status from this.
    results.save = lambda results_dir: None
    return results


def _count_as_done(benchmarks: int) -> None:
    for _ in range(benchmarks):
        log.step()
