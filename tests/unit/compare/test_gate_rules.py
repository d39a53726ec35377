"""Which comparisons a gate passes, and what it measures anew."""

from dataclasses import replace

import pytest

from mxbench.cases.selection import all_workloads
from mxbench.compare import job as compare_job
from mxbench.compare.gate import Gate
from mxbench.engine.comparison import Comparison, Interrupted
from mxbench.engine.target import Target, TargetFactory
from mxbench.options import Allowances, Resources, Selection, Setup, Sides
from mxbench.workspace import BUILT_IN_SUITE, Workspace

UNTIMED = {"base_seconds": None, "new_seconds": None, "ratio": None, "interval": None}
NOISY = {"verdict": "inconclusive", "inconclusive_because": "noise", "interval": (0.8, 1.6)}
STOPPED = {"verdict": "inconclusive", "inconclusive_because": "stopped"}
SLOWER = {"verdict": "slower", "ratio": 2.71, "interval": (1.24, 5.89)}
WRONG = {"output_change": "9 of 9 values differ"}


def same(workload, **changes):
    return replace(Comparison(workload, "same", 1e-3, 1e-3, 1.0, (0.98, 1.02)), **changes)


def decide(*changes, count=10, **allowances):
    """The first cases get the changes, and the others are the same."""
    workloads = all_workloads(BUILT_IN_SUITE)[:count]
    padded = [*changes, *[{}] * (count - len(changes))]
    results = [same(w, **change) for w, change in zip(workloads, padded, strict=True)]
    return Gate(0.1, Allowances(**allowances)).decide(results)


@pytest.mark.parametrize(
    "change",
    [
        {"verdict": "faster", "ratio": 0.5},
        {"verdict": "inconclusive", "inconclusive_because": "threshold", "interval": (1.06, 1.14)},
        NOISY | {"interval": (0.4, 1.05)},
        UNTIMED | {"verdict": "unsupported"},
        {"verdict": "failed", "base_seconds": None, "ratio": None},
        {"base_bytes": 8, "new_bytes": 64, "memory_verdict": "same"},
    ],
)
def test_what_is_cleared(change):
    decision = decide(change)
    assert (decision.status, decision.summary[:11]) == (0, "Gate passed")


@pytest.mark.parametrize(
    ("changes", "status", "reason"),
    [
        ([SLOWER], 1, "1 case got worse"),
        ([WRONG], 1, "1 case gave another output"),
        ([STOPPED | {"ratio": 3.6}, STOPPED | UNTIMED], 4, "2 cases had no verdict"),
        ([STOPPED | UNTIMED] * 10, 2, "nothing was measured"),
        ([NOISY], 4, "1 case stayed too noisy"),
        ([{"base_bytes": 1 << 20, "new_bytes": 1 << 22}], 4, "1 case stayed too noisy"),
        ([NOISY | {"interval": (0.4, 1.05)}] * 3, 4, "the machine is too noisy to judge 3 cases"),
        ([STOPPED, SLOWER], 1, "1 case got worse; 1 case had no verdict"),
    ],
)
def test_what_is_not_cleared(changes, status, reason):
    decision = decide(*changes)
    assert decision.status == status
    assert decision.summary.startswith(f"Gate failed: {reason}")
    assert len(decision.as_json()["uncleared"]) == len(changes)


def test_a_change_that_reaches_no_case_passes():
    assert decide(count=0).status == 0


def test_an_allowance_excuses_only_its_own_fault_in_its_own_cases():
    assert decide(WRONG, allow_output=["."]).status == 0
    assert decide(*[NOISY] * 10, allow_noise=["."]).status == 0
    assert decide(WRONG, allow_output=["no_such_case"], allow_noise=["."]).status == 1
    assert decide(NOISY, allow_output=["."], allow_noise=["no_such_case"]).status == 4
    assert decide(SLOWER | WRONG, allow_output=["."], allow_noise=["."]).status == 1
    assert decide(STOPPED, allow_output=["."], allow_noise=["."]).status == 4


@pytest.fixture
def run_gate(tmp_path, monkeypatch):
    """Runs a gate whose first case reads as each of the changes in turn."""

    def run(*changes):
        def compare(base, new, workloads, *arguments, **options):
            counts.append(len(workloads))
            if (change := next(turns)) is None:
                raise Interrupted([same(workloads[0], **STOPPED)])
            return [same(workloads[0], **change), *map(same, workloads[1:])]

        counts, turns, gate = [], iter(changes), Gate(0.1, Allowances())
        monkeypatch.setattr(compare_job, "compare", compare)
        options = Selection(["Overhead"]), 0.1, Setup(), Sides(), Resources()
        job = compare_job.CompareJob(Workspace.open_or_default(tmp_path), ("a", "b"), *options)
        return gate.decide(job.run(None, gate)).status, counts[1:]

    targets = [Target(None, label, None, None) for label in "ab"]
    monkeypatch.setattr(TargetFactory, "for_refs", lambda *_: targets)
    return run


def test_only_a_noisy_case_is_measured_anew_and_only_twice(run_gate):
    assert run_gate(NOISY, {}) == (0, [1])
    assert run_gate(NOISY, SLOWER) == (1, [1])
    assert run_gate(NOISY, NOISY, NOISY, {}) == (4, [1, 1])
    assert run_gate(SLOWER, {}) == run_gate(NOISY | WRONG, {}) == (1, [])


def test_ctrl_c_in_a_repeat_keeps_the_other_verdicts(run_gate):
    with pytest.raises(Interrupted) as interruption:
        run_gate(NOISY, None)
    first, *others = interruption.value.results
    assert (first.verdict, {other.verdict for other in others}) == ("inconclusive", {"same"})
