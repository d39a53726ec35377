"""Prepares each asv command: its repository, suite and machine, and a few of its arguments."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from asv import util
from asv.console import log
from asv.machine import Machine
from asv.results import get_result_hash_from_prefix

from ..builds.git import FOREIGN_VARIABLES
from ..builds.source import split_range
from ..errors import MxbenchError, UsageError
from ..history.lock import locked
from ..history.machine import claim_machine, current_machine
from ..util import disk
from ..workspace import Workspace
from . import asv_environment, removal, running

_WRITERS = {"Run", "Continuous", "Find", "Rm", "Update"}
_RANGE_WORDS = ("ALL", "NEW", "EXISTING", "TAGS", "HEAD")
_REF_ARGUMENTS = ("revision", "revision1", "revision2", "base", "branch", "commit")


def run_command(name: str, asv_run: Callable[..., Any], conf: Any, args: Namespace) -> Any:
    try:
        with _preparation(name, conf, args):
            return asv_run(conf, args)
    except (MxbenchError, util.ProcessError) as error:
        raise util.UserError(str(error)) from None
    except OSError as error:
        raise util.UserError(disk.explain(error)) from None
    except KeyboardInterrupt:
        raise util.UserError("Interrupted.") from None


@contextlib.contextmanager
def _preparation(name: str, conf: Any, args: Namespace) -> Iterator[None]:
    for variable in FOREIGN_VARIABLES:
        os.environ.pop(variable, None)
    workspace = conf.workspace = Workspace(Path.cwd(), dict(vars(conf)))
    conf.repo = str(workspace.source.repository)
    # A folder of wheels may have none for one of the lines.
    branches = workspace.source.branches
    conf.branches = [branch for branch in conf.branches if branch in branches] or list(branches)
    conf.benchmark_dir = str(workspace.suite_dir)
    machine_name()  # A bad MXBENCH_MACHINE is refused before any work.
    _adjust_arguments(name, workspace, args)
    with contextlib.ExitStack() as stack:
        if name in _WRITERS:
            stack.enter_context(locked(workspace))
        if getattr(args, "quick", False):
            # asv says that it does not save a quick run's single samples, and then does.
            conf.results_dir = stack.enter_context(tempfile.TemporaryDirectory())
        if name in ("Run", "Continuous"):
            stack.enter_context(running.RUN.resumable(conf, args))
        stack.callback(asv_environment.kill_fork_servers)
        yield


def _adjust_arguments(name: str, workspace: Workspace, args: Namespace) -> None:
    source = workspace.source
    args.parallel = 1  # The build that a child process chose would be lost with it.
    for argument in _REF_ARGUMENTS:
        if ref := getattr(args, argument, None):
            setattr(args, argument, source.commit(ref))
    if name in ("Run", "Find", "Publish") and args.range:
        args.range = _range_of_hashes(args.range, workspace)
    if name == "Run" and args.range == "TAGS":
        # asv would name the files by tag, where `asv compare` can't find them.
        args.range = source.tagged()[::-1]
    elif name == "Compare" and not args.machine:
        args.machine = _machine_with(workspace, [args.revision1, args.revision2])
    elif name == "Rm":
        args.patterns = removal.with_hashes(workspace, args.patterns)
    elif name == "Profile" and re.fullmatch(r"[\w.]+", args.benchmark):
        # asv matches the whole of "name(case)".
        args.benchmark += r"(\(.*\))?"


def _range_of_hashes(text: str, workspace: Workspace) -> str:
    """Lets `A..B` and `A^!` take any of our refs. Whatever else git takes passes as it is."""
    if re.search(r"\s|\.\.\.", text) or text.startswith("HASHFILE:"):
        return text
    if ends := split_range(text):
        return "..".join(map(workspace.commit, ends))
    if text.endswith("^!"):
        return f"{workspace.commit(text.removesuffix('^!'))}^!"
    # Git alone knows such forms as `A^@` and `--all`, and would not say which refs exist.
    is_one_ref = text not in _RANGE_WORDS and not re.search(r"^[-^]|\^[-@]", text)
    return workspace.commit(text) if is_one_ref else text


def machine_name() -> str:
    return current_machine()["machine"]


def load_machine(machine_name: str | None = None, **_: Any) -> Machine:
    machine = Machine()
    vars(machine).update(current_machine(machine_name))
    return machine


def save_machine(machine: Machine, results_dir: str) -> None:
    """asv saves the machine before it measures, and would overwrite that of other hardware."""
    claim_machine(Path(results_dir), vars(machine))


def _machine_with(workspace: Workspace, commits: list[str]) -> str:
    """The machine to compare on: this one if it has both builds, or else another that has."""
    results = str(workspace.results_dir)
    machines = [
        path.parent.name
        for path in sorted(workspace.results_dir.glob("*/machine.json"))
        if all(get_result_hash_from_prefix(results, path.parent.name, c) for c in commits)
    ]
    names = [workspace.source.name(commit) for commit in commits]
    if not machines:
        raise UsageError(
            f"No machine has results for both {' and '.join(names)}. "
            f"Measure them with `mxbench run {' '.join(names)}`."
        )
    own = machine_name()
    chosen = own if own in machines else machines[0]
    whose = "this machine" if chosen == own else "another machine, as this one lacks them"
    others = ", ".join(machine for machine in machines if machine != chosen)
    log.info(f"Results from {whose}: {chosen}." + (f" Use -m for: {others}" if others else ""))
    return chosen
