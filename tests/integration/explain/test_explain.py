"""`mxbench explain` on real steps between releases, each of which is many times its noise."""

import json
import re
import subprocess

import pytest

from mxbench import api
from mxbench.builds.interpreter import mxnet_python
from mxbench.cases.selection import all_workloads, select
from mxbench.explain import fusion, reproducer
from mxbench.explain.readings import Pair, Readings
from mxbench.explain.stored import EXPLANATIONS
from mxbench.util.progress import Progress

OUTER_ADD = r"time_nd_broadcast_add\(.256x1 1x512.\)"
TWO_AXES = r"time_nd_broadcast_axis\(.1x128x1 "


def test_onednn_and_a_leak_are_named_and_stored(user):
    selection = ["-b", OUTER_ADD, "-b", r"time_np_atleast_3d\("]
    rows = user.results("explain", "2.0.0a0", "2.0.0b1", *selection, "--no-perf", "--save")
    found = {row["operator"]: row for row in rows}
    add, leaking = found["nd.broadcast_add"], found["np.atleast_3d"]

    assert [cause["cause"] for cause in add["causes"]] == ["onednn"]
    assert "ref:any" in add["causes"][0]["evidence"]
    assert add["workaround"] == {"MXNET_ONEDNN_ENABLED": "0"}
    assert "With it, resnet" in add["workaround_cost"]
    assert leaking["causes"][0]["cause"] == "leak"
    assert "1.05 MB on 2.0.0b1" in leaking["causes"][0]["evidence"]
    assert leaking["workaround"] is None

    stored = EXPLANATIONS.read(user.folder / "results").values()
    assert {row.benchmark: row.workaround for row in stored} == {
        row["benchmark"]: row["workaround"] for row in rows
    }


def test_fusion_is_offered_for_the_resnet_with_its_gain(target):
    targets = Pair(target("1.9.1"), target("2.0.0b1"))
    (resnet,) = select(all_workloads(targets.new.suite_dir), [r"time_resnet\(.*hybrid"])
    slower = {resnet: Readings(Pair("old", "young"), Pair(1, 3), True, ())}
    (gain,) = fusion.gains(targets, slower, Progress(quiet=True), 0.05, None).values()
    assert 'optimize_for(x, backend="ONEDNN"' in gain
    assert re.search(r"in place of 3 s, which is [\d.]+ times faster. Fused, old takes", gain)


def test_a_bug_report_blames_no_switch_for_a_change_of_code(user):
    report = user.mxbench("explain", "1.7.0", "1.8.0", "-b", TWO_AXES, "--format", "md").stdout
    assert "times faster on 1.8.0 than on 1.7.0" in report.splitlines()[0]
    [ratio] = re.findall(r"\| oneDNN off \|.*\|.*\| ([\d.]+) \|", report)
    assert float(ratio) < 0.5
    assert "**onednn" not in report and "### Workaround" not in report
    assert "mx.nd.broadcast_axis(x0, axis=(0, 2), size=(64, 64))" in report
    assert re.search(r"Run here, it gave for each call .* on 1.7.0, and .* on 1.8.0", report)
    assert user.variables["MXBENCH_MACHINE"] not in report


def test_a_case_that_a_build_lacks_gets_no_cause():
    [found] = api.explain("1.3.1", "1.4.1", bench=r"time_np_atleast_3d\(")
    assert (found.as_row()["verdict"], found.ratio, found.causes) == ("unsupported", None, ())


def test_bad_requests_are_refused(user):
    assert "Say what to explain" in user.error("explain", "1.7.0", "1.8.0")
    assert "with --model" in user.error("explain", "1.7.0", "1.8.0", "-b", "x", "--mode", "hybrid")
    cases = user.write("cases.json", [{"operator": "nd.relu", "inputs": {"data": [8]}}])
    assert "--save is for" in user.error("explain", "1.7.0", "1.8.0", "--cases", cases, "--save")
    assert "nowhere" in user.error("explain", "1.7.0", "1.8.0", "-b", TWO_AXES, "--repo", "nowhere")


RUN_EACH = """
import json, sys, timeit
timeit.repeat = lambda call, number, repeat: [timeit.timeit(call, number=1)]
for script in json.load(sys.stdin):
    exec(script, {})
"""


@pytest.mark.parametrize("release", ["1.9.1", "2.0.0b1"])
def test_scripts_run_with_mxnet_alone(repository, target, release):
    kinds = [
        r"time_nd_FullyConnected_backward\(",
        r"time_nd_sort\(",
        r"sparse_dot\(.*csr",
        r"time_convolution_add\(.*hybrid",
        r"time_ssd_train\(.*static",
        r"time_resnet\(.*fused",
        r"time_np_concatenate\(",
    ]
    suite, build = all_workloads(repository.suite_dir), target(release)
    scripts = [reproducer.script(select(suite, [kind])[0], build.settings, {}, 1) for kind in kinds]
    done = subprocess.run(
        [mxnet_python(), "-P", "-c", RUN_EACH],
        input=json.dumps(scripts),
        env=build.build.environment(),
        capture_output=True,
        text=True,
    )
    assert done.stdout.count("ms per call") == len(kinds), done.stderr
