"""Where a worker runs: on its own pages of code, and on its own core."""

import os
import re
from pathlib import Path

import pytest

from mxbench.cases.casefile import workloads_from_entries
from mxbench.engine.worker import Worker
from tests.support import planted


def kilobytes_of_code(pid):
    """Of libmxnet's code in memory: all, and the process's own."""
    mappings = re.split(r"\n(?=\w+-\w+ )", Path(f"/proc/{pid}/smaps").read_text())
    (code,) = (m for m in mappings if re.match(r"\S+ r-xp .*/libmxnet\.so\n", m))
    return [int(re.search(rf"\n{name}: +(\d+)", code)[1]) for name in ("Rss", "Anonymous")]


@pytest.mark.parametrize("release", [planted.RELEASE, "2.0.0b1"])
def test_the_code_that_a_case_has_used_is_the_processes_own(target, release):
    (case,) = workloads_from_entries(planted.cases(), [], "cases")
    with Worker(target(release)) as worker:
        worker.load(case)
        worker.request("warm_up")
        used, own = kilobytes_of_code(worker._process.pid)
        assert own > 0.95 * used
        # What only the import ran is not copied.
        assert own < 20_000
        assert worker.request("take_turn", calls=2)[0] > 0


def test_no_thread_leaves_its_core_under_intels_or_llvms_openmp(target):
    (case,) = workloads_from_entries(planted.cases(), [], "cases")
    with Worker(target("mxnet-mkl==1.6.0")) as worker:
        worker.cores = [max(os.sched_getaffinity(0))]
        worker.load(case)
        threads = map(int, os.listdir(f"/proc/{worker._process.pid}/task"))
        assert set().union(*map(os.sched_getaffinity, threads)) == set(worker.cores)
