"""The judge's guarantee, on seeded noise."""

import itertools
import math
import random

import pytest

from mxbench.stats.judge import judge, judge_memory
from tests.support.simulation import NOISES, Group, settle, simulate

MEGABYTE = 1 << 20


@pytest.mark.parametrize("noise", ["normal", "skewed"])
def test_intervals_hold_the_truth_and_a_slowdown_is_found(noise):
    sizes = {Group(noise, s, ratio): 500 for s in (0.01, 0.03, 0.05) for ratio in (1, 1.03, 1.1)}
    sizes[Group(noise, 0.01, 1)] = 4000
    for group, found in simulate(sizes, random.Random(0)).items():
        assert found.covered >= 0.94, group
        if group.ratio == 1:
            assert found.slower == found.faster == 0, group
        if group.ratio == 1.1:
            assert found.slower >= 0.95 and found.same == 0, group


@pytest.mark.parametrize("noise", NOISES)
def test_a_lone_unchanged_case_seldom_raises_an_alarm(noise):
    rng, group = random.Random(0), Group(noise, 0.04, 1)
    outcomes = [simulate({group: 1}, rng)[group] for _ in range(1000)]
    assert sum(found.slower + found.faster for found in outcomes) <= 10


def test_kernels_with_two_speeds_get_no_verdict_among_quiet_ones():
    erratic = Group("two speeds", 0.01, 1)
    found = simulate({erratic: 100, Group("normal", 0.01, 1): 500}, random.Random(0))[erratic]
    assert found.slower == found.faster == 0


def test_false_discoveries_are_rare_where_many_cases_changed():
    within, beyond = Group("normal", 0.04, 1.024), Group("normal", 0.04, 1.2)
    found = simulate({within: 500, beyond: 500}, random.Random(0))
    assert found[beyond].slower == 1 and found[within].slower <= 0.01


@pytest.mark.parametrize("factors", [(1, 6), (1.3, 9, 1, 4, 12), (1.2, 8)])
def test_a_build_that_is_slower_in_only_some_processes_is_slower(factors):
    rng, upcoming = random.Random(0), itertools.cycle(factors)
    found, _ = settle({"case": lambda: math.log(next(upcoming)) + rng.gauss(0, 0.02)})
    assert found["case"].verdict == "slower"


def test_one_odd_process_neither_makes_nor_hides_a_change():
    noise = [0.01, -0.01, 0, 0.005, -0.005, 0.002, 0.003]
    found = judge({"flat": [*noise, 0.6], "slow": [*(n + 0.2 for n in noise), -0.4]}, 0.05)
    assert (found["flat"].verdict, found["slow"].verdict) == ("same", "slower")


def test_a_change_of_about_the_threshold_is_given_up_soon():
    rng = random.Random(0)
    found, values = settle({"case": lambda: rng.gauss(math.log(1.05), 0.005)})
    assert (found["case"].verdict, found["case"].doubt) == ("inconclusive", "threshold")
    assert len(values["case"]) <= 5


def test_a_stored_step_of_three_generations_shows_though_more_would_be_taken():
    (found,) = judge({"case": [0.70, 0.69, 0.71]}, 0.05).values()
    assert found.verdict == "slower" and found.wanted


@pytest.mark.parametrize(
    ("base", "new", "verdict", "is_settled"),
    [
        ([MEGABYTE], [MEGABYTE], "same", True),
        ([0], [4000], "same", True),
        ([MEGABYTE], [2 * MEGABYTE], "larger", False),
        ([MEGABYTE] * 5, [2 * MEGABYTE] * 5, "larger", True),
        ([MEGABYTE] * 5, [0] * 5, "smaller", True),
        ([2 * MEGABYTE] * 3, [3 * MEGABYTE, 2 * MEGABYTE, 2 * MEGABYTE], None, False),
    ],
)
def test_memory_goes_by_the_same_rule(base, new, verdict, is_settled):
    (found,) = judge_memory({"case": (base, new)}, 0.05).values()
    assert (found.of_memory, not found.wanted) == (verdict, is_settled)
