"""Which builds a history measures again, and what it makes of their readings."""

import math
from types import SimpleNamespace

import pytest

from mxbench.engine.evidence import Evidence
from mxbench.engine.recording import Relations, history_trial
from mxbench.run.anchors import Lineup, to_judge

PARENTS = {"a": None, "b": "a", "c": "b"}


def trial_of(*rows, **fields):
    evidence = Evidence([dict(zip("abc", row, strict=False)) for row in rows], **fields)
    return history_trial({"case": ("a", "b", "c")}, Relations(PARENTS), {"case": evidence})


def test_builds_that_are_clearly_the_same_need_three_generations():
    assert trial_of().needs() == {"case": 3}
    assert trial_of((0, 0, 0), (0.3, 0.3, 0.3), (0.1, 0.1, 0.1)).needs() == {}


def test_only_the_builds_of_a_step_are_measured_again():
    trial = trial_of(*[(0, 0, 0.7)] * 3)
    assert trial.needs() == {"case": 2} and trial.open_keys() == {"b", "c"}


def test_a_peak_that_differs_is_read_again():
    peaks = {"a": [2 << 20], "b": [3 << 20], "c": [3 << 20]}
    trial = trial_of(*[(0, 0, 0)] * 3, peak_bytes=peaks)
    assert trial.needs() and trial.open_keys() == {"a", "b"}


def test_times_keep_their_ratios_when_a_build_has_left_and_the_machine_drifts():
    step = math.log(2)
    rows = [{"a": 0, "b": step, "c": step}] * 3 + [{"a": 0.4, "b": 0.4 + step}] * 2
    seconds = Evidence(rows).seconds()
    assert (seconds["b"] / seconds["a"], seconds["c"] / seconds["b"]) == pytest.approx((2, 1))


def test_a_leak_that_one_process_missed_is_no_difference_between_builds():
    leaks = {"a": [0, 9000, 8000], "b": [7000, 9000, 8000], "c": [7000, 9000, 8000]}
    trial = trial_of(*[(0, 0, 0)] * 3, leaked_bytes=leaks)
    assert all(map(trial.evidence["case"].leak, "abc")) and trial.needs() == {}


def test_a_new_leak_must_show_in_more_processes():
    leaks = {"a": [0] * 3, "b": [0] * 3, "c": [9000] * 3}
    trial = trial_of(*[(0, 0, 0)] * 3, leaked_bytes=leaks)
    assert trial.needs() == {"case": 3} and trial.open_keys() == {"b", "c"}


def test_a_build_that_is_started_for_one_case_makes_the_first_call_of_the_others():
    class Case(str):
        has_memory_series = has_operator_profile = False

    early, late = Case("early"), Case("late")
    evidence = {
        early: Evidence([{"a": 0, "b": 0.7, "c": 0.7}] * 3),
        late: Evidence([{"a": 0, "b": 0, "c": 0.7}] * 3),
    }
    trial = history_trial(dict.fromkeys(evidence, ("a", "b", "c")), Relations(PARENTS), evidence)
    asked = []
    generation = SimpleNamespace(
        measure=lambda loads, _, order: asked.append((set(loads), order.bystanders))
    )
    for case in trial.needs():
        trial.read(generation, case)
    assert asked == [(set("abc"), {"c"}), (set("abc"), {"a"})]


def test_builds_on_two_branches_are_measured_until_their_verdict_is_safe():
    """Three generations can't rule out the luck of a kernel with two speeds."""
    parents = {"fork": None, "main": "fork", "topic": "fork", "old": None}
    lineups = {"case": Lineup(("main", "topic"))}
    evidence = {"case": Evidence([{"main": 0.0, "topic": 0.3 + n / 1000} for n in range(3)])}

    def needs(brief):
        relations = to_judge(lineups, parents, brief)
        return history_trial({"case": ("main", "topic")}, relations, evidence).needs()

    assert needs(brief=False)["case"] > 0
    assert needs(brief=True) == {}
    assert to_judge({"case": Lineup(("fork", "main", "topic"))}, parents).rivals == {}
