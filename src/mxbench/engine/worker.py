"""The host's end of a worker process."""

from __future__ import annotations

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import tempfile
from typing import Any

from ..builds.build import worker_command
from ..builds.privacy import without_home
from ..errors import BuildError
from ..suite.core.declare.workload import Workload
from ..suite.core.worker.free_memory import free_bytes
from ..util import process
from .environment import process_environment
from .target import Target

# 2.x pools every size of buffer that it has seen, so a worker is replaced at this size.
_MOST_WORKER_BYTES = 768 << 20
_SHARE_OF_FREE_MEMORY = 0.8
_START_TIMEOUT_SECONDS = 300.0
_MOST_ERROR_CHARACTERS = 300
_MOST_FAILURES = 3
_PIPE_BYTES = 1 << 16
_ALL_CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
_CPU_ONLY = re.compile(r"is not implemented for GPU|Neither FCompute nor FComputeEx registered")


class Unsupported(Exception):
    """The build lacks what the case needs."""


class CaseFailed(Exception):
    """The case raised an error, or the process died or hung on it."""

    worker: Worker


class Cancelled(Exception):
    """Another thread ended the measurement, which says nothing about the case."""


class Failures:
    """The failures of one attempt on one build. Each ends its process, so the next has a new one.

    A first failure may come from the machine, or from an earlier case that damaged the process.
    """

    def __init__(self) -> None:
        self._messages: list[str] = []

    def confirm(self, failure: CaseFailed) -> bool:
        """Whether the failure counts: it is a repeat, or one of too many."""
        self._messages.append(str(failure))
        return str(failure) in self._messages[:-1] or len(self._messages) >= _MOST_FAILURES


