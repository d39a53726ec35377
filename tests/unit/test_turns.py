"""How many rounds a pair of builds takes, on made-up samples."""

import itertools
import math
import random

from mxbench.measure.turns import Foreknowledge, MachineNoise, Pace, take_turns


class Build:
    def __init__(self, samples):
        self.samples, self.turns = samples, 0

    def request(self, command, **arguments):
        self.turns += 1
        return next(self.samples)


def noisy(seconds, spread, rng):
    return (seconds * math.exp(rng.gauss(0, spread)) for _ in itertools.count())


def rounds(base, new, known=None):
    builds = {"base": Build(base), "new": Build(new)}
    take_turns(builds, dict.fromkeys(builds, Pace(0, 1)), 1, known)
    return builds["base"].turns


def mean_rounds(spread, ratio=1, seconds=0.001, **known):
    rng, known = random.Random(0), Foreknowledge(**known)
    pairs = [(noisy(seconds, spread, rng), noisy(ratio * seconds, spread, rng)) for _ in range(50)]
    return sum(rounds(*pair, known) for pair in pairs) / len(pairs)


def test_a_noisy_machine_gets_more_rounds_unless_the_change_is_obvious():
    assert mean_rounds(0.005) < 2.5
    assert mean_rounds(0.04) > 8
    assert mean_rounds(0.04, ratio=3) < 2.5


def test_rounds_that_agree_by_luck_on_a_noisy_machine_do_not_end_the_turns():
    noise = MachineNoise()
    mean_rounds(0.04, noise=noise)
    assert rounds(itertools.repeat(0.001), itertools.repeat(0.001), Foreknowledge(noise)) >= 4


def test_a_large_difference_that_earlier_processes_lacked_is_not_obvious():
    assert mean_rounds(0.04, ratio=1.5, distance=0.01) > 8


def test_a_slow_call_gets_more_rounds_where_loading_it_is_slow_too():
    assert mean_rounds(0.04, seconds=0.05) == 2
    assert mean_rounds(0.04, seconds=0.05, loading_seconds=0.5) > 6
