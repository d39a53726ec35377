"""asv's view of our environment: one shared Python, with each build unpacked beside it."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import signal
import subprocess
from typing import Any

from asv import environment, runner, util
from asv.console import log

from ..builds.build import Build
from ..builds.devices import build_for
from ..builds.interpreter import PYTHON_VERSION, mxnet_python
from ..engine.environment import process_environment
from ..engine.setting_checks import settings_from_environment
from ..errors import BuildError, UsageError
from ..history import asv_format
from ..util import process
from ..workspace import Workspace

_fork_servers: list[subprocess.Popen[bytes]] = []


class MxnetEnvironment(environment.Environment):
    """Installing a build only chooses a folder, so no two runs can get each other's."""

    tool_name = "mxbench"
    matches_python_fallback = False

    def __init__(
        self, conf: Any, python: str, requirements: dict[str, str], tagged_env_vars: dict[Any, str]
    ) -> None:
        if python != PYTHON_VERSION or requirements:
            raise UsageError(
                f"MXNet is always measured on Python {PYTHON_VERSION} with fixed packages: "
                "take other `pythons` and `matrix.req` out of asv.conf.json"
            )
        self._workspace: Workspace = conf.workspace
        self._build: Build | None = None
        self._commit: str | None = None
        configured = {name: str(value) for (_, name), value in tagged_env_vars.items()}
        settings = settings_from_environment(os.environ | configured)
        # The variables of asv's `matrix` always hold, and always name the series.
        matrix = {k: v for k, v in configured.items() if not k.startswith("MXBENCH_")}
        variables = tuple(sorted((dict(settings.variables) | matrix).items()))
        self.settings = dataclasses.replace(settings, variables=variables)
        self._requirements = requirements  # The base class reads it before it sets it.
        super().__init__(conf, python, {}, asv_format.tagged_variables(self.settings))

    @property
    def name(self) -> str:
        return asv_format.environment_name(self._workspace.source.series, self.settings)

    @property
    def installed_commit_hash(self) -> str | None:
        return self._commit

    def create(self) -> None:
        mxnet_python()

    def checkout_project(self, repo: Any, commit_hash: str) -> None:
        """There is no source tree to show beside a profile."""

    def choose(self, commit: str) -> None:
        self._build = self._commit = None
        self._build = build_for(self._workspace.source, commit, self.settings)
        self._commit = commit

    def install_project(self, conf: Any, repo: Any, commit_hash: str) -> None:
        try:
            self.choose(commit_hash)
        except BuildError as error:
            log.error(str(error))
            # This is the only kind of error after which asv goes on to the next commit.
            name = self._workspace.source.name(commit_hash)
            raise util.ProcessError(["build", name], 1, "", "") from None

    def launch_method(self, asked: str | None) -> str:
        """A fork saves importing MXNet, but leaves it one thread, and CUDA does not survive it."""
        may_fork = self.settings.threads == 1 and self.settings.ctx == "cpu"
        if asked == "forkserver" and not may_fork:
            raise UsageError("--launch-method forkserver is refused: a fork runs on one CPU thread")
        return "forkserver" if may_fork and asked != "spawn" else "spawn"

    def run(self, args: list[str], **kwargs: Any) -> Any:
        assert self._build, "asv installs a commit before it runs anything"
        variables = process_environment(self._build, self.settings) | self._global_env_vars
        if args[1:2] == ["run_server"]:
            variables["MXBENCH_PRELOAD"] = "1"
        kwargs["env"] = variables
        kwargs["timeout"] = kwargs.get("timeout") or self._install_timeout
        python = self._build.interpreter
        command = args if args[0] == runner.BENCHMARK_RUN_SCRIPT else [str(python), *args]
        outcome = util.check_output(process.dying_with_parent(command, python), **kwargs)
        if kwargs.get("return_popen"):
            _fork_servers.append(outcome)
        return outcome


def kill_fork_servers() -> None:
    """asv would wait for ever for a fork server that it was starting or stopping at Ctrl-C."""
    for server in _fork_servers:
        if server.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def require_mxnet(existing: Any) -> None:
    """In an environment of the user's, every case would fail with the same traceback."""
    try:
        existing.run(["-c", "import mxnet"], display_error=False, dots=False)
    except util.ProcessError as error:
        cause = process.tail(error.stderr, 1)
        raise UsageError(
            f"{existing._executable} can't import MXNet ({cause}). Leave out --python and -E to "
            "measure this workspace's builds, or name a Python that has MXNet: -E existing:PATH."
        ) from None


def can_profile(python: str) -> bool:
    """`asv profile` wants an environment of the host's Python version, but ours is the only one."""
    return python == PYTHON_VERSION
