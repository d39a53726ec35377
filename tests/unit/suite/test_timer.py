"""The timer, on a made-up call whose page faults come to order."""

from types import SimpleNamespace

import pytest

from mxbench.suite.core.declare.workload import TimedCall
from mxbench.suite.core.probes import timer as timing
from mxbench.suite.core.worker import clock as clocks


@pytest.fixture
def timer_with_faults(monkeypatch):
    """Makes a warmed-up timer. `faults` gives the page faults of each call, by its number."""
    clock = SimpleNamespace(calls=0, faults=0, seconds=0.0)
    now = SimpleNamespace(perf_counter=lambda: clock.seconds, process_time=lambda: clock.seconds)
    monkeypatch.setattr(clocks, "time", now)
    monkeypatch.setattr(timing, "time", now)
    monkeypatch.setattr(timing, "_page_faults", lambda: clock.faults)

    def make(faults):
        def run():
            clock.calls += 1
            clock.faults += faults(clock.calls)
            clock.seconds += 0.003 if faults(clock.calls) else 0.001

        call = TimedCall()
        call.run = run
        timer = timing.Timer(call)
        timer.warm_up()
        return timer

    return make


def test_a_turn_counts_every_timed_call(timer_with_faults):
    timer = timer_with_faults(lambda call: 512 * (call == 6))
    turn = timer.take_turn(4, lead_in=1, each=True)
    assert turn.each == pytest.approx([0.001, 0.001, 0.003, 0.001])
    assert (turn.seconds, turn.calls) == (pytest.approx(0.006), 4)


def test_the_warm_up_lasts_until_the_heap_has_settled(timer_with_faults):
    timer = timer_with_faults(lambda call: 512 * (call <= 7))
    assert timer.take_turn(2).seconds == pytest.approx(0.002)


def test_page_faults_that_never_stop_are_part_of_the_time(timer_with_faults):
    assert timer_with_faults(lambda call: 512).take_turn(1).seconds == pytest.approx(0.003)


def test_time_that_others_took_comes_out_of_the_longest_calls():
    assert timing.capped([1, 30, 2, 1], total=7) == [1, 3, 2, 1]
    assert timing.capped([1, 2], total=3.1) == [1, 2]


def test_the_warm_up_ends_soon_for_a_block_that_is_mapped_anew_each_time(timer_with_faults):
    assert timer_with_faults(lambda call: 9800).calls_made == 4


@pytest.mark.parametrize(
    ("cpu", "queued", "expected"),
    [
        pytest.param(10, 0, (10, False), id="undisturbed"),
        pytest.param(4, 6, (4, True), id="another program had the core"),
        pytest.param(4, 0, (10, False), id="the call slept"),
        pytest.param(4, 3, (7, True), id="both"),
        pytest.param(4, 12, (4, True), id="two threads queued at once"),
    ],
)
def test_the_clock_leaves_out_only_the_time_that_others_had_the_core(
    monkeypatch, cpu, queued, expected
):
    now = SimpleNamespace(wall=0, cpu=0, queued=0)
    fake = SimpleNamespace(perf_counter=lambda: now.wall, process_time=lambda: now.cpu)
    monkeypatch.setattr(clocks, "time", fake)
    monkeypatch.setattr(clocks.Clock, "_queued_seconds", lambda self: now.queued)
    clock = clocks.Clock(corrects=True)
    clock.start()
    now.wall, now.cpu, now.queued = 10, cpu, queued
    assert clock.stop() == pytest.approx(expected)
