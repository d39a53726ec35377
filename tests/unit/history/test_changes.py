"""Steps in stored history, what bisection makes of them, and whether they last. Needs no MXNet."""

from dataclasses import replace

import pytest
from asv_runner.statistics import quantile

from mxbench.bisect.confirmation import with_findings, with_one_figure
from mxbench.bisect.findings import StoredFinding
from mxbench.history.reader import Point
from mxbench.history.rule import Step, TimeRule
from mxbench.history.steps import find_steps
from mxbench.incidents.persistence import Persistence, persistence_of, what_is_left

KEY = ("benchmark", "case")
# a - b - c - d, and x - y from b.
PARENTS = {"a": None, "b": "a", "c": "b", "d": "c", "x": "b", "y": "x"}
LINES = {"old": {"a": 0, "b": 1, "c": 2, "d": 3}, "new": {"a": 0, "b": 1, "x": 4, "y": 5}}
SKIPPED, FAILED = Point("skipped", run="1"), Point("failed", run="1", detail="SIGABRT")


def sampled(samples, run="1", **fields):
    quartiles = (quantile(samples, share) for share in (0.5, 0.25, 0.75))
    return Point("ok", *quartiles, tuple(samples), run=run, **fields)


def steady(seconds, **fields):
    return sampled([seconds * 0.99, seconds, seconds * 1.01], **fields)


def timeline(**points):
    return {name: p if isinstance(p, Point) else steady(p) for name, p in points.items()}


def steps_of(**points):
    return find_steps({KEY: timeline(**points)}, PARENTS)


def spans(steps):
    return [(step.kind, step.before, step.after, step.basis) for step in steps]


def test_each_build_is_held_against_its_own_ancestor():
    gain, loss = steps_of(a=1, b=1, c=0.5, d=0.5, x=1, y=3)
    assert spans([gain, loss]) == [("time", "b", "c", "paired"), ("time", "x", "y", "paired")]
    assert (gain.ratio, gain.is_regression, loss.ratio, loss.is_regression) == (0.5, False, 3, True)
    assert 2.8 < loss.interval[0] < 3 < loss.interval[1] < 3.2


@pytest.mark.parametrize(("seconds", "changed"), [(0.5, {KEY}), (1.04, set()), (1.3, {KEY})])
def test_two_builds_differ_whichever_is_named_first(seconds, changed):
    cases = {KEY: timeline(a=1, b=seconds)}
    assert TimeRule(cases).changed("a", "b") == TimeRule(cases).changed("b", "a") == changed


def test_a_step_spans_the_builds_with_no_value():
    assert spans(steps_of(a=1, c=SKIPPED, d=2)) == [("time", "a", "d", "paired")]


@pytest.mark.parametrize(
    "after",
    [
        steady(1.04),
        sampled([1.0, 1.3, 1.31]),
        sampled([1.0, 1.02, 1.3, 1.31, 1.32]),
        sampled([1.2, 1.3, 2.5]),
    ],
    ids=["small", "one of three unchanged", "two of five unchanged", "noisy"],
)
def test_a_doubtful_step_is_left_out(after):
    assert steps_of(a=1, b=after) == []


def test_one_odd_process_in_five_hides_no_step():
    (step,) = steps_of(a=sampled([1.0] * 5), b=sampled([1.0, 1.29, 1.3, 1.31, 1.32]))
    assert step.ratio == 1.3


def test_unpaired_values_must_differ_more_and_give_no_interval():
    assert find_steps({KEY: timeline(a=1, b=steady(1.4, run=None))}, PARENTS, doubtful=True) == []
    (step,) = steps_of(a=1, b=steady(1.6, run=None))
    assert (step.basis, step.interval) == ("unpaired", None)


@pytest.mark.parametrize(
    ("anchor", "basis"), [(None, "unpaired"), ("b", "paired"), ("a", "paired")]
)
def test_two_runs_are_paired_only_through_an_anchor(anchor, basis):
    (step,) = steps_of(a=1, b=1, c=steady(2, run="2", anchor=anchor))
    assert step.basis == basis


def test_memory_steps_need_the_threshold_and_a_page():
    peaks = {"a": 100_000, "b": 104_000, "c": 208_000, "d": 0, "x": 104_000}
    steps = steps_of(**{name: steady(1, peak_bytes=peak) for name, peak in peaks.items()})
    assert [(s.kind, s.after, s.ratio, s.is_regression) for s in steps] == [
        ("memory", "c", 2, True),
        ("memory", "d", 0, False),
    ]
    assert steps_of(a=steady(1, peak_bytes=4), b=steady(1, peak_bytes=64)) == []


def test_failures_start_and_stop_but_a_skip_is_neither():
    steps = steps_of(a=1, b=FAILED, c=FAILED, d=1, x=SKIPPED)
    assert [(s.kind, s.before, s.after, s.detail) for s in steps] == [
        ("fails", "a", "b", "SIGABRT"),
        ("recovers", "c", "d", "SIGABRT"),
    ]


