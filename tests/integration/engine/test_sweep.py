"""Cases shared among cores."""

import os
import random
import threading

import pytest

from mxbench.cases.casefile import workloads_from_entries
from mxbench.cases.selection import all_workloads, operators_among
from mxbench.engine import cores
from mxbench.engine.evidence import Evidence
from mxbench.engine.sweep import sweep
from mxbench.util.progress import Progress
from mxbench.workspace import BUILT_IN_SUITE
from tests.support import planted

HANGS = {
    "operator": "nd.sample_gamma",
    "inputs": {
        "alpha": {"shape": [4], "range": [-2, -1], "integer": True},
        "beta": {"shape": [4], "range": [1, 2]},
    },
}


@pytest.fixture
def lanes(target, monkeypatch):
    """Two lanes, however busy the machine is."""
    allowed = sorted(os.sched_getaffinity(0))
    monkeypatch.setattr(cores, "for_lanes", lambda *_: [allowed[:1], allowed[-1:]])

    def one_generation(needs, read):
        wanted = [{}, needs]
        sweep({"old": target(planted.RELEASE)}, wanted.pop, read, Progress(quiet=True))

    return one_generation


def workloads(entries):
    return workloads_from_entries(entries, operators_among(all_workloads(BUILT_IN_SUITE)), "cases")


def test_each_reading_of_a_case_comes_from_other_processes(lanes):
    needs = {workload: 1 + index % 3 for index, workload in enumerate(workloads(planted.cases(60)))}
    unwanted, readers = list(needs)[1], {workload: [] for workload in needs}

    def measure(generation, workload):
        generation.workers["old"].load(workload)
        readers[workload].append(generation.workers["old"])
        return workload is not unwanted

    lanes(needs, measure)
    for workload, workers in readers.items():
        assert (
            len(workers)
            == len(set(workers))
            == (1 if workload is unwanted else min(2, needs[workload]))
        )


def test_an_error_in_one_lane_ends_the_other_and_blames_no_case(lanes, monkeypatch):
    # The lanes begin at different cases.
    steps = [1, -1]
    monkeypatch.setattr(random, "sample", lambda items, _: items[:: steps.pop()])
    needs = dict.fromkeys(workloads([HANGS | {"name": str(number)} for number in range(2)]), 1)
    first, begun, evidence = threading.Lock(), threading.Event(), Evidence()

    def measure(generation, workload):
        if first.acquire(blocking=False):
            begun.set()
            generation.measure({"old": workload}, evidence)
        begun.wait()
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="the disk is full"):
        lanes(needs, measure)
    assert (evidence.failed, evidence.generations) == ({}, [])


@pytest.mark.parametrize(
    ("idleness", "threads", "expected"),
    [
        ({0: 3, 1: 3, 2: 3, 3: 3}, 1, [[3], [1]]),
        ({0: 3, 1: 0, 2: 0, 3: 1}, 1, [[0]]),
        ({0: 0, 1: 0, 2: 3, 3: 3}, 1, [[3]]),
        ({0: 3, 1: 3, 2: 3, 3: 3}, 2, [[3, 1]]),
    ],
)
def test_lanes_get_only_idle_cores_and_never_two_hyperthreads(
    monkeypatch, idleness, threads, expected
):
    monkeypatch.setattr(cores, "_idleness", lambda: idleness)
    monkeypatch.setattr(cores.topology, "physical", lambda core: core // 2)
    monkeypatch.setattr(cores, "_quota", lambda: 4)
    assert cores.for_lanes(2, threads) == expected
