"""A declared alias is never measured, so it must run what its operator runs."""

from collections import defaultdict

import pytest

from mxbench.cases.selection import all_workloads, operators_among
from mxbench.engine.worker import CaseFailed, Unsupported, Worker
from mxbench.suite.core.operators.custom import workload_from_spec
from mxbench.workspace import BUILT_IN_SUITE

# These Python functions call a registry entry that the release does not have.
BROKEN_IN_MXNET = {("np.rad2deg", "1.9.1"), ("np.deg2rad", "1.9.1")}


def behaviour(worker, workload):
    """The outputs' checksums and the kernels' names, or None where the build lacks the call."""
    try:
        worker.load(workload)
        outputs = worker.request("fingerprint")
        return outputs, worker.request("probe", name="profiling.kernel_time", calls=1)["kernels"]
    except Unsupported:
        return None
    except CaseFailed as failure:
        return None if str(failure).startswith("UnknownArgument") else str(failure)


def agrees(worker, alias, originals):
    """Judged on the first case that both functions take. None if there is no such case."""
    spec = {"name": None, "operator": alias, "inputs": None, "pass": "forward"}
    for original in originals:
        if (actual := behaviour(worker, workload_from_spec(spec, original))) and (
            expected := behaviour(worker, original)
        ):
            return actual == expected
    return None


@pytest.fixture(scope="module")
def findings(target):
    """For each alias, whether it agrees with its operator on each tip."""
    originals, found = defaultdict(list), defaultdict(dict)
    for workload in operators_among(all_workloads(BUILT_IN_SUITE)):
        for alias in workload.aliases if workload.pass_ == "forward" else ():
            originals[alias].append(workload)
    for release in ("1.9.1", "2.0.0b1"):
        with Worker(target(release)) as worker:
            identity = {entry["path"]: entry["identity"] for entry in worker.request("exports")}
            for alias, cases in originals.items():
                identical = identity.get(alias, "absent") == identity.get(cases[0].path)
                found[alias][release] = identical or agrees(worker, alias, cases[:4])
    return found


def test_an_alias_gives_the_same_output_from_the_same_kernels(findings):
    wrong = {(a, tip) for a, found in findings.items() for tip in found if found[tip] is False}
    assert wrong == BROKEN_IN_MXNET


def test_every_alias_is_confirmed_on_a_tip(findings):
    assert [alias for alias, found in findings.items() if not any(found.values())] == []