class Worker:
    """One process on one build. After `close`, or a failure, the next request starts a new one."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self._command = worker_command(target.suite_dir, target.build)
        self._environment = process_environment(target.build, target.settings)
        # Where the next process is pinned, if anywhere.
        self.cores: list[int] = []
        self._timeout = target.timeout
        self._on_gpu = target.settings.ctx != "cpu"
        # What the process holds whatever it measures. CUDA's libraries take gigabytes.
        self._fixed_bytes = 0
        self._process: subprocess.Popen[bytes] | None = None
        self._last_loaded: Workload | None = None
        self._ready = self._may_be_damaged = self._cancelled = False

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> None:
        """Begin to import MXNet, and don't wait: several workers can start side by side."""
        if self._cancelled:
            raise Cancelled
        if self._process:
            return
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=self._environment,
            # Ctrl-C is for the host, which then closes its workers.
            start_new_session=True,
        )
        if self.target.settings.threads > 1:
            # As it is imported, MXNet decides by the cores it sees which operators use threads.
            with contextlib.suppress(OSError):
                os.sched_setaffinity(self._process.pid, _ALL_CORES)

    def wait_until_ready(self) -> None:
        # The threads that feed a GPU must not wait for each other's core.
        cores = _ALL_CORES if self._on_gpu else self.cores
        request = {"command": "begin", "cores": cores, "slowdown": self.target.slowdown}
        failures = Failures()
        while not self._ready:
            self.start()
            try:
                self._exchange(request, _START_TIMEOUT_SECONDS)
                self._ready = True
            except CaseFailed as failure:
                if failures.confirm(failure):
                    message = f"Could not start MXNet {self.target.label}: {failure}"
                    raise BuildError(message) from None

    def load(self, workload: Workload) -> None:
        if self._last_loaded and workload.limits.own_process | self._last_loaded.limits.own_process:
            self.close()
        self.wait_until_ready()
        self._last_loaded = workload
        self._may_be_damaged = workload.known_fault(self.target.build.version) is not None
        self._timeout = self.target.timeout * workload.limits.timeout_factor
        # On a GPU the first call also starts CUDA, compiles kernels and tunes them.
        timeout = self._timeout + _START_TIMEOUT_SECONDS * self._on_gpu
        self._exchange({"command": "load", "address": workload.address}, timeout)
        self._require_own_code()

    def unload(self) -> None:
        most_bytes = self.request("unload")
        self._require_own_code()
        if self._on_gpu:
            self._fixed_bytes = self._fixed_bytes or most_bytes
        if most_bytes - self._fixed_bytes > _MOST_WORKER_BYTES or self._may_be_damaged:
            self.close()

    def request(self, command: str, **arguments: Any) -> Any:
        """Run a method of the suite's `worker.Commands`."""
        self.wait_until_ready()
        return self._exchange({"command": command, **arguments}, self._timeout)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with contextlib.suppress(BrokenPipeError), self._process:
                self._log.close()
        self._process, self._ready, self._last_loaded = None, False, None

    def cancel(self) -> None:
        """From another thread: make the current request, and any later one, raise `Cancelled`."""
        self._cancelled = True
        if running := self._process:
            running.kill()

    def _require_own_code(self) -> None:
        if self._process:
            self.target.build.require_own_code(self._process.pid)

    def _exchange(self, request: dict[str, Any], timeout: float) -> Any:
        if self._cancelled:
            raise Cancelled
        try:
            reply = self._send(request, timeout)
            if "error" in reply:
                raise CaseFailed(_summary(reply["error"]))
        except CaseFailed as failure:
            # Even after a plain error, MXNet's engine may throw it again at the next case.
            self.close()
            if self._cancelled:
                raise Cancelled from None
            if self._on_gpu and _CPU_ONLY.search(str(failure)):
                raise Unsupported("this build runs it only on the CPU") from None
            failure.worker = self
            raise
        if "unsupported" in reply:
            raise Unsupported(without_home(reply["unsupported"]))
        return reply["result"]

    def _send(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        worker = self._process
        assert worker and worker.stdin and worker.stdout
        # Idle OpenMP and BLAS threads spin, on the cores that the next build is about to use.
        takes_turns = self.target.settings.threads > 1
        if takes_turns:
            worker.send_signal(signal.SIGCONT)
        with contextlib.suppress(BrokenPipeError):
            worker.stdin.write(json.dumps(request).encode() + b"\n")
            worker.stdin.flush()
        line = b"\n"
        # A blank line tells that a call has returned, and that the request goes on.
        while line == b"\n":
            if not select.select([worker.stdout], [], [], timeout)[0]:
                raise CaseFailed(f"no answer within {timeout:g} s")
            line = self._read_line(worker.stdout.fileno())
        if not line.endswith(b"\n"):
            raise CaseFailed(self._cause_of_death(worker.wait()))
        if takes_turns:
            worker.send_signal(signal.SIGSTOP)
        reply: dict[str, Any] = json.loads(line)
        return reply

    @staticmethod
    def _read_line(pipe: int) -> bytes:
        """Unbuffered, or `select` would miss a reply that came with a blank line."""
        line = os.read(pipe, _PIPE_BYTES)
        while line and not line.endswith(b"\n") and (more := os.read(pipe, _PIPE_BYTES)):
            line += more
        return line.lstrip(b"\n") or line[:1]

    def _cause_of_death(self, status: int) -> str:
        end = self._log.seek(0, os.SEEK_END)
        self._log.seek(max(0, end - 4096))
        last_words = process.tail(self._log.read().decode(errors="replace"), 1)
        if status == -signal.SIGKILL:
            return "killed by SIGKILL, perhaps for lack of memory"
        cause = process.ending(status)
        return f"{cause}: {_summary(last_words)}" if last_words else cause


def workers_that_fit() -> int:
    return int(free_bytes() * _SHARE_OF_FREE_MEMORY / _MOST_WORKER_BYTES)


def _summary(error: str) -> str:
    """An MXNet error without its stack trace, time stamp and source path."""
    error = re.split(r"Stack trace", error)[0]
    lines = [line for line in error.splitlines() if not re.match(r'\s+(File "|\[bt\])', line)]
    text = " ".join(" ".join(lines).split())
    noise = r"Traceback \(most recent call last\): (MXNetError: )?|\[[\d:]{8}\] \S+:\d+: "
    return without_home(re.sub(noise, "", text))[:_MOST_ERROR_CHARACTERS]
