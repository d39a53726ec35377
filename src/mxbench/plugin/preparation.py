"""Prepares each asv command: its repository, suite and machine, and a few of its arguments."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from asv import util
from asv.environment import ExistingEnvironment, get_environments
from asv.machine import Machine

from ..builds.git import FOREIGN_VARIABLES
from ..builds.source import Source
from ..errors import MxbenchError, UsageError
from ..history.lock import locked
from ..history.machine import claim_machine, current_machine
from ..util import disk
from ..util.formats import printable
from ..workspace import Workspace
from . import asv_environment, flags, removal, running

_WRITERS = {"Run", "Continuous", "Find", "Rm", "Update"}
_MEASURERS = {"Run", "Continuous", "Find", "Profile"}
_REF_ARGUMENTS = ("revision", "revision1", "revision2", "base", "branch", "commit")


def run_command(name: str, asv_run: Callable[..., Any], conf: Any, args: Namespace) -> Any:
    try:
        with _preparation(name, conf, args):
            if name == "Compare":
                from .comparing import compare  # SciPy is slow to import.

                flags.clear_defaults(name, args)
                return compare(conf, args)
            status = _measure(name, conf, args) if name in _MEASURERS else None
            return asv_run(conf, args) if status is None else status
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
        if name == "Rm":
            stack.enter_context(removal.taking_notes_along(workspace))
        stack.callback(asv_environment.kill_fork_servers)
        yield


def _adjust_arguments(name: str, workspace: Workspace, args: Namespace) -> None:
    source = workspace.source
    for argument in _REF_ARGUMENTS:
        if ref := getattr(args, argument, None):
            setattr(args, argument, source.commit(ref))
    if cores := (getattr(args, "attribute", None) or {}).get("cpu_affinity"):
        os.sched_setaffinity(0, cores)
    if name in ("Find", "Publish") and args.range:
        args.range = running.range_of_hashes(args.range, workspace)
    elif name == "Setup":
        args.parallel = 1  # All environments share one Python.
    elif name == "Rm":
        args.patterns = removal.with_hashes(workspace, args.patterns)
    elif name == "Profile" and re.fullmatch(r"[\w.]+", args.benchmark):
        # asv matches the whole of "name(case)".
        args.benchmark += r"(\(.*\))?"


def _measure(name: str, conf: Any, args: Namespace) -> int | None:
    """The command's exit status, or None if it is left to asv."""
    environments = list(get_environments(conf, args.env_spec))
    ours = [env for env in environments if isinstance(env, asv_environment.MxnetEnvironment)]
    if ours and ours != environments:
        raise UsageError("The workspace's builds and another environment need a command each")
    for existing in environments:
        if isinstance(existing, ExistingEnvironment):
            asv_environment.require_mxnet(existing)
    status = None
    if ours:
        flags.clear_defaults(name, args)
        flags.check_for_builds(args, conf.workspace.config)
        args.launch_method = args.launch_method or {"spawn": "spawn"}.get(conf.launch_method)
        if name != "Profile":
            status = _front(name)(conf, args, ours)
        args.launch_method = ours[0].launch_method(args.launch_method)
    if status is None and name != "Profile":
        # asv says that it does not save a quick run's single samples, and then does.
        args.dry_run = vars(args).get("dry_run") or vars(args).get("quick")
        # asv saves the machine before it measures, and would overwrite that of other hardware.
        claim_machine(conf.workspace.results_dir, current_machine(args.machine))
    return status


def _front(name: str) -> Callable[..., int | None]:
    if name == "Run":
        return running.run
    from . import comparing, find  # They import much that `asv run` does not need.

    return find.run if name == "Find" else comparing.continuous


def named_print(asv_print: Callable[..., None], text: str, *args: Any) -> None:
    """`asv show` lists builds by their hashes alone."""
    if listed := re.match(r"    ([0-9a-f]{4,40})\b", text):
        with contextlib.suppress(UsageError):
            source = _source()
            commit = source.commit(listed[1])
            text += f"  {printable(source.subject(commit) or source.name(commit))}"
    asv_print(text, *args)


@functools.cache
def _source() -> Source:
    return Workspace.open(Path.cwd()).source


def machine_name() -> str:
    return current_machine()["machine"]


def load_machine(machine_name: str | None = None, **_: Any) -> Machine:
    machine = Machine()
    vars(machine).update(current_machine(machine_name))
    return machine
