"""Steps and creep in seeded histories, recorded in one run or one build at a time."""

import math
import random
from collections import namedtuple
from statistics import median

import pytest

from mxbench.history.reader import Point
from mxbench.history.rule import TimeRule
from mxbench.history.steps import find_steps
from tests.support.growing_history import History

Workload = namedtuple("Workload", "category has_memory_series has_operator_profile")


def point(logs, **fields):
    samples = tuple(map(math.exp, logs))
    return Point("ok", median(samples), samples=samples, calls=100, **fields)


def in_one_run(rng, truths, spreads):
    return {
        str(build): point([truth + rng.gauss(0, spread) for _ in range(5)], run="1")
        for build, (truth, spread) in enumerate(zip(truths, spreads, strict=True))
    }


def in_a_chain(rng, truths, spreads):
    """Each build is measured beside the one before, so all later values keep its error."""
    points = {"0": point([truths[0] + rng.gauss(0, spreads[0]) for _ in range(5)], run="0")}
    for build in range(1, len(truths)):
        change, anchor = truths[build] - truths[build - 1], str(build - 1)
        ratios = [rng.gauss(change, spreads[build] * math.sqrt(2)) for _ in range(5)]
        centre = math.log(points[anchor].seconds) + median(ratios) / 2
        points[str(build)] = point([centre + r / 2 for r in ratios], run=str(build), anchor=anchor)
    return points


def with_a_landmark(rng, truths, spreads):
    """One build at a time, through the real recording, which ties each to an old build too."""
    workload = Workload("category", False, False)

    def read(_, commits):
        builds = (int(commit.split()[1]) for commit in commits)
        return [truths[n] + rng.gauss(0, spreads[len(growing.parents) - 1]) for n in builds]

    growing, points = History([workload], read), {}
    for build in range(len(truths)):
        entry = growing.entries[growing.add(), workload]
        note = entry.as_note()
        anchors = {k: note[k].split()[1] for k in ("anchor", "landmark") if k in note}
        points[str(build)] = point(map(math.log, entry.samples), run=str(build), **anchors)
    return points


def history(record, count, truths, spreads, seed=1):
    rng = random.Random(seed)
    cases = {("benchmark", str(case)): record(rng, truths, spreads) for case in range(count)}
    return cases, {str(build): str(build - 1) for build in range(1, len(truths))}


def ramp(builds, first, last, each):
    return [math.log1p(each) * (min(max(build, first), last) - first) for build in range(builds)]


@pytest.mark.parametrize("record", [in_one_run, in_a_chain])
@pytest.mark.parametrize(("cases", "builds", "spread"), [(10, 300, 0.03), (2, 3000, 0.01)])
def test_a_flat_history_has_no_step(record, cases, builds, spread):
    assert find_steps(*history(record, cases, [0] * builds, [spread] * builds)) == []


def test_planted_steps_are_found_and_their_intervals_hold():
    steps = find_steps(*history(in_one_run, 100, ramp(10, 4, 5, 0.3), [0.03] * 10))
    assert [(step.before, step.after) for step in steps] == [("4", "5")] * 100
    assert sum(step.interval[0] < 1.3 < step.interval[1] for step in steps) >= 93


NOISY_NEIGHBOURS = [0.02] * 9 + [0.12] * 2 + [0.02] * 9


def test_a_step_that_later_builds_keep_is_found_between_noisy_neighbours():
    cases, parents = history(in_one_run, 40, ramp(20, 9, 10, 0.2), NOISY_NEIGHBOURS)
    assert len(TimeRule(cases).changed("9", "10")) < 10
    steps = find_steps(cases, parents)
    assert sorted(step.key for step in steps) == sorted(cases)
    assert all(int(step.before) >= 7 and int(step.after) <= 12 for step in steps)
    assert sum(int(s.before) <= 9 < int(s.after) for s in steps) >= 36
    assert median(step.ratio for step in steps) == pytest.approx(1.2, abs=0.02)


def test_later_builds_prove_nothing_of_a_noisy_link_whose_error_they_inherit():
    cases, parents = history(in_a_chain, 40, [0] * 20, NOISY_NEIGHBOURS)
    assert any(points["19"].seconds > 1.15 * points["0"].seconds for points in cases.values())
    assert find_steps(cases, parents) == []


def test_a_step_that_only_a_noisy_link_shows_is_offered_for_measuring_again():
    cases, parents = history(
        in_a_chain, 40, ramp(20, 9, 10, 0.2), [0.01] * 10 + [0.07] + [0.01] * 9
    )
    sure, offered = find_steps(cases, parents), find_steps(cases, parents, doubtful=True)
    assert not any(step.doubtful for step in sure)
    assert len(sure) < 30 <= len({s.key for s in offered if int(s.before) <= 9 < int(s.after)})


@pytest.mark.parametrize("record", [in_one_run, in_a_chain])
@pytest.mark.parametrize("each", [0.01, -0.01])
def test_creep_is_one_step_over_its_range(record, each):
    cases, parents = history(record, 10, ramp(100, 30, 64, each), [0.007] * 100)
    steps = find_steps(cases, parents)
    assert [step.key for step in steps] == sorted(cases)
    for step in steps:
        assert step.creep and abs(int(step.before) - 30) <= 6 and abs(int(step.after) - 64) <= 6
        assert step.ratio == pytest.approx((1 + each) ** 34, rel=0.1)


@pytest.mark.parametrize(("builds", "found"), [(4, 0), (9, 1)])
def test_creep_shows_once_its_sum_passes_the_threshold(builds, found):
    steps = find_steps(*history(in_one_run, 1, ramp(20, 19 - builds, 19, 0.01), [0.005] * 20))
    assert [(step.creep, step.after) for step in steps] == [(True, "19")] * found


def test_a_landmark_lets_creep_show_early_and_its_corrections_are_none():
    spreads = [0.01] * 10 + [0.15] + [0.01] * 19
    assert find_steps(*history(with_a_landmark, 10, [0] * 30, spreads)) == []
    steps = find_steps(*history(with_a_landmark, 10, ramp(30, 14, 29, 0.01), [0.01] * 30))
    assert [step.creep for step in steps] == [True] * 10


def test_creep_before_a_fork_is_told_once():
    cases, parents = history(in_one_run, 1, ramp(40, 5, 25, 0.01), [0.005] * 40)
    (step,) = find_steps(cases, parents | {"35": "30"})
    assert step.creep


def test_a_small_run_keeps_its_verdict_among_the_cases_of_other_runs():
    others, parents = history(in_one_run, 1000, [0, 0], [0.05, 0.05])
    own = {"0": point([0, 0.01, -0.01], run="2"), "1": point([0.1, 0.1, 0.1], run="2")}
    assert [step.key for step in find_steps(others | {("a", "b"): own}, parents)] == [("a", "b")]


@pytest.mark.parametrize(
    ("peaks", "changed"), [((3, 3, 3), True), ((3, 2, 2, 3, 2, 2), False), ((2, 2, 2), False)]
)
def test_memory_changes_only_if_the_processes_agree(peaks, changed):
    def with_peaks(megabytes):
        peaks = tuple(count * 10**6 for count in megabytes)
        return point([0] * len(peaks), run="1", peak_bytes=peaks[0], peak_samples=peaks)

    cases = {("a", "b"): {"0": with_peaks([2] * 6), "1": with_peaks(peaks)}}
    assert bool(TimeRule(cases).memory_changed("1", "0")) == changed
    assert [step.kind for step in find_steps(cases, {"1": "0"})] == ["memory"] * changed
