"""What `mxbench model` knows without MXNet: its arguments, graph files, names and reports."""

import json

import pytest

from mxbench.cases.selection import all_workloads, select
from mxbench.errors import UsageError
from mxbench.model import report as model_report
from mxbench.model.request import ModelRequest, read_inputs
from mxbench.model.results import ModelResult, OperatorTime
from mxbench.model.sides import thread_counts
from mxbench.suite.core import Category, Model, catalogue
from mxbench.suite.core.models import graph_file
from mxbench.suite.core.models.operator_names import common_name, kernel_name
from mxbench.suite.core.worker import cgroups, topology
from mxbench.util.formats import Format
from mxbench.workspace import BUILT_IN_SUITE
from tests.support.graphs import word_classifier

TEXT = json.dumps(word_classifier())


@pytest.fixture
def graph(tmp_path):
    path = tmp_path / "my net-symbol.json"
    path.write_text(TEXT)
    return path


def test_the_suite_has_six_models_in_each_mode_and_pass():
    models = select(all_workloads(BUILT_IN_SUITE), [r"^models\."])
    assert len({(w.title, w.mode, w.pass_) for w in models}) == len(models) == 6 * (4 + 3)
    assert "resnet" in {w.title for w in select(models, tier="quick")}


def test_a_declaration_with_an_unknown_mode_is_refused():
    with pytest.raises(ValueError, match="mine names 'symbolic'"):

        class Mine(Category):
            mine = Model("resnet18_v1", modes=["symbolic"])


@pytest.mark.parametrize("key", ["param", "attr", "attrs"])
def test_graphs_of_any_age_are_read(graph, key):
    graph.write_text(json.dumps(word_classifier(key), indent=2), "utf-8-sig", newline="\r\n")
    assert graph_file.read_graph(graph).nodes[2].attrs["input_dim"] == "50"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        (TEXT[:200], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('[{"operator": "nd.take"}]', 'no list of "nodes"'),
        (TEXT.replace("[2, 0]", "[99, 0]"), "name no earlier node"),
        (TEXT.replace('"50"', "50"), "must hold text only"),
        (TEXT.replace('"heads"', '"tails"'), '"heads" are missing'),
    ],
    ids=range(7),
)
def test_a_damaged_graph_is_named_with_the_cause(graph, text, message):
    graph.write_text(text)
    with pytest.raises(UsageError, match=f"my net-symbol.json is damaged.*{message}"):
        ModelRequest.read(str(graph))


def test_a_graph_past_the_limit_is_refused(graph):
    with graph.open("wb") as file:
        file.truncate(graph_file.MOST_GRAPH_BYTES + 1)
    with pytest.raises(UsageError, match="limit of 64 MiB"):
        ModelRequest.read(str(graph))


def test_a_prefix_finds_the_graph_and_its_last_epoch(graph):
    for name in ("my net-0002", "my net-0010", "my net-large-0099"):
        graph.with_name(f"{name}.params").touch()
    source = ModelRequest.read(str(graph.with_name("my net"))).source
    assert (source.path, source.params) == (str(graph), str(graph.with_name("my net-0010.params")))


@pytest.mark.parametrize(
    ("model", "inputs", "message"),
    [
        ("model.onnx", [], "is no model. Give a name from the model zoo"),
        ("net.py", [], "FILE.py:FUNCTION"),
        ("net-0000.params", [], "holds only weights"),
        ("missing.py:build", [], "There is no file"),
        ("missing-symbol.json", [], "Could not read"),
        ("GRAPH", ["dta=4x6"], "no input 'dta'. Did you mean data"),
        ("GRAPH", ["data=4x6", "4x6"], "given twice"),
        ("GRAPH", ["data="], "NAME=SHAPE"),
        ("GRAPH", ["data=4x0"], "1 or more"),
        ("GRAPH", ["data=four"], "The input data"),
        ("resnet18_v1", ["data=99999x3x9999x9999"], "limit of 64 GiB"),
        ("resnet18_v1", ["a=1", "b=2"], "has one input"),
    ],
)
def test_mistakes_are_named(graph, model, inputs, message):
    with pytest.raises(UsageError, match=message):
        ModelRequest.read(model.replace("GRAPH", str(graph)), read_inputs(inputs))


def test_several_inputs_may_share_one_option():
    found = read_inputs(["data=4,6:int32[0,9), softmax_label=4"])
    assert found == {"data": "4,6:int32[0,9)", "softmax_label": "4"}


