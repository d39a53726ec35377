"""The declarations of the suite: tiers, aliases, and the names that history is stored under."""

import re

import pytest

from mxbench.cases.selection import all_workloads, operators_among, select
from mxbench.check.coverage import classify
from mxbench.suite import costly_data
from mxbench.suite.core import Case, Category, Indices, Operator, Same, Tensor
from mxbench.suite.core.worker import allocator, versions
from mxbench.workspace import BUILT_IN_SUITE
from tests.support import ledger
from tests.support.user import ROOT

WORKLOADS = all_workloads(BUILT_IN_SUITE)
OPERATORS = operators_among(WORKLOADS)


def test_coverage_names_what_is_missing():
    exports = [
        {"path": path, "identity": identity, "fallback": False}
        for path, identity in (
            ("nd.sin", 1),
            ("nd.sparse.sin", 1),
            ("nd.SwapAxis", 2),
            ("nd.new", 3),
        )
    ]
    statuses = [row.status for row in classify(exports, OPERATORS, {})]
    assert statuses == ["covered", "alias", "alias", "missing"]


def test_every_known_fault_is_in_the_docs():
    page = (ROOT / "docs" / "mxnet.md").read_text()
    assert {
        workload.path
        for workload in OPERATORS
        if workload.case.faults and f"`{workload.path}`" not in page
    } == set()


def test_tiers():
    default, quick = select(WORKLOADS), select(WORKLOADS, tier="quick")
    assert 3000 <= len(default) <= 5000
    assert {workload.category for workload in quick} == {workload.category for workload in default}
    assert not set(select(WORKLOADS, tier="large")) & set(default)


@pytest.mark.parametrize(
    ("alias", "operator"),
    [
        ("SwapAxis", "nd.swapaxes"),
        ("reverse", "nd.flip"),
        ("SliceChannel", "nd.split"),
        ("broadcast_axes", "nd.broadcast_axis"),
    ],
)
def test_an_alias_finds_its_operator_and_is_not_measured(alias, operator):
    assert {workload.path for workload in select(WORKLOADS, [rf"time_nd_{alias}\("])} == {operator}


def test_no_alias_is_also_a_benchmark():
    assert not {workload.path for workload in OPERATORS} & {
        name for workload in WORKLOADS for name in workload.aliases
    }


def test_a_name_in_use_still_measures_the_same_thing():
    """If this fails, see "Names are history" in docs/add-a-benchmark.md."""
    now = ledger.entries(all_workloads(BUILT_IN_SUITE))
    changed = [
        f"{benchmark}: {entry}"
        for benchmark, entries in ledger.read().items()
        for entry in entries - now.get(benchmark, set())
    ]
    assert changed == []


def test_only_cases_with_blocks_that_are_mapped_anew_left_their_first_version():
    """The allocator's tuning once kept blocks of 32 MiB and more. No other case has one."""
    small_outputs = {"nd.take", "nd.pick"}
    changed = {w for w in WORKLOADS if w.tier == "large" and w.title not in small_outputs}
    assert len(changed) == 14
    assert {workload.version for workload in changed} == {"1.2"}
    assert {workload.version for workload in set(OPERATORS) - changed} == {"1.1"}


def test_each_large_output_is_one_that_glibc_maps_anew():
    assert costly_data.ROWS * costly_data.COLUMNS * 4 > allocator.MAPPED_BYTES


def test_every_field_of_a_case_is_in_its_name():
    base = Tensor(4, 4)
    tensors = [
        base,
        Indices(4, 4, below=3),
        *(
            base.but(**{field: value})
            for field, value in {
                "shape": (4, 5),
                "dtype": "float64",
                "range": (0, 3),
                "integer": True,
                "fill": re.compile,
                "storage": "csr",
                "density": 0.5,
                "constant": True,
            }.items()
        ),
    ]
    cases = [
        *map(Case, tensors),
        Case(base, axis=0),
        Case(base, out=Same(0)),
        Case(base).training(),
    ]
    assert len({case.label for case in cases}) == len(cases)


def test_a_repeated_case_is_refused():
    with pytest.raises(ValueError, match="twice"):

        class Twice(Category):
            relu = Operator(nd="relu", cases=[Case(Tensor(4)), Case(Tensor(4))])


@pytest.mark.parametrize(
    ("version", "condition", "expected"),
    [
        ("1.10.0", ">=1.9", True),
        ("2.0.0a0", ">=2", True),
        ("2.0.0a0", ">=2.0.0b1", False),
        ("2.0.0beta1", "==2.0.0b1", True),
        ("2.0.0", ">=2.0.0b1", True),
        ("1.7.0.post2", ">=1.5, !=1.7", False),
    ],
)
def test_version_conditions(version, condition, expected):
    assert versions.matches(version, condition) is expected
