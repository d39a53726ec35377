"""The statistics, on simulated noise."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxbench.engine import turns
from mxbench.stats import statistics
from mxbench.stats.verdicts import Judge, Trial, judge_memory
from tests.support.simulation import simulate


def judged(draws, grounds=(), threshold=0.05):
    """The trials once decided. `draws` has, for each case, a function of the generation."""
    trials = [Trial.suspected(grounds) for _ in draws]
    judge = Judge(trials, threshold)
    while pending := [(t, draw) for t, draw in zip(trials, draws, strict=True) if not t.verdict]:
        for trial, draw in pending:
            assert judge.generations_to_come(trial) >= 1
            trial.log_ratios.append(draw(len(trial.log_ratios)))
        judge.review()
    return trials


def noisy(ratio, rng):
    """About 1.5% between processes, and now and then one that is 29% off."""
    return lambda _: (
        math.log(ratio) + rng.gauss(0, 0.015) + (rng.random() < 0.02) * rng.choice((-0.25, 0.25))
    )


@pytest.mark.parametrize("seed", range(3))
def test_planted_slowdowns_are_found_among_thousands_and_nothing_else(seed):
    rng = random.Random(seed)
    verdicts = [t.verdict for t in judged([noisy(1.1, rng)] * 100 + [noisy(1, rng)] * 2000)]
    assert verdicts[:100].count("slower") >= 95
    assert set(verdicts[100:]) <= {"same", "inconclusive"}
    assert verdicts[100:].count("inconclusive") <= 100


def test_a_change_suspected_earlier_needs_only_confirming():
    real, gone = judged([lambda _: 0.3, lambda _: 0], grounds=(0.2, 0.4))
    assert (real.verdict, len(real.log_ratios), gone.verdict) == ("slower", 3, "same")
    (gross,) = judged([lambda _: -2], grounds=(-2.1, -1.9))
    assert (gross.verdict, len(gross.log_ratios)) == ("faster", 2)


def test_a_case_on_the_threshold_is_given_up_early():
    (trial,) = judged([lambda generation: 0.045 - 0.01 * (-1) ** generation])
    assert (trial.verdict, len(trial.log_ratios)) == ("inconclusive", 5)
    assert Judge([trial]).doubt(trial) == "threshold"


def test_noise_that_only_seems_to_lie_on_the_threshold_is_measured_further():
    (trial,) = judged([lambda generation: (0.1, -0.03)[generation % 2] if generation < 7 else 0])
    assert len(trial.log_ratios) > 7


def test_a_change_that_fresh_processes_do_not_repeat_is_not_reported():
    (trial,) = judged([lambda generation: 0.3 if generation < 3 else 0])
    assert trial.screenings == 2
    assert trial.verdict in ("same", "inconclusive")


def test_a_kernel_that_is_fast_in_only_some_processes_is_no_gain():
    fast_in = {0, 3, 4, 5, 7, 8, 10, 11, 12}
    (trial,) = judged([lambda generation: -1.6 * (generation % 13 in fast_in)])
    assert trial.p_value < 0.01
    assert trial.verdict == "inconclusive"


def test_clear_cases_stop_early():
    trials = judged([lambda _: 0.0, lambda _: math.log(0.1), lambda _: math.log(1.2)])
    assert [(t.verdict, len(t.log_ratios)) for t in trials] == [
        ("same", 3),
        ("faster", 4),
        ("slower", 5),
    ]


def test_a_rare_change_needs_more_processes_than_a_common_one():
    *_, rare = judged([lambda _: 0.0] * 30 + [lambda _: math.log(3)])
    assert (rare.verdict, len(rare.log_ratios)) == ("slower", 8)


def test_where_large_changes_abound_one_generation_screens_them():
    draws = [lambda _, ratio=ratio: math.log(ratio) for ratio in (0.1, 1.2, 1.08, 1)]
    trials = judged(draws * 40)[:4]
    assert [(t.verdict, len(t.log_ratios)) for t in trials] == [
        ("faster", 3),
        ("slower", 4),
        ("slower", 5),
        ("same", 3),
    ]


def test_a_striking_first_generation_is_no_evidence_against_its_case():
    *_, odd = judged([lambda _: 1.0] * 60 + [lambda generation: 0 if generation else 1.0])
    assert (odd.screenings, odd.verdict) == (1, "same")
    assert odd.p_value > 0.5


def test_an_interval_that_barely_leaves_out_no_change_is_measured_further():
    (trial,) = judged([lambda generation: 0.037 + 0.021 * (-1, 1, -1, 1, 0)[min(generation, 4)]])
    assert 0 < Judge([trial]).estimate(Trial(trial.log_ratios[:5])).interval()[0] < 0.005
    assert len(trial.log_ratios) > 5


def test_a_lower_threshold_buys_more_generations():
    rng = random.Random(0)
    draws = [lambda _, ratio=ratio: rng.gauss(math.log(ratio), 0.015) for ratio in (1.03, 1)]
    verdicts = [t.verdict for t in judged(draws[:1] * 100 + draws[1:] * 200, threshold=0.015)]
    assert verdicts[:100].count("slower") >= 95
    assert set(verdicts[100:]) <= {"same", "inconclusive"}


def test_noisy_cases_get_honest_intervals_and_their_slowdowns_are_not_called_same():
    for (times, ratio), found in simulate(0.015, cases=400, seed=0).items():
        assert found.covered >= 0.93, (times, ratio)
        assert ratio < 1.1 or found.same <= 1 / 200, times


def test_wild_noise_is_inconclusive():
    rng = random.Random(0)
    trials = judged([lambda _: rng.gauss(0, 0.4)] * 200)
    assert {(t.verdict, Judge(trials).doubt(t)) for t in trials} == {("inconclusive", "noise")}


@given(st.lists(st.floats(-1, 1), min_size=34, max_size=34))
def test_swapping_the_builds_mirrors_the_verdict(values):
    (one,), (other,) = judged([values.__getitem__]), judged([lambda index: -values[index]])
    assert {"slower": "faster", "faster": "slower"}.get(one.verdict, one.verdict) == other.verdict


@given(
    speeds=st.lists(st.floats(0.2, 5), min_size=2, max_size=12),
    times=st.lists(st.floats(1e-5, 1), min_size=2, max_size=5),
)
def test_drift_that_all_builds_share_leaves_ratios_alone(speeds, times):
    levels, error = statistics.levels([[speed * time for time in times] for speed in speeds])
    assert [level - levels[0] for level in levels] == pytest.approx(
        [math.log(time / times[0]) for time in times], abs=1e-9
    )
    assert error < 1e-9


def test_intervals_hold_the_truth_about_as_often_as_they_claim():
    rng = random.Random(0)
    for count in (3, 5, 8):
        found = [
            statistics.estimate([rng.gauss(0, 0.02) for _ in range(count)], 0.02)
            for _ in range(500)
        ]
        assert sum(low < 0 < high for low, high in (e.interval() for e in found)) >= 0.94 * 500


@pytest.mark.parametrize(
    ("base", "new", "verdict"),
    [
        ([4_000_000], [8_000_000], "larger"),
        ([8_000_000], [4_000_000], "smaller"),
        ([4_000_000], [4_100_000], "same"),
        ([4], [4096], "same"),
        ([4_000_000, 4_000_000], [8_000_000, 4_000_000], "same"),
    ],
)
def test_memory_verdicts(base, new, verdict):
    assert judge_memory(base, new, 0.05) == verdict


def test_builds_of_like_speed_share_a_pace_and_short_calls_get_a_lead_in():
    pace = turns.paces({"fast": 0.0002, "alike": 0.00039, "slow": 0.02})
    assert pace["fast"] == pace["alike"] == turns.Pace(lead_in=12, calls=5)
    assert pace["slow"] == turns.Pace(lead_in=0, calls=1)


@pytest.mark.parametrize(("slow", "lead_in"), [(0.0003, 3), (0.0006, 3), (0.00125, 6), (1.0, 12)])
def test_a_much_faster_build_leads_in_for_as_long_as_the_other_one_calls(slow, lead_in):
    assert turns.paces({"fast": 0.0002, "slow": slow})["fast"].lead_in == lead_in


def test_slowdowns_are_still_found_where_every_case_is_noisy():
    rng = random.Random(0)
    slowed, untouched = [Trial() for _ in range(100)], [Trial() for _ in range(100)]
    judge = Judge(slowed + untouched)
    while pending := [trial for trial in slowed + untouched if not trial.verdict]:
        for trial in pending:
            trial.log_ratios.append(rng.gauss(0.11 if trial in slowed else 0, 0.06))
        judge.review()
    assert sum(trial.verdict == "slower" for trial in slowed) >= 80
    assert {trial.verdict for trial in untouched} <= {"same", "inconclusive"}