@pytest.mark.parametrize("given", ["4x6:int32", "4x6:whole", {"shape": [4, 6], "dtype": "int64"}])
def test_whole_numbers_without_a_range_leave_it_to_the_graph(graph, given):
    assert ModelRequest.read(str(graph), {"data": given}).inputs["data"].range is None


def test_modes_and_passes_come_in_any_spelling():
    request = ModelRequest.read("ResNet18_v1", modes=["Static, hybridized"], passes=["training"])
    assert (request.modes, request.passes) == (["hybrid", "static"], ["train"])
    with pytest.raises(UsageError, match="'backward' is none of forward, train"):
        ModelRequest.read("resnet18_v1", passes=["backward"])


def test_a_sweep_doubles_the_threads_up_to_the_cores(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(12))
    monkeypatch.setattr(topology, "physical", lambda core: core // 2)
    monkeypatch.setattr(cgroups, "cores", lambda: None)
    assert thread_counts("sweep") == [1, 2, 4, 6]
    assert thread_counts("1, ALL") == thread_counts([1, 6]) == [1, 6]
    with pytest.raises(UsageError, match="'many' is none"):
        thread_counts("many")


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"verdict": "slower", "is_regression": True}, "is slower"),
        ({"verdict": "failed", "is_regression": True}, "does not run"),
        ({"verdict": "same", "output_change": "values differ"}, "gives another output"),
        ({"verdict": "inconclusive", "inconclusive_because": "noise"}, "is too noisy to judge"),
        ({"verdict": "inconclusive", "inconclusive_because": "threshold"}, None),
    ],
)
def test_the_gate_passes_only_what_was_cleared(fields, why):
    names = "net", "new", "hybrid", "forward"
    results = [ModelResult(*names, "same"), ModelResult(*names, label="new", **fields)]
    assert model_report.objection(results) == (why and f"Not cleared: new {why}, hybrid forward.")


def test_a_worker_finds_the_same_workload_again(graph):
    request = ModelRequest.read(str(graph), read_inputs(["data=(4, 6):int32[0,9)"]))
    sent = request.workload("static", "train")
    found = catalogue.from_address(json.loads(json.dumps(sent.address)))
    assert (found.name, found.source, found.inputs) == (sent.name, sent.source, sent.inputs)


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("add", ["elemwise_add", "broadcast_add", "_npi_add", "[_npi_add{name=node_1;}]"]),
        ("add backward", ["_backward_add", "_backward_npi_broadcast_add"]),
        ("multiply_scalar", ["_mul_scalar", "_npi_multiply_scalar"]),
        ("concatenate", ["Concat", "_npi_concatenate"]),
        ("reshape", ["Reshape", "Flatten", "_np_reshape", "_npx_reshape"]),
        ("Convolution backward", ["_backward_Convolution", "[_backward_Convolution]"]),
        ("Convolution", ["Convolution", "_sg_mkldnn_conv", "_sg_onednn_conv"]),
        ("broadcast_to", ["broadcast_to", "_npi_broadcast_to"]),
    ],
)
def test_operators_are_matched_across_1_x_and_2_x(name, events):
    assert {common_name(kernel_name(event)) for event in events} == {name}


def test_the_report_leads_with_the_cause_and_shows_what_is_left():
    def result(build, verdict, seconds, **operators):
        times = tuple(OperatorTime(name, 1, value) for name, value in operators.items())
        ratio = seconds / 0.1
        fields = seconds, 1000, ratio, (ratio, ratio), times
        return ModelResult(
            "a|b",
            build,
            "hybrid",
            "forward",
            verdict,
            *fields,
            label=build,
            fastest_overall=ratio == 1,
        )

    results = [
        result("old", "same", 0.1, Convolution=0.08, add=0.01),
        result("new", "slower", 0.15, Convolution=0.075, add=0.06, copy=0.005),
    ]
    lines = model_report.render(results, Format.table, "a|b", False).splitlines()
    assert lines[2].split() == ["add", "1", "10", "ms", "60", "ms", "+50", "ms"]
    assert any(line.split()[:3] == ["copy", "0/1", "-"] for line in lines)
    assert lines[5].split()[:4] == ["(outside", "operators)", "10", "ms"]
    assert lines[-1] == "Fastest, forward: old hybrid (100 ms)."
    assert lines[-2] == "new is 1.50 times slower than old, hybrid forward: add takes 50 ms more."
    assert model_report.render(results, Format.md, "a|b", False).startswith(r"**a\|b**")
    assert "add=0.06" in model_report.render(results, Format.csv, "a|b", False)
