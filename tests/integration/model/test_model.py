"""`mxbench model`, and models in the history, on real wheels."""

import contextlib
import json
import re

import numpy
import pytest

from mxbench import api
from mxbench.cases.selection import all_workloads, select
from mxbench.engine import outputs
from mxbench.engine.worker import CaseFailed, Unsupported, Worker
from mxbench.model.request import ModelRequest
from mxbench.workspace import BUILT_IN_SUITE
from tests.support.graphs import graph_of, word_classifier
from tests.support.user import MACHINE, ROOT

SUITE = all_workloads(BUILT_IN_SUITE)
UNFUSED = "imperative", "hybrid", "static"
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "models.md").read_text(), re.S)
# On 2.x it does twenty times the work, and gives another result.
HEAVIER_ON_2 = """
import mxnet as mx

def build():
    net = mx.gluon.nn.HybridSequential()
    net.add(*[mx.gluon.nn.Dense(256) for _ in range(20 if mx.__version__ >= "2" else 1)])
    return net, [(256, 256)]
"""
EXPORTS_ITSELF = """
import pathlib
import mxnet as mx

def build():
    arrays = mx.np if mx.__version__ >= "2" else mx.nd
    net = mx.gluon.nn.HybridSequential()
    net.add(mx.gluon.nn.Dense(3, "relu"), mx.gluon.nn.BatchNorm())
    net.initialize(mx.init.Constant(0.5))
    net.hybridize()
    net(arrays.ones((2, 4)))
    net.export(str(pathlib.Path(__file__).with_name("net")))
    return net, arrays.ones((2, 4))
"""
LIGHT_AND_HEAVY = """
import mxnet as mx

def light(depth=8):
    net = mx.gluon.nn.HybridSequential()
    net.add(*[mx.gluon.nn.Dense(8, "relu") for _ in range(depth)])
    return net, [(1, 8)]

def heavy():
    return light(60)
"""
LOOKS_UP = """
import mxnet as mx

def build():
    return mx.gluon.nn.Embedding(500, 1)
"""
SAVES_A_SPARSE_WEIGHT = """
import pathlib
import mxnet as mx

def build():
    mx.npx.reset_np()
    weight = mx.nd.sparse.row_sparse_array(([[1, 2], [1, 2]], [3, 7]), shape=(4000, 2))
    mx.npx.savez(str(pathlib.Path(__file__).with_name("sparse.params")), **{"arg:w": weight})
    mx.npx.set_np()
    return mx.gluon.nn.Dense(1), (1, 1)
"""


@pytest.fixture(scope="module")
def workers(target):
    with contextlib.ExitStack() as stack:
        releases = "1.4.1", "1.9.1", "2.0.0b1"
        yield {release: stack.enter_context(Worker(target(release))) for release in releases}


def load(worker, model, mode="hybrid", pass_="forward", **inputs):
    workload = ModelRequest.read(str(model), inputs).workload(mode, pass_)
    worker.load(workload)
    return workload


def output_of(worker, folder):
    worker.request("fingerprint")
    worker.request("save_outputs", path=str(folder / "outputs.npz"))
    with numpy.load(folder / "outputs.npz") as saved:
        return saved["arr_0"]


def test_a_slower_model_is_called_slower_and_its_operator_named(user):
    user.write("net.py", HEAVIER_ON_2)
    command = "model net.py:build --on 1.9.1,2.0.0b1 --mode hybrid --pass forward"
    first, second = user.results(*command.split(), "--fail-on-regression", status=1)
    assert [(row["build"], row["verdict"], row["fastest"]) for row in (first, second)] == [
        ("1.9.1", "same", True),
        ("2.0.0b1", "slower", False),
    ]
    assert second["seconds"] == pytest.approx(first["seconds"] * second["ratio"])
    assert second["interval"][0] <= second["ratio"] <= second["interval"][1]
    assert second["output_differs"] and second["peak_bytes"] > 20 * 256 * 256 * 4
    assert (first["fastest_overall"], second["fastest_overall"]) == (True, False)
    for row, calls in ((first, 1), (second, 20)):
        (operator,) = row["operators"]
        assert (operator["operator"], operator["calls"]) == ("FullyConnected", calls)
        assert operator["seconds"] + row["outside_seconds"] == pytest.approx(row["seconds"])
        assert row["first_call_seconds"] > 0 and row["p99_seconds"] > row["seconds"] / 2
        assert row["resident_bytes"] > row["peak_bytes"]


