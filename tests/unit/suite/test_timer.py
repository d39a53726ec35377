"""The timer, on a made-up call whose page faults come to order."""

from types import SimpleNamespace

import pytest

from mxbench.suite.core.declare.workload import TimedCall
from mxbench.suite.core.probes import timer as timing
from mxbench.suite.core.worker import clock as clocks
from mxbench.suite.core.worker import reference_loop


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


def part_seconds(timer, *arguments, **options):
    return [part.seconds for part in timer.sample_in_parts(*arguments, **options)]


def test_a_sample_in_which_a_settled_heap_grew_is_taken_again(timer_with_faults):
    timer = timer_with_faults(lambda call: 512 * (call in (1, 4)))
    assert timer.sample(1) == pytest.approx(0.001)


def test_the_last_calls_of_a_warm_up_can_be_the_first_parts_of_a_sample(timer_with_faults):
    timer = timer_with_faults(lambda call: 512 * (call == 1))
    before = timer.calls_made
    assert part_seconds(timer, 3, 1, with_warm_up=True) == pytest.approx([0.001] * 3)
    assert timer.calls_made == before + 1


def test_a_warm_up_that_did_not_settle_is_no_part_of_a_sample(timer_with_faults):
    timer = timer_with_faults(lambda call: 512 * (call <= 16))
    assert part_seconds(timer, 2, 1, with_warm_up=True) == pytest.approx([0.001] * 2)


def test_each_part_of_a_sample_has_its_own_time(timer_with_faults):
    timer = timer_with_faults(lambda call: 512 * (call in (5, 6)))
    before = timer.calls_made
    assert part_seconds(timer, 3, 2, with_warm_up=False) == pytest.approx([0.001, 0.003, 0.001])
    assert (timer.calls_made, timer.clock) == (before + 6, "wall")


@pytest.mark.parametrize(("parts", "with_warm_up"), [(2, False), (4, False), (3, True)])
def test_each_part_knows_the_loops_on_either_side(
    timer_with_faults, monkeypatch, parts, with_warm_up
):
    calls = []
    monkeypatch.setattr(reference_loop, "loop_seconds", lambda: len(calls))
    timer = timer_with_faults(lambda call: 0)
    run = timer._call.run
    timer._call.run = lambda: calls.append(run())
    timer.warm_up()
    first = 0 if with_warm_up else len(calls)
    taken = timer.sample_in_parts(parts, 1, with_warm_up)
    assert [part[1:] for part in taken] == [(n, n + 1) for n in range(first, first + parts)]


def test_a_sample_that_lost_its_core_is_taken_again_with_each_part_corrected(timer_with_faults):
    timer, disturbed = timer_with_faults(lambda call: 0), iter([True, False, True] + [False] * 6)
    timer._clock.stop = lambda: clocks.Elapsed(0.0007, next(disturbed))
    assert part_seconds(timer, 8, 1, with_warm_up=False) == [0.0007] * 8
    assert timer.clock == "cpu"


def test_a_first_part_that_the_host_disturbed_does_not_make_the_machine_busy(timer_with_faults):
    timer, disturbed = timer_with_faults(lambda call: 0), iter([True, False])
    timer._clock.stop = lambda: clocks.Elapsed(0.002, next(disturbed))
    timer.sample_in_parts(2, 1, with_warm_up=False)
    assert timer.clock == "wall"


def test_page_faults_that_never_stop_are_part_of_the_time(timer_with_faults):
    timer = timer_with_faults(lambda call: 512)
    before = timer.calls_made
    assert timer.sample(1) == pytest.approx(0.003)
    assert timer.calls_made == before + 1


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