def finding(verdict, before, after, kind="step", side="new"):
    return StoredFinding(
        *(*KEY, "nd.tile", "forward", verdict, kind),
        side=side,
        commits=[before, after],
        ratio=1.9,
        interval=[1.8, 2.0],
        date="",
        threshold=0.05,
    )


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (finding("found", "b", "c"), [("time", "b", "c", "bisected")]),
        (finding("ambiguous", "b", "d", "hidden"), [("time", "b", "d", "bisected")]),
        (finding("no_change", "a", "d", None), []),
        (finding("ambiguous", "a", "d", "unclear"), []),
        (finding("no_change", "a", "b", None), [("time", "a", "d", "paired")]),
        (
            finding("found", "x", "y"),
            [("time", "a", "d", "paired"), ("time", "x", "y", "bisected")],
        ),
    ],
)
def test_a_finding_settles_the_step_that_it_lies_within(row, expected):
    steps = with_findings(steps_of(a=1, d=2), [row], PARENTS)
    assert spans(steps) == expected
    assert all(step.ratio == (1.9 if step.basis == "bisected" else 2) for step in steps)


@pytest.mark.parametrize(
    ("measured", "end", "expected"),
    [
        (1.9, "c", ("a", "c", "bisected")),
        (1.9, "d", ("a", "d", "bisected")),
        (1.2, "c", ("a", "d", "paired")),
    ],
)
def test_a_bisected_creep_stays_one_step_as_it_goes_on(measured, end, expected):
    creep = Step(*KEY, "time", "a", "d", "paired", 1.95, (1.9, 2.0), creep=True)
    row = replace(finding("ambiguous", "a", end, "drift"), ratio=measured)
    (step,) = with_findings([creep], [row], PARENTS)
    assert step.creep and (step.before, step.after, step.basis) == expected


def test_a_finding_on_time_leaves_memory_alone():
    stored = steps_of(a=steady(1, peak_bytes=10**5), b=steady(2, peak_bytes=10**6))
    (kept,) = with_findings(stored, [finding("no_change", "a", "b", None)], PARENTS)
    assert kept.kind == "memory"


def fates_of_first(**points):
    steps = steps_of(**points)
    first = min(steps, key=lambda step: step.after)
    return persistence_of(first, steps, timeline(**points), LINES)


def test_a_regression_can_be_fixed_on_one_branch_and_stay_on_the_other():
    assert fates_of_first(a=1, b=4, c=2, d=1, x=4, y=3) == [
        Persistence("old", "undone", "d"),
        Persistence("new", "present", "y", 3),
    ]


def test_a_change_is_reduced_once_less_than_half_of_it_is_left():
    assert fates_of_first(a=1, b=50, c=1.25, d=1.25, x=50, y=30) == [
        Persistence("old", "reduced", "d", 1.25),
        Persistence("new", "present", "y", 30),
    ]
    assert fates_of_first(a=8, b=1, c=4, d=4, x=1, y=1) == [
        Persistence("old", "reduced", "d", 0.5),
        Persistence("new", "present", "y", 0.125),
    ]


def test_a_regression_is_not_present_once_it_fades_or_the_case_is_gone():
    assert fates_of_first(a=1, b=1.09, c=1.065, d=1.04, x=1.09, y=SKIPPED) == [
        Persistence("old", "faded", "d", 1.04),
        Persistence("new", "gone", "y"),
    ]


def test_a_failure_lasts_until_the_case_runs_again():
    assert fates_of_first(a=1, b=FAILED, c=FAILED, d=1, x=FAILED) == [
        Persistence("old", "undone", "d"),
        Persistence("new", "present", "x"),
    ]


def with_figure(row, **points):
    cases = {KEY: timeline(**points)}
    return with_one_figure(find_steps(cases, PARENTS), [row], cases, PARENTS, TimeRule(cases))


@pytest.mark.parametrize(("after", "conflict"), [(2, False), (9.3, True)])
def test_a_confirmed_step_keeps_the_figure_of_the_times_beside_it(after, conflict):
    (step,) = with_figure(finding("found", "a", "b"), a=1, b=after)
    assert (step.basis, step.ratio, step.seconds) == ("bisected", after, (1, after))
    assert step.interval[0] < after < step.interval[1]
    assert step.conflict == ("A second measurement read 1.9 times slower." if conflict else None)


@pytest.mark.parametrize(
    "row", [finding("found", "a", "b"), finding("no_change", "a", "b", None)], ids=["loss", "none"]
)
def test_a_gain_that_a_second_measurement_denies_is_a_conflict(row):
    (step,) = with_figure(row, a=2, b=1)
    assert (step.kind, step.ratio, step.is_regression) == ("conflict", None, False)
    assert step.conflict.startswith("The stored times read 2 times faster, but")


def test_a_finding_outweighs_times_that_were_not_taken_in_turns():
    (step,) = with_figure(finding("found", "a", "b"), a=1, b=steady(5, run=None))
    assert (step.ratio, step.seconds) == (1.9, None) and "5 times slower" in step.conflict


def test_a_new_leak_is_a_leak_and_no_slowdown():
    (step,) = with_figure(finding("found", "a", "b"), a=1, b=steady(9, leaked_bytes=4096))
    assert (step.kind, step.leaked_bytes, step.ratio) == ("leak", 4096, None)


def test_a_later_step_adds_nothing_to_what_is_left_of_an_earlier_one():
    points = timeline(a=1, b=2, c=2, d=50)
    steps = find_steps({KEY: points}, PARENTS)
    assert what_is_left(steps[0], persistence_of(steps[0], steps, points, LINES)[0]) == 2
