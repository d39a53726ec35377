"""The search, on simulated histories."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxbench.bisect.guide import Guide
from mxbench.bisect.question_journal import QuestionJournal
from mxbench.bisect.search import Question, Reading, Search, builds_to_go, search_together
from mxbench.cases.casefile import workloads_from_entries
from tests.support import planted

LAST = 63
LIMIT = math.log(1.05)
culprits = st.integers(1, LAST)
seeds = st.integers(0, 10**6)
factors = st.sampled_from([1.2, 1 / 1.2, 3, 0.02])


def stepped(steps):
    """Log times, with a factor at each of some positions."""
    return [sum(math.log(f) for at, f in steps.items() if at <= p) for p in range(LAST + 1)]


class Simulation:
    """Each case is a list of log times, in which a word stands for an obstacle."""

    def __init__(self, *cases, seed=0, noise=0.012, forks=()):
        self.cases = cases
        self.noise = noise
        self.random = random.Random(seed)
        self.searches = {case: Search(LAST, 0.05, forks) for case in range(len(cases))}
        self.asked = []
        self.to_go = []

    def run(self):
        found = search_together(self.searches, self.measure)
        self.steps = found[0]
        return [[(step.kind, step.low, step.high) for step in steps] for steps in found.values()]

    @property
    def builds(self):
        return {place for question in self.asked for place in (question.low, question.high)}

    def measure(self, question, cases):
        self.asked.append(question)
        self.to_go.append(builds_to_go(self.searches.values()))
        return [self.read(question, self.cases[case]) for case in cases]

    def read(self, question, levels):
        ends = question.low, question.high
        if obstacles := {p: (levels[p], "") for p in ends if isinstance(levels[p], str)}:
            return Reading(obstacles=obstacles)
        spread = self.noise / (2 if question.exact else 1)
        change = levels[question.high] - levels[question.low] + self.random.gauss(0, spread)
        error = 2.5 * spread
        if abs(change) > LIMIT and abs(change) - error > LIMIT / 2:
            return Reading(change, error, "changed")
        return Reading(change, error, "same" if abs(change) + error < LIMIT else "inconclusive")


@given(culprits, factors, seeds)
def test_names_the_culprit_in_eight_builds(culprit, factor, seed):
    simulation = Simulation(stepped({culprit: factor}), seed=seed)
    assert simulation.run() == [[("step", culprit - 1, culprit)]]
    assert len(simulation.builds) <= 8
    assert Question(culprit - 1, culprit, exact=True) in simulation.asked
    assert max(simulation.to_go) == 6


@given(culprits, seeds)
def test_heavy_noise_costs_comparisons_and_not_the_answer(culprit, seed):
    simulation = Simulation(stepped({culprit: 1.2}), seed=seed, noise=0.035)
    assert [step for step in simulation.run()[0] if step[0] == "step"] == [
        ("step", culprit - 1, culprit)
    ]


@given(seeds)
def test_flat_history_costs_two_builds(seed):
    simulation = Simulation(stepped({}), seed=seed)
    assert simulation.run() == [[]]
    assert simulation.builds == {0, LAST}


@given(culprits, st.sets(st.integers(1, LAST - 1), min_size=3, max_size=3), seeds)
def test_steps_around_unbuildable_commits(culprit, broken, seed):
    broken -= {culprit - 1, culprit}
    levels = ["unbuildable" if p in broken else x for p, x in enumerate(stepped({culprit: 1.2}))]
    simulation = Simulation(levels, seed=seed)
    assert simulation.run() == [[("step", culprit - 1, culprit)]]
    assert len(simulation.builds - broken) <= 9


@given(st.integers(1, 50), st.integers(1, 10), st.sampled_from(["unbuildable", "unsupported"]))
def test_gives_the_candidates_that_obstacles_hide(start, length, obstacle):
    levels = stepped({start + length // 2: 1.2})
    levels[start : start + length] = [obstacle] * length
    assert Simulation(levels).run() == [[("hidden", start - 1, start + length)]]


@given(st.sets(culprits, min_size=2, max_size=2), st.sampled_from([1.25, 3, 0.3]), seeds)
def test_finds_two_steps(places, second, seed):
    first_at, second_at = sorted(places)
    found = Simulation(stepped({first_at: 1.2, second_at: second}), seed=seed).run()
    assert found == [[("step", first_at - 1, first_at), ("step", second_at - 1, second_at)]]


@given(st.sampled_from([1.12, 1.3, 2, 0.7]), seeds)
def test_a_drift_names_no_culprit(total, seed):
    levels = [math.log(total) * place / LAST for place in range(LAST + 1)]
    assert Simulation(levels, seed=seed).run() == [[("drift", 0, LAST)]]


@given(culprits, seeds)
def test_twenty_cases_cost_the_builds_of_one(culprit, seed):
    one = Simulation(stepped({culprit: 1.2}), seed=seed)
    twenty = Simulation(*[stepped({culprit: 1.2})] * 20, seed=seed)
    assert twenty.run() == one.run() * 20
    assert twenty.builds == one.builds


@given(culprits, st.integers(1, 6))
def test_recovers_from_an_estimate_that_points_the_wrong_way(culprit, wrong_one):
    class Misled(Simulation):
        def read(self, question, levels):
            reading = super().read(question, levels)
            if question.exact or sum(not asked.exact for asked in self.asked) != wrong_one:
                return reading
            return Reading(math.log(1.2) - reading.change, reading.error, "same")

    assert Misled(stepped({culprit: 1.2})).run() == [[("step", culprit - 1, culprit)]]


def test_a_false_alarm_at_the_ends_names_nobody():
    class Alarmed(Simulation):
        def read(self, question, levels):
            first = len(self.asked) == 1
            return Reading(0.1, 0.01, "changed") if first else super().read(question, levels)

    assert Alarmed(stepped({})).run() == [[]]


def test_noise_without_end_is_called_unclear():
    class Hopeless(Simulation):
        def read(self, question, levels):
            return Reading(0.1, 0.3, "inconclusive")

    simulation = Hopeless(stepped({}))
    assert simulation.run() == [[("unclear", 0, LAST)]]
    assert len(simulation.asked) == 3


@given(st.integers(1, 40))
def test_the_build_that_brings_an_operator_is_not_blamed(since):
    lacking = ["unsupported"] * since
    assert Simulation(lacking + stepped({})[since:]).run() == [[]]
    assert Simulation(lacking + stepped({50: 3})[since:]).run() == [[("step", 49, 50)]]


def test_finds_where_a_case_begins_to_fail():
    levels = stepped({10: 3})[:40] + ["failed"] * 24
    assert Simulation(levels).run() == [[("step", 9, 10), ("broken", 39, 40)]]


def test_a_case_that_runs_nowhere_or_on_one_build_is_unmeasured():
    lacking = ["unsupported"] * LAST
    for levels in ([*lacking, "unsupported"], [*lacking, 0.0], [0.0, *lacking]):
        assert Simulation(levels).run() == [[("unmeasured", 0, LAST)]]


def test_the_common_ancestor_comes_first():
    simulation = Simulation(stepped({3: 2, 40: 2}), forks=(7,))
    assert simulation.run() == [[("step", 2, 3), ("step", 39, 40)]]
    assert simulation.asked[1] == Question(0, 7, exact=False)


def test_the_journal_gives_each_reading_once_and_survives_a_cut_line(tmp_path):
    (workload,) = workloads_from_entries(planted.cases(), [], "test")
    question, path = Question(0, 5, exact=True), tmp_path / "journal"
    readings = [Reading(0.2, 0.01, "changed"), Reading(obstacles={5: ("failed", "why")})]
    for reading in readings:
        QuestionJournal(path).write([workload], question, [reading])
        path.write_text(path.read_text() + '\n["cut sh')
    journal = QuestionJournal(path)
    assert [journal.take(workload, question) for _ in range(3)] == [*readings, None]


def guided(culprit, suspicion, forks=()):
    simulation = Simulation(stepped({culprit: 3}), noise=0.0001, forks=forks)
    guide = Guide(LAST)
    guide.add(suspicion)
    simulation.searches = {0: Search(LAST, 0.05, forks, guide=guide)}
    assert simulation.run() == [[("step", culprit - 1, culprit)]]
    return len(simulation.builds)


@given(culprits)
def test_a_right_suspect_costs_its_two_neighbours(culprit):
    assert guided(culprit, {culprit: 0.8}) <= 4


@given(culprits, st.lists(culprits, max_size=12), st.sampled_from([(), (5,)]))
def test_wrong_suspects_cost_at_most_four_builds(culprit, suspects, forks):
    plain = Simulation(stepped({culprit: 3}), noise=0.0001, forks=forks)
    plain.run()
    suspicion = {at: 0.5**rank for rank, at in enumerate(suspects, 1)}
    assert guided(culprit, suspicion, forks) <= len(plain.builds) + 4


@pytest.mark.parametrize(("factor", "comparisons"), [(1.07, 1), (1.5, 2)])
def test_a_stored_step_is_tried_again_only_far_from_the_threshold(factor, comparisons):
    asked = []

    def measure(question, cases):
        asked.append(question)
        return [Reading(math.log(factor), 0.5, "inconclusive")]

    (found,) = search_together({0: Search(1, 0.05, suspected=True)}, measure)[0]
    assert (found.kind, len(asked)) == ("unclear", comparisons)
