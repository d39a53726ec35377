"""New builds join the scale of the stored ones, and no anchor's mishap reaches their values."""

import math
import random

import pytest

from mxbench.run import anchors
from mxbench.suite.core.asv.workload import AsvWorkload
from tests.support.growing_history import History

CASES = [
    AsvWorkload.of({"name": f"Category{n}.time_it", "version": "1", "module": "m"}, (), "suite")
    for n in range(3)
]


def history_of(builds, cases=CASES):
    """Every case takes 1 s, but for the factors and failures that a test enters in `now`."""
    now = {}

    def read(workload, commits):
        own = (now.get((commit, workload), now.get(workload, 1)) for commit in commits)
        return [factor if isinstance(factor, str) else math.log(factor) for factor in own]

    history = History(cases, read)
    for _ in range(builds):
        history.add()
    return history, now


def test_a_flat_history_of_300_builds_does_not_drift():
    def worst(with_landmark):
        chance = random.Random(0)

        def read(workload, commits):
            machine = chance.uniform(-0.2, 0.2)
            return [machine + chance.gauss(0, 0.01) for _ in commits]

        history = History(CASES[:2], read, with_landmark)
        for _ in range(300):
            history.add()
        return max(max(history.drifts(case)) for case in CASES[:2])

    assert worst(with_landmark=True) < 0.05 < worst(with_landmark=False)


def test_the_machines_speed_cancels_and_a_step_stays():
    history, now = history_of(3)
    now |= dict.fromkeys(CASES, 5) | {("build 3", CASES[0]): 10}
    new = history.add()
    assert [history.seconds(new, case) for case in CASES] == pytest.approx([2, 1, 1])


def test_a_landmark_that_reads_differently_today_makes_no_step():
    history, now = history_of(3)
    now["build 0", CASES[0]] = 2
    assert history.seconds(history.add(), CASES[0]) == pytest.approx(1, abs=0.025)


@pytest.mark.parametrize("mishap", ["crashes", 12])
def test_the_landmark_stands_in_for_an_anchor_that_does_not_hold(mishap):
    history, now = history_of(3)
    now |= dict.fromkeys(CASES, 1.5) | {("build 2", CASES[0]): mishap}
    new = history.add()
    assert history.seconds(new, CASES[0]) == pytest.approx(1)
    assert history.entries[new, CASES[0]].anchor == "build 0"


@pytest.mark.parametrize("cases", [CASES, CASES[:1]])
@pytest.mark.parametrize("mishap", ["crashes", 12, 1 / 12])
def test_a_case_whose_anchors_do_not_hold_gets_no_time(mishap, cases):
    history, now = history_of(3, cases)
    now |= {CASES[0]: mishap, ("build 3", CASES[0]): 12}
    new = history.add()
    assert [history.seconds(new, case) for case in cases] == [None, 1, 1][: len(cases)]


def test_every_case_that_has_a_stored_time_gets_an_anchor():
    history, _ = history_of(0)
    for case in CASES:
        history.add([case])
    parents = {"new": "build 2"} | history.parents
    wanted = {case: ["new"] for case in CASES}
    sweeps = list(anchors.plan(wanted, set(history.parents), history, parents))
    assert [len(lineups) for lineups in sweeps] == [anchors.MOST_GUESTS, 1]
    found = {case: lineup.anchors for lineups in sweeps for case, lineup in lineups.items()}
    assert found == {case: (f"build {n}",) for n, case in enumerate(CASES)}
