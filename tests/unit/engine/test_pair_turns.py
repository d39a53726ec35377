"""How a pair of builds takes turns, on made-up calls."""

import itertools
import math
import random
from statistics import median

import pytest

from mxbench.engine.pair_turns import Foreknowledge, Pace, paces, take_turns
from mxbench.engine.rounds import MachineNoise


class Build:
    """`calls` gives the time of each call, and `speeds` a factor for each whole turn.

    `loop` gives the time of the reference loop at each such factor.
    """

    def __init__(self, calls, speeds=None, loop=lambda speed: 1):
        self.loop = loop
        self.calls, self.speeds, self.requests = calls, speeds or itertools.repeat(1), []

    def request(self, command, parts, calls, with_warm_up):
        self.requests.append(with_warm_up)
        speed = next(self.speeds)
        return [(next(self.calls) * speed, *[self.loop(speed)] * 2) for _ in range(parts)]


def steady(seconds, speeds=None, **options):
    return Build(itertools.repeat(seconds), speeds, **options)


def noise(spread, rng):
    return (math.exp(rng.gauss(0, spread)) for _ in itertools.count())


def ratio(base, new, seconds=0.0005, warm_up=None, threshold=0.05, **known):
    rough = dict.fromkeys(("base", "new"), seconds)
    known = Foreknowledge(rough, **{"noise": MachineNoise()} | known)
    levels = take_turns({"base": base, "new": new}, known, threshold, warm_up)
    return math.exp(levels["new"] - levels["base"])


def mean_rounds(spread, change=1, seconds=0.0003, **known):
    rng, rounds = random.Random(0), []
    known.setdefault("noise", MachineNoise())
    for _ in range(50):
        base, new = (steady(time, noise(spread, rng)) for time in (seconds, change * seconds))
        ratio(base, new, seconds, **known)
        rounds.append(len(base.requests))
    return sum(rounds) / len(rounds)


def test_a_noisy_machine_gets_more_rounds_unless_the_change_is_obvious():
    assert mean_rounds(0.005) < 2.5
    assert mean_rounds(0.055) > 6
    assert mean_rounds(0.055, change=3) < 2.5


def test_rounds_that_agree_by_luck_on_a_noisy_machine_do_not_end_the_turns():
    recent, base = MachineNoise(), steady(0.0005)
    mean_rounds(0.04, noise=recent)
    ratio(base, steady(0.0005), noise=recent)
    assert len(base.requests) >= 4


def test_a_large_difference_that_earlier_processes_lacked_is_not_obvious():
    assert mean_rounds(0.055, change=1.5, distance=0.01) > 6


def test_a_slow_call_gets_more_rounds_where_loading_it_is_slow_too():
    assert mean_rounds(0.055, seconds=0.05) == 2
    assert mean_rounds(0.055, seconds=0.05, loading_seconds=0.5) > 6


def test_a_cold_first_call_and_a_rare_interruption_leave_the_ratio_alone():
    cold = itertools.cycle([0.0009, 0.0006, 0.00055, 0.00055, 0.00055])
    interrupted = itertools.chain([0.0005, 0.02], itertools.repeat(0.0005))
    assert ratio(Build(interrupted), Build(cold)) == pytest.approx(1.1)


def test_one_lucky_call_in_each_turn_does_not_decide_the_ratio():
    lucky = itertools.cycle([0.0005, 0.0005, 0.00049, 0.0005, 0.0005])
    assert ratio(Build(lucky), steady(0.00055)) == pytest.approx(1.1)


def test_a_machine_that_changes_speed_between_two_turns_leaves_the_ratio_alone():
    base = steady(0.0005, itertools.chain([1], itertools.repeat(2)))
    assert ratio(base, steady(0.00055, itertools.repeat(2))) == pytest.approx(1.1)


def test_a_neighbour_that_comes_mostly_in_one_builds_turns_leaves_the_ratio_alone():
    base = steady(0.0005, itertools.cycle([1, 1, 2]), loop=float)
    new = steady(0.00055, itertools.cycle([2, 2, 1]), loop=float)
    assert ratio(base, new) == pytest.approx(1.1)


def test_turns_that_found_the_core_at_different_speeds_do_not_end_the_rounds():
    base = steady(0.0005, loop=float)
    new = steady(0.0005, itertools.chain([2] * 4, itertools.repeat(1)), loop=float)
    assert ratio(base, new, distance=0) == pytest.approx(1)
    assert len(base.requests) > 4


def test_a_build_that_slows_the_reference_loop_too_is_still_slower():
    assert ratio(steady(0.0005), steady(0.00055, loop=lambda speed: 1.1)) == pytest.approx(1.1)


def test_a_change_is_obvious_only_beside_the_threshold():
    assert mean_rounds(0.06, change=1.5) < 3 < 6 < mean_rounds(0.06, change=1.5, threshold=1)


@pytest.mark.parametrize("seconds", [0.0001, 0.0002, 0.0005, 0.001])
@pytest.mark.parametrize("period", [2, 3, 4])
def test_a_cost_that_only_some_calls_pay_is_a_slowdown(period, seconds):
    def uneven(phase):
        times = itertools.cycle([(1 + 0.3 * period) * seconds] + [seconds] * (period - 1))
        return Build(itertools.islice(times, phase, None))

    found = [ratio(steady(seconds), uneven(phase), seconds) for phase in range(period)]
    assert median(found) == pytest.approx(1.3, abs=0.16)


@pytest.mark.parametrize(
    ("seconds", "late", "counts"),
    [(0.01, False, True), (0.0012, False, False), (0.0012, True, True), (0.0002, True, False)],
)
def test_the_warm_up_of_a_long_call_opens_the_first_turn(seconds, late, counts):
    base, warmed = steady(seconds), []
    ratio(base, steady(seconds), seconds, warmed.append if late else None)
    assert base.requests[0] == counts and not any(base.requests[1:])
    assert warmed == ["base", "new"] * late


def test_builds_of_like_speed_share_a_pace_and_a_much_faster_one_makes_more_calls():
    assert paces({"a": 0.0005, "b": 0.0009}) == dict.fromkeys("ab", Pace(5, 1))
    assert paces({"a": 0.0002, "b": 0.02}) == {"a": Pace(12, 1), "b": Pace(1, 1)}
    assert paces({"a": 0.00001, "b": 0.00001})["a"] == Pace(10, 6)
