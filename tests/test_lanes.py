"""Cases shared among cores."""

import os
import random
import threading
import time

import pytest

from mxbench.casefile import tasks_from_entries
from mxbench.measure import cores
from mxbench.measure.lanes import Lanes
from mxbench.measure.panel import Evidence
from mxbench.measure.worker import Worker
from mxbench.selection import all_tasks
from mxbench.suite.core.settings import Settings
from mxbench.workspace import BUILT_IN_SUITE

from . import planted

HANGS = {
    "operator": "nd.sample_gamma",
    "inputs": {
        "alpha": {"shape": [4], "range": [-2, -1], "integer": True},
        "beta": {"shape": [4], "range": [1, 2]},
    },
}


@pytest.fixture
def lanes(repository, monkeypatch):
    """Two lanes, however busy the machine is."""
    allowed = sorted(os.sched_getaffinity(0))
    monkeypatch.setattr(cores, "for_lanes", lambda *_: [allowed[:1], allowed[-1:]])
    return Lanes({"old": Worker(repository.build(planted.RELEASE), BUILT_IN_SUITE, Settings())})


def tasks(entries):
    return tasks_from_entries(entries, all_tasks(BUILT_IN_SUITE), "cases")


def test_each_reading_of_a_case_comes_from_other_processes(lanes):
    needs = {task: 1 + index % 3 for index, task in enumerate(tasks(planted.cases(60)))}
    unwanted, readers = list(needs)[1], {task: [] for task in needs}

    def measure(panel, task):
        panel.workers["old"].load(task)
        readers[task].append(panel.workers["old"])

    lanes.sweep(needs, measure, lambda task: task is not unwanted)
    for task, workers in readers.items():
        assert len(workers) == len(set(workers)) == (1 if task is unwanted else min(2, needs[task]))


def test_an_error_in_one_lane_ends_the_other_and_blames_no_case(lanes, monkeypatch):
    # The lanes begin at different cases.
    steps = [1, -1]
    monkeypatch.setattr(random, "sample", lambda items, _: items[:: steps.pop()])
    needs = dict.fromkeys(tasks([HANGS | {"name": str(number)} for number in range(2)]), 1)
    first, evidence, finished = threading.Lock(), Evidence(), []

    def measure(panel, task):
        if first.acquire(blocking=False):
            panel.measure(task, evidence, ["old"], {}, memory=False)
        time.sleep(0.2)
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="the disk is full"):
        lanes.sweep(needs, measure, finished.append)
    assert (evidence.failed, finished) == ({}, [])


@pytest.mark.parametrize(
    ("idleness", "threads", "expected"),
    [
        ({0: 3, 1: 3, 2: 3, 3: 3}, 1, [[3], [1]]),
        ({0: 3, 1: 0, 2: 0, 3: 1}, 1, [[0]]),
        ({0: 0, 1: 0, 2: 3, 3: 3}, 1, [[3]]),
        ({0: 3, 1: 3, 2: 3, 3: 3}, 2, [[3, 2]]),
    ],
)
def test_lanes_get_only_idle_cores_and_never_two_hyperthreads(
    monkeypatch, idleness, threads, expected
):
    monkeypatch.setattr(cores, "_idleness", lambda: idleness)
    monkeypatch.setattr(cores, "physical", lambda core: core // 2)
    monkeypatch.setattr(cores, "_quota", lambda: 4)
    assert cores.for_lanes(2, threads) == expected
