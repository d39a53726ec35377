"""Users' own cases on real builds."""

import json

import pytest

from mxbench.cases.casefile import workloads_from_entries
from mxbench.engine.target import TargetFactory
from mxbench.engine.worker import CaseFailed, Unsupported, Worker

RELU = {"operator": "nd.relu", "inputs": {"data": [8, 8]}}


@pytest.fixture(scope="module", params=["1.6.0", "2.0.0b1"])
def load(request, repository):
    """Loads an entry as if the suite did not know its operator."""
    with Worker(TargetFactory(repository).for_ref(request.param)) as worker:
        yield lambda entry: worker.load(workloads_from_entries([entry], [], "cases")[0])


def test_only_array_operators_are_reached(load):
    for path in (
        *("nd.NDArray", "np.ndarray", "np.pi", "nd.contrib.math", "nd.sparse.native_array"),
        *("nd._internal._imperative_invoke", "nd._internal._os", "nd._internal._Null"),
    ):
        with pytest.raises(Unsupported, match=f"has no array operator {path}"):
            load({"operator": path})
    for path in ("nd.relu", "np.tanh", "npx.relu", "nd._internal._copy"):
        load(RELU | {"operator": path})


def test_false_in_quotes_is_false(repository):
    entry = RELU | {"operator": "np.sum", "kwargs": {"axis": "0", "keepdims": "false"}}
    with Worker(TargetFactory(repository).for_ref("2.0.0b1")) as worker:
        worker.load(workloads_from_entries([entry], [], "cases")[0])
        assert worker.request("fingerprint")[0]["shape"] == [8]


def test_inputs_out_of_order_are_refused(load):
    load({"operator": "nd.dot", "inputs": {"z": [2, 2], "a": [2, 2]}})
    with pytest.raises(CaseFailed, match=r"nd\.dot takes lhs, rhs, not rhs, lhs"):
        load({"operator": "nd.dot", "inputs": {"rhs": [2, 2], "lhs": [2, 2]}})


def test_op_names_the_file_and_the_case(user):
    user.write("mine.json", [RELU | {"name": "first", "operator": "nd.Relu"}])
    message = user.error("op", "--cases", "mine.json", "--on", "1.4.1")
    assert (
        "mine.json, case 'first': no build asked for has nd.Relu. Did you mean nd.relu" in message
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("relu", "1000000x1000000"), "larger than the limit of 64 GiB"),
        (("nd.save", "fname=made"), "reads or writes files"),
        (("relu", "8x8", "--on", ""), "Name a build"),
    ],
)
def test_op_refuses_before_it_needs_a_build(user, tmp_path, words, message):
    assert message in user.error("op", *words, MXBENCH_CACHE=str(tmp_path / "cache"))
    assert not (tmp_path / "cache" / "wheels").exists()


@pytest.mark.parametrize(
    "command",
    ["list", "check master", "run", "bisect v1.x master", "selftest", "op", "export"],
)
def test_a_selection_that_matches_nothing_is_an_error(user, command):
    assert "matches" in user.error(*command.split(), "-b", "nothing_like_it")


def test_asv_show_refuses_a_selection_that_matches_nothing(user):
    (user.folder / "results" / "other").mkdir()
    user.write("results/other/machine.json", {"machine": "other", "version": 1})
    user.write("results/benchmarks.json", {"version": 2})
    assert "No stored benchmark matches" in user.asv("show", "-b", "nothing_like_it", status=1)


def test_paths_with_spaces_and_accents_under_an_ascii_locale(user, patched_wheel):
    folder = user.folder / "mes données (2)"
    folder.mkdir()
    wheel = patched_wheel("")
    wheel = wheel.rename(folder / wheel.name)
    (folder / "cäses 1.json").write_text(json.dumps([RELU | {"name": "[bold]é[/red]"}]))
    words = ("op", "--cases", folder / "cäses 1.json", "--on", wheel, "--runs", "1")
    done = user.mxbench(*words, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert done.stdout.splitlines()[1].split()[:4] == [
        "nd.relu",
        r"[bold]\xe9[/red]",
        "forward",
        wheel.name,
    ]