def test_a_second_model_and_the_fastest_mode(tmp_path):
    (tmp_path / "net.py").write_text(LIGHT_AND_HEAVY)
    heavy, light = (f"{tmp_path}/net.py:{name}" for name in ("heavy", "light"))
    modes = ["imperative", "fused"]
    found = api.model(heavy, on="1.9.1", new_model=light, modes=modes, passes="forward")
    assert [(one.model, one.verdict) for one in found] == [(heavy, "same"), (light, "faster")] * 2
    assert [one.fastest_overall for one in found] == [False, False, False, True]
    assert found[1].label == "1.9.1 (net.py:light)"


def test_a_build_that_lacks_an_operator_is_a_result_and_the_cases_are_saved(user):
    graph = user.write("words-symbol.json", word_classifier("param"))
    cases = user.folder / "cases.json"
    lacking, able = api.model(
        graph,
        on=["2.0.0a0", "1.4.1"],
        inputs={"data": (4, 6)},
        modes="static",
        passes="train",
        save_cases=cases,
    )
    assert (lacking.verdict, lacking.seconds) == ("unsupported", None)
    assert "no operator SoftmaxOutput" in lacking.detail
    assert able.seconds > 0 and able.ratio is None
    assert able.inputs == {"data": "4x6:whole[0,50)", "softmax_label": "4:whole[0,16)"}
    assert {"Embedding backward", "sgd_update"} <= {entry.operator for entry in able.operators}
    saved = {(case["operator"], case["pass"]): case for case in json.loads(cases.read_text())}
    assert saved["nd.FullyConnected", "backward"]["inputs"]["input1"] == [16, 48]
    assert saved["nd.Embedding", "forward"]["inputs"]["input0"]["range"] == [0, 50]


def test_a_missing_shape_is_named(workers, tmp_path):
    graph = tmp_path / "words-symbol.json"
    graph.write_text(json.dumps(word_classifier("param")))
    with pytest.raises(
        CaseFailed, match=r"the shape of 'data' is unknown\. Give --input data=SHAPE"
    ):
        load(workers["1.4.1"], graph)


def test_the_suites_models_compute_the_same_on_both_lines(workers):
    for workload in select(SUITE, [r"^(models|layouts)\.(?!.*_train).* hybrid"]):
        for worker in workers.values():
            worker.load(workload)
            assert worker.request("verify") is None
        for release in ("1.9.1", "2.0.0b1"):
            change = outputs.difference(workload, workers["1.4.1"], workers[release])
            assert change is None, (workload.name, release)


def test_fusion_folds_layers_away_and_keeps_the_result(workers):
    hybrid, fused = select(SUITE, [r"time_resnet\(.* (hybrid|fused)"])
    with pytest.raises(Unsupported, match="does not fuse"):
        workers["1.4.1"].load(fused)
    workers["1.4.1"].load(hybrid)
    for worker in (workers["1.9.1"], workers["2.0.0b1"]):
        worker.load(fused)
        assert outputs.difference(fused, workers["1.4.1"], worker) is None
        found = worker.request("probe", name="model_profile.operator_times", seconds=0)
        calls = {entry["operator"]: entry["calls"] for entry in found["operators"]}
        assert calls["Convolution"] == 8 and "BatchNorm" not in calls


def test_a_fused_graph_runs_only_as_a_whole(workers, tmp_path):
    variables = [(name, (), {}) for name in ("data", "weight", "bias")]
    inner = graph_of(*variables, ("Convolution", (0, 1, 2), {"kernel": "(3,3)", "num_filter": "8"}))
    outer = graph_of(*variables, ("_sg_mkldnn_conv", (0, 1, 2), {}))
    outer["nodes"][-1]["subgraphs"] = [inner]
    graph = tmp_path / "fused-symbol.json"
    graph.write_text(json.dumps(outer))
    load(workers["1.9.1"], graph, data="1x8x5x5")
    assert output_of(workers["1.9.1"], tmp_path).shape == (1, 8, 3, 3)
    for run in (("imperative", "forward"), ("hybrid", "train")):
        with pytest.raises(Unsupported, match="fused"):
            load(workers["1.9.1"], graph, *run, data="1x8x5x5")


def test_indices_span_their_table(workers, tmp_path):
    table, ids = ("table", (), {"__shape__": "(500, 1)"}), ("ids", (), {})
    graph = tmp_path / "take-symbol.json"
    graph.write_text(json.dumps(graph_of(table, ids, ("take", (0, 1), {}))))
    (tmp_path / "net.py").write_text(LOOKS_UP)
    for worker in workers.values():
        for model in (graph, f"{tmp_path}/net.py:build"):
            load(worker, model, ids="5000")
            assert len(numpy.unique(output_of(worker, tmp_path))) > 490


