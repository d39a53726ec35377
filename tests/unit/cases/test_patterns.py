"""What `-b` takes."""

import pytest

from mxbench.cases import patterns
from mxbench.cases.selection import all_workloads, select
from mxbench.errors import UsageError
from mxbench.workspace import BUILT_IN_SUITE

SUITE = select(all_workloads(BUILT_IN_SUITE))


@pytest.mark.parametrize(
    "spelling", ["{0.name}", "{0.name} [laptop/wheel-py3.11]", "{0.benchmark}   {0.label} "]
)
def test_a_pasted_name_selects_its_case_alone(spelling):
    for workload in SUITE[::97]:
        rivals = [other for other in SUITE if other.category == workload.category]
        assert select(rivals, [spelling.format(workload)]) == [workload]


@pytest.mark.parametrize("pattern", [r"(.*.*)*(.)\2\2\2\2\2", r"((a{999}){999}){999}"])
def test_a_pathological_pattern_is_refused(pattern, monkeypatch):
    monkeypatch.setattr(patterns, "_MOST_SECONDS", 0.05)
    with pytest.raises(UsageError, match=r"to match|over the limit"):
        select(SUITE, [pattern])


def test_a_broken_pattern_is_named():
    with pytest.raises(UsageError, match="not a regular expression"):
        select(SUITE, ["time_nd_(relu"])
