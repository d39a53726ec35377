"""Case files, and shapes and arguments as people type them."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxbench.casefile import read_cases, tasks_from_entries
from mxbench.errors import UsageError
from mxbench.settings import make_settings
from mxbench.workbench.words import read_input, read_value, read_words, swept

LOOKUP = {
    "operator": "nd.take",
    "kwargs": {"axis": 0},
    "inputs": {
        "a": [2000, 512],
        "indices": {"shape": [1024], "dtype": "int32", "range": [0, 2000], "integer": True},
    },
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_case_file_is_read_in_order(tmp_path, encoding):
    (tmp_path / "cases.json").write_text(json.dumps([LOOKUP], indent=1), encoding, newline="\r\n")
    (task,) = read_cases(tmp_path / "cases.json", [])
    assert (task.path, task.pass_) == ("nd.take", "forward")
    assert task.label == "2000x512 1024:int32[0,2000) axis=0"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"operator": "nd.save"}, "not an operator"),
        ({"operator": "base.os.system"}, "not a path such as"),
        ({"operator": "nd.__class__"}, "not a path such as"),
        ({"pass": "sideways"}, "pass: Input should be 'forward' or 'backward'"),
        ({"kwarg": {}}, "kwarg: unknown field"),
        ({"inputs": {"a": [-1]}}, r"inputs\.a\.shape\.0"),
        ({"inputs": {"a": [1 << 20, 1 << 20]}}, "larger than the limit"),
        ({"inputs": {"a": {"shape": [1], "range": [1, 1]}}}, "range is empty"),
        ({"inputs": {"a": {"shape": [1], "dtype": "int8", "range": [0, 999]}}}, "does not fit"),
        ({}, "is named .* too"),
    ],
)
def test_a_bad_entry_is_named_with_its_cause(change, message):
    with pytest.raises(UsageError, match=f"cases.json, case 2.*{message}"):
        tasks_from_entries([LOOKUP, LOOKUP | change], [], "cases.json")


@pytest.mark.parametrize("text", ["", "{}", "[]", "[" * 100_000, '[{"a": 1, "a": 2}]'], ids=len)
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "cases.json").write_text(text)
    with pytest.raises(UsageError, match=r"cases\.json"):
        read_cases(tmp_path / "cases.json", [])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["shape", "dtype", "range", "integer"]), inner)
    ),
    max_leaves=8,
)


@given(st.sampled_from(["name", "operator", "inputs", "kwargs", "pass"]), JSON, st.booleans())
def test_any_entry_is_read_or_refused(field, value, nested):
    with contextlib.suppress(UsageError):
        entry = LOOKUP | {field: {"a": value} if nested else value}
        assert tasks_from_entries([entry], [], "cases")[0].label


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=6))
def test_every_spelling_of_a_shape_agrees(shape):
    for text in (
        "x".join(map(str, shape)),
        " X ".join(map(str, shape)),
        str(tuple(shape)),
        str(shape),
    ):
        assert read_input(text) == {"shape": shape}


@given(st.lists(st.text("0123456789x(),[]:=-.eab_ '", max_size=12), max_size=3))
def test_any_words_are_read_or_refused(words):
    with contextlib.suppress(UsageError):
        assert json.dumps(vars(read_words(words)[1]))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-1", -1),
        ("1e-3", 0.001),
        ("(0, 2)", [0, 2]),
        ("0,2", [0, 2]),
        ("3x3", [3, 3]),
        ("0x2", [0, 2]),
        ("TRUE", True),
        ("max", "max"),
    ],
)
def test_values(text, value):
    assert read_value(text) == value


def test_nothing_is_evaluated(tmp_path):
    with pytest.raises(UsageError):
        read_value(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


def test_sweeps_form_a_grid():
    _, request = read_words(["nd.take", "8x8", "4:int32[0,8)"])
    grid = swept(request, ["input0=(8, 8),16x16", "axis=0,1"])
    assert [(r.inputs[0]["shape"], r.kwargs["axis"]) for _, r in grid] == [
        ([8, 8], 0),
        ([8, 8], 1),
        ([16, 16], 0),
        ([16, 16], 1),
    ]
    assert grid[3][1].inputs[1] == {"shape": [4], "dtype": "int32", "range": [0, 8]}


def test_each_setting_has_one_spelling():
    assert make_settings(1, "Float32", "CPU(0)").to_environment() == {}
    assert {make_settings(ctx=ctx).ctx for ctx in ("gpu", "gpu(0)", "GPU:0")} == {"gpu(0)"}
    assert {make_settings(cuda=cuda).cuda for cuda in ("112", "11.2", "mxnet-cu112")} == {"112"}
    with pytest.raises(UsageError, match="neither cpu nor gpu"):
        make_settings(ctx="tpu")