@pytest.mark.parametrize("mode", ["imperative", "static"])
def test_sparse_inputs_and_weights_stay_sparse(workers, tmp_path, mode):
    data, weight = ("data", (), {"__storage_type__": "2"}), ("w", (), {"__storage_type__": "1"})
    graph = tmp_path / "sparse-symbol.json"
    graph.write_text(json.dumps(graph_of(data, weight, ("dot", (0, 1), {}))))
    (tmp_path / "save.py").write_text(SAVES_A_SPARSE_WEIGHT)
    load(workers["2.0.0b1"], f"{tmp_path}/save.py:build")
    for worker in workers.values():
        load(worker, graph, mode, data="2x4000:csr[1,1)")
        assert output_of(worker, tmp_path).tolist() == [[2, 4]] * 2
        load(worker, graph, mode, "train", data="64x4000:csr:1%")
        assert worker.request("verify") is None
        assert worker.request("probe", name="model_profile.held_bytes") < 64 * 4000 * 4 / 4


@pytest.mark.parametrize("mode", UNFUSED)
def test_the_profile_counts_the_same_operators_on_every_build(workers, mode):
    (workload,) = select(SUITE, [rf"time_resnet\(.* {mode}"])
    for worker in workers.values():
        worker.load(workload)
        found = worker.request("probe", name="model_profile.operator_times", seconds=0)
        calls = {entry["operator"]: entry["calls"] for entry in found["operators"]}
        assert (calls["Convolution"], calls["add"], calls["FullyConnected"]) == (8, 3, 1)


def test_a_graph_of_2016_gives_one_result_on_every_build_and_in_every_mode(workers, tmp_path):
    graph = tmp_path / "words-symbol.json"
    graph.write_text(json.dumps(word_classifier("param")))
    found = []
    for worker in workers.values():
        for mode in UNFUSED:
            load(worker, graph, mode, data="4x6")
            found.append(output_of(worker, tmp_path))
    assert found[0].shape == (4, 16) and found[0].std() > 0
    assert all(numpy.allclose(values, found[0], rtol=1e-4) for values in found)


@pytest.mark.parametrize("exporter", ["1.9.1", "2.0.0b1"])
def test_an_export_runs_with_its_own_weights(workers, tmp_path, exporter):
    (tmp_path / "net.py").write_text(EXPORTS_ITSELF)
    load(workers[exporter], f"{tmp_path}/net.py:build")
    graph, worker = tmp_path / "net-symbol.json", workers["2.0.0b1"]
    load(worker, graph, data="2x4[1,1)")
    assert output_of(worker, tmp_path) == pytest.approx(numpy.full((2, 3), 2.0), rel=1e-3)
    params = tmp_path / "net-0000.params"
    params.write_bytes(params.read_bytes()[:60])
    with pytest.raises(CaseFailed, match=r"net-0000\.params is damaged"):
        load(worker, graph, data="2x4")


def test_an_error_in_a_users_function_has_its_line(workers, tmp_path):
    (tmp_path / "net.py").write_text("def build():\n    return 1 / 0\n")
    with pytest.raises(CaseFailed, match=r"net\.py, line 2: ZeroDivisionError"):
        load(workers["1.4.1"], f"{tmp_path}/net.py:build")


def test_a_misspelt_zoo_name_gets_the_nearest():
    with pytest.raises(api.UsageError, match="Did you mean resnet18_v"):
        api.model("resnet18", on="1.4.1")


def test_a_users_model_joins_the_history_with_its_profile(user):
    function, declaration = EXAMPLES[:2]
    user.write("net.py", function)
    user.write("benchmarks/mine.py", declaration)
    selection = "-b", r"time_classifier\(.* hybrid"
    user.mxbench("run", "1.4.1", *selection)
    (notes,) = (user.folder / "results" / MACHINE).glob("*.notes")
    (note,) = json.loads(notes.read_text())["cases"]["mine.Mine.time_classifier"].values()
    shares = {name: (calls, share) for name, calls, share in note["operators"]}
    assert shares["FullyConnected"][0] == 2
    assert 0 < sum(share for _, share in shares.values()) <= 1.001
    printed = user.asv("run", "1.4.1^!", "--dry-run", *selection)
    assert re.search(r"hybrid.\) +[\d.]+.s", printed)
