"""The sampler, on made-up workers whose calls cost what they are told to."""

import itertools
import random

import pytest

from mxbench.engine.sampler import Sampling, take_reading


def worker(cost):
    """`cost` gives the seconds of each call, by its number."""
    numbers = itertools.count()

    def request(command, calls=None, lead_in=0, **_):
        if command == "warm_up":
            return min(cost(next(numbers)) for _ in range(2))
        each = [cost(next(numbers)) for _ in range(lead_in + calls)][lead_in:]
        return sum(each), calls, False, each

    return request


@pytest.mark.parametrize(
    ("seconds", "most"), [(2e-5, 64), (9e-5, 64), (3e-4, 16), (7e-4, 16), (2e-3, 16)]
)
def test_a_cost_that_only_some_calls_pay_counts(seconds, most):
    random.seed(0)
    for period in (2, 3, 5, 8, 13, most - 1, most):
        ratios = []
        for phase in range(period):

            def cost(number, period=period, phase=phase):
                return seconds * (1 + 0.3 * period * (number % period == phase))

            reading = take_reading({0: worker(lambda _: seconds), 1: worker(cost)}, Sampling())
            ratios.append(reading.seconds(1) / reading.seconds(0))
        assert sum(ratios) / period == pytest.approx(1.3, abs=0.06), period
        assert sum(ratio < 1.1 for ratio in ratios) <= period / 8, period


def test_drift_of_the_machine_cancels():
    moments = itertools.count()

    def drifting(seconds):
        return worker(lambda _: seconds * (1 + next(moments) / 500))

    reading = take_reading({0: drifting(1e-3), 1: drifting(1.2e-3)}, Sampling())
    assert reading.seconds(1) / reading.seconds(0) == pytest.approx(1.2, rel=0.01)


def test_a_long_call_is_made_only_twice():
    reading = take_reading({0: worker(lambda _: 0.5), 1: worker(lambda _: 0.001)}, Sampling())
    assert reading.calls(0) == 2


def test_a_number_of_calls_is_kept_to():
    takers = {0: worker(lambda _: 1e-5), 1: worker(lambda _: 1e-2)}
    reading = take_reading(takers, Sampling(calls=7))
    assert (reading.calls(0), reading.calls(1)) == (7, 7)
