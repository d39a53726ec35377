"""Real runs in shards, and on a real Dask scheduler with two workers on loopback."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest

from mxbench import api
from mxbench.cli import app
from mxbench.cluster import connection
from mxbench.run import recorder as recording
from mxbench.run.checkpoint import Checkpoint
from mxbench.suite.core.worker.topology import physical
from mxbench.util.journal_file import JournalFile
from tests.support import planted
from tests.support.user import MACHINE, User, new_user

BUILDS = (planted.RELEASE, "1.4.1")
# A case of the workspace's own, two of one benchmark, and one that these builds skip.
RUN = ("run", *BUILDS, "-b", r"Planted|time_nd_tile\(.(512|16x)|time_np_tile\(.512 ")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def workspace_in(folder):
    user = new_user(folder)
    user.write("benchmarks/planted.py", planted.MODULE)
    return user


def run_in_process(user, *words):
    """Seconds sooner than a process that first has asv list the benchmarks."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(user.folder)
        patch.setenv("MXBENCH_MACHINE", MACHINE)
        patch.setattr(recording, "save_benchmark_list", lambda workspace: None)
        assert not app(list(words), standalone_mode=False)


def stored(user):
    return {(r.build, r.benchmark, r.case): r for r in api.history(workspace=user.folder)}


def cases(user):
    return {
        key: (r.machine, r.series, r.status, r.method, r.version, r.peak_bytes is None)
        for key, r in stored(user).items()
    }


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    user = workspace_in(tmp_path_factory.mktemp("plain"))
    run_in_process(user, *RUN)
    assert {record.status for record in stored(user).values()} == {"ok", "skipped"}
    return user


def test_three_shards_merged_hold_the_cases_of_a_plain_run(plain, tmp_path):
    runners = [workspace_in(tmp_path / f"runner {number}") for number in (1, 2, 3)]
    for number, runner in enumerate(runners, 1):
        run_in_process(runner, *RUN, "--shard", f"{number}/3", "-m", f"runner-{number}")
    home = workspace_in(tmp_path / "home")
    rows = home.results("merge", *(runner.folder for runner in runners), "-m", MACHINE)
    assert all(row["added"] for row in rows)
    assert cases(home) == cases(plain)
    assert {key: r.seconds for key, r in stored(home).items()} == {
        key: r.seconds for runner in runners for key, r in stored(runner).items()
    }
    assert planted.BENCHMARK in (home.folder / "results" / "benchmarks.json").read_text()

    description = home.folder / "results" / MACHINE / "machine.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"cpu": "Another"}))
    with pytest.raises(api.UsageError, match="hardware is unlike"):
        run_in_process(home, *RUN, "--shard", "1/3")


class Cluster:
    """Its workers have a cache and a current folder of their own."""

    def __init__(self, folder, stack):
        self._user, self._stack = User(folder), stack
        self.cache = planted.private_cache(folder / "cache", BUILDS)
        self._user.variables["MXBENCH_CACHE"] = str(self.cache)
        self._file = folder / "scheduler.json"
        self._start("scheduler", "--port", "0")
        self.workers = [self._start_worker() for _ in range(2)]
        self.address = wait_until(self._read_address)

    def _read_address(self):
        with contextlib.suppress(FileNotFoundError, ValueError):
            return json.loads(self._file.read_text())["address"]

    def _start_worker(self):
        folder = ("--local-directory", self._user.folder)
        return self._start("worker", "--nthreads", "1", "--no-nanny", *folder)

    def _start(self, *words):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *words, *LOOPBACK, "--scheduler-file", self._file],
            cwd=self._user.folder,
            env=self._user.variables,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return psutil.Process(process.pid)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        started = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        with connection.connect(started.address) as connected:
            wait_until(lambda: len(connected.workers()) == 2)
        yield started


def measuring_on(worker):
    """The cores that the worker's MXNet processes may use."""
    with contextlib.suppress(psutil.Error):
        children = [child for child in worker.children() if "server" in child.cmdline()]
        return {core for child in children for core in child.cpu_affinity()}
    return set()


def journalled(user):
    """Each case's generations so far."""
    paths = user.folder.glob(".asv/journals/*")
    return dict(row for p in paths for row in JournalFile(p).read(lambda f: f["generations"]))


def test_compare_sends_the_workers_a_wheel_and_the_cases(cluster, tmp_path):
    user = User(tmp_path)
    user.variables["MXBENCH_CACHE"] = str(planted.private_cache(tmp_path / "cache", BUILDS))
    wheel = planted.make_wheel(tmp_path / "dist", "1.3.1", factor=8)
    user.write("cases.json", [*planted.cases(), {"operator": "np.sum", "inputs": {"a": [4]}}])
    command = ("compare", planted.RELEASE, wheel, "--cases", "cases.json")
    rows = user.results(*command, "--scheduler", cluster.address)
    verdicts = [(row["case"], row["verdict"]) for row in rows]
    assert verdicts == [("sort 0", "slower"), ("4", "unsupported")]
    (received,) = cluster.cache.glob("builds/*/mxnet/__init__.py")
    assert "_plant(8)" in received.read_text()


def test_a_run_that_loses_a_worker_and_then_its_client_ends_as_a_plain_run(
    cluster, plain, tmp_path
):
    user = workspace_in(tmp_path)
    command = ["mxbench", *RUN, "--scheduler", cluster.address]
    side_by_side = len(set(map(physical, os.sched_getaffinity(0)))) > 1

    def busy_workers():
        busy = {worker: cores for worker in cluster.workers if (cores := measuring_on(worker))}
        return busy if len(busy) > side_by_side or client.poll() is not None else None

    log = tmp_path / "log"
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, cwd=user.folder, env=user.variables, stderr=stderr) as client,
    ):
        try:
            busy = wait_until(busy_workers)
            assert len(set().union(*busy.values())) == len(busy), "each has one core of its own"
            lost = next(iter(busy))
            lost.kill()
            (survivor,) = set(cluster.workers) - {lost}
            wait_until(lambda: len(list(user.folder.glob("results/*/*.notes"))) == len(BUILDS))
            wait_until(lambda: measuring_on(survivor))
            wait_until(lambda: len(journalled(user)) > len(stored(user)) / len(BUILDS))
        finally:
            client.kill()
    assert "Its share is run again" in log.read_text()
    early = stored(user)
    assert 0 < len(early) < len(stored(plain))
    kept = journalled(user)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(JournalFile, "discard", lambda self: None)
        patch.setattr(Checkpoint, "discard", lambda self: None)
        run_in_process(user, *command[1:])
    whole = journalled(user)
    assert all(whole[key][: len(readings)] == readings for key, readings in kept.items())
    assert cases(user) == cases(plain)
    assert early.items() <= stored(user).items()


def test_a_scheduler_that_cannot_be_used_is_a_clear_error(monkeypatch, tmp_path):
    def compare(address):
        api.compare(*BUILDS, bench="tile", scheduler=address, workspace=tmp_path)

    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf, pytest.raises(api.BuildError, match="Could not reach"):
        deaf.bind(("127.0.0.1", 0))
        compare(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(api.UsageError, match="empty"):
        compare(" ")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(api.BuildError, match=r"needs Dask.*\[dask\]"):
        compare("unused")
