"""How shares are dealt to a cluster's workers, on a made-up cluster with faults to order."""

import contextlib
import os
import threading

import pytest

from mxbench import api
from mxbench.cases.selection import all_workloads, select
from mxbench.cluster import core_claims, payload, remote
from mxbench.cluster import pool as pools
from mxbench.cluster.connection import WorkerLost
from mxbench.errors import BuildError, UsageError
from mxbench.suite.core.worker.topology import physical
from mxbench.util.progress import Progress
from mxbench.workspace import BUILT_IN_SUITE

WORKLOADS = select(all_workloads(BUILT_IN_SUITE), tier="quick")


class FakeCluster:
    """A worker's name tells what it is like."""

    address = "nowhere"

    def __init__(self, *workers):
        self.present = list(workers)
        self.jobs = []

    def workers(self):
        return list(self.present)

    def give_up(self):
        pass

    def call(self, worker, function, *args):
        if function is payload.code_checksum:
            return "other" if "outdated" in worker else function()
        if function is remote.describe_host:
            cpu = "Other" if "unlike" in worker else "Usual"
            return remote.Host(worker, {"cpu": cpu, "num_cpu": "2", "processor": ""}, 2, 8)
        if function is remote.lacking:
            return []
        if "dies" in worker:
            self.present.remove(worker)
            self.present += [f"{worker} again"] * ("restarts" in worker)
            raise WorkerLost
        if "broken" in worker:
            raise OSError("no room")
        self.jobs.append(function)
        return self.answer(worker, function)

    def answer(self, worker, job):
        return worker


def deal(cluster, late=(), workloads=WORKLOADS):
    """Which worker measured each workload."""
    pool, done = pools.Pool(cluster, 1, scratch=None), []
    cluster.present += late

    def finish(share, worker):
        done.extend((workload, worker) for workload in share)

    nothing = payload.Payload({}, {}, {})
    pool.carry_out(nothing, {}, workloads, lambda share: share, finish, Progress(quiet=True))
    assert len(done) == len(workloads)
    return dict(done)


def test_the_sound_workers_take_over_from_all_others(capsys):
    done = deal(FakeCluster("broken", "dies", "outdated", "sound"), late=["unlike", "sound, late"])
    assert set(done) == set(WORKLOADS) and set(done.values()) == {"sound", "sound, late"}
    notices = capsys.readouterr().err
    for words in ("no room", "Lost the worker dies", "another version", "'Other' against 'Usual'"):
        assert words in notices


@pytest.mark.parametrize(
    ("workers", "error", "words"),
    [
        ((), BuildError, "has had no workers"),
        (("dies",), BuildError, "has had no workers"),
        (("dies and restarts",), BuildError, "3 workers were lost"),
        (("broken", "outdated"), BuildError, "No worker can measure. broken: no room"),
        (("sound", "unlike"), UsageError, "hardware of the workers"),
    ],
)
def test_a_cluster_that_cannot_do_the_work_says_why(monkeypatch, workers, error, words):
    monkeypatch.setattr(pools, "PATIENCE_SECONDS", 0)
    with pytest.raises(error, match=words):
        deal(FakeCluster(*workers))


def test_a_pools_name_depends_on_its_hardware_alone():
    names = [
        pools.Pool(FakeCluster(*workers), 1, scratch=None).machine(None)["machine"]
        for workers in (["a", "b"], ["c"], ["unlike"])
    ]
    assert names[0] == names[1] != names[2]


def test_all_shares_of_all_shards_have_one_false_discovery_rate(monkeypatch, tmp_path):
    cluster = FakeCluster("a", "b")
    same = {"verdict": "same", "base_seconds": 1, "new_seconds": 1}
    cluster.answer = lambda worker, job: [same] * len(job.args[1])
    monkeypatch.setattr(pools, "connect", lambda address: contextlib.nullcontext(cluster))
    options = {"tier": "quick", "workspace": tmp_path}
    results = api.compare("1.4.1", "1.4.1", shard="1/2", scheduler="fake", **options)
    shares = [job.args[-1] for job in cluster.jobs]
    assert len(shares) > 2 and sum(shares) == pytest.approx(len(results) / len(WORKLOADS))

    monkeypatch.setattr(
        "mxbench.compare.job.compare", lambda *args, share, **_: shares.append(share) or []
    )
    api.compare("1.4.1", "1.4.1", shard="2/2", **options)
    assert sum(shares) == pytest.approx(1)


def test_a_measurement_waits_while_every_core_is_claimed():
    allowed = os.sched_getaffinity(0)
    waited, got = threading.Event(), []

    def another():
        os.sched_setaffinity(0, allowed)
        with core_claims.claimed(1, "cpu", waited.set) as own:
            got.append((own, os.sched_getaffinity(0)))

    thread = threading.Thread(target=another)
    with core_claims.claimed(len(set(map(physical, allowed))), "cpu", lambda: None):
        thread.start()
        assert waited.wait(60) and not got
    thread.join()
    ((own, affinity),) = got
    assert len(own) == 1 and affinity == set(own) and os.sched_getaffinity(0) == allowed
