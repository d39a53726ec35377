"""Case files, and shapes and arguments as people type them."""

import contextlib
import json
import re

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mxbench.cases import op_requests
from mxbench.cases.casefile import read_cases, workloads_from_entries
from mxbench.cases.selection import select
from mxbench.cases.words import read_input, read_value, read_words, swept
from mxbench.engine.setting_checks import make_settings
from mxbench.errors import UsageError
from mxbench.suite.core.declare.inputs import values_of
from tests.support.user import HOST_VARIABLES, ROOT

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
    (workload,) = read_cases(tmp_path / "cases.json", [])
    assert (workload.path, workload.pass_) == ("nd.take", "forward")
    assert workload.label == "2000x512 1024:int32[0,2000) axis=0"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"operator": "nd.save"}, "not an operator"),
        ({"operator": "base.os.system"}, "not a path such as"),
        ({"operator": "nd.__class__"}, "not a path such as"),
        ({"pass": "sideways"}, "pass: Input should be 'forward' or 'backward'"),
        ({"operator": "np.fromfile"}, "reads or writes files"),
        ({"operator": "nd._internal._cvimread"}, "reads or writes files"),
        ({"operator": "nd._internal._Native"}, "memory address"),
        ({"kwarg": {}}, r"kwarg: unknown key\. Did you mean kwargs\?"),
        ({"inputs": {"a": {"Shape": [1]}}}, r"inputs\.a\.Shape: unknown key\. Did you mean shape"),
        ({"inputs": {"\x1b[2J": 1}}, r"inputs\.'\\x1b\[2J': give a shape"),
        ({"inputs": {"a": [True, 2]}}, "True is not a finite number"),
        ({"inputs": {"a": ["1,024"]}}, "'1,024' is not a number"),
        ({"inputs": {"a": [1.5]}}, "valid integer"),
        ({"inputs": {"a": [1] * 33}}, "at most 32"),
        ({"inputs": {"a": [0, 10**30]}}, r"inputs\.a\.shape\.1"),
        ({"inputs": dict.fromkeys("ab", (10 << 30,))}, "together are larger than the limit"),
        ({"inputs": {"a": {"shape": [1], "range": [0, float("nan")]}}}, "nan is not a finite"),
        ({"inputs": {"a": {"shape": [1], "range": [False, True]}}}, "False is not a finite"),
        ({"inputs": {"a": {"shape": [1], "range": [0, 1e39]}}}, "does not fit in float32"),
        ({"inputs": {"a": {"shape": [1], "dtype": "bool", "range": [0, 9]}}}, "does not fit"),
        ({"kwargs": {"axis": float("nan")}}, r"kwargs\.axis: NaN"),
        ({"kwargs": {"axis": True}}, "axis takes numbers"),
        ({"kwargs": {"keepdims": "no"}}, "write true or false"),
        ({"kwargs": {"scalar": "0,5"}}, "'0,5' is not a number"),
        ({"kwargs": {"weight": {"size": [2]}}}, 'an array needs a "shape"'),
        ({"kwargs": {"axis ": 0}}, "not the name of an argument"),
        ({"kwargs": {"shape": [10**6, 10**6]}}, "asks for an array larger than the limit"),
        ({"kwargs": {"axes": "[" * 30 + "]" * 30}}, "limit of 16 levels"),
        ({"name": "n" * 2001}, "limit of 2000"),
        ({"inputs": {"a": [-1]}}, r"inputs\.a\.shape\.0"),
        ({"inputs": {"a": [1 << 20, 1 << 20]}}, "larger than the limit"),
        ({"inputs": {"a": {"shape": [1], "range": [1, 0]}}}, "range is empty"),
        ({"inputs": {"a": {"shape": [1], "dtype": "int8", "range": [0, 999]}}}, "does not fit"),
        ({}, "is named .* too"),
    ],
)
def test_a_bad_entry_is_named_with_its_cause(change, message):
    with pytest.raises(UsageError, match=f"cases.json, case 2.*{message}"):
        workloads_from_entries([LOOKUP, LOOKUP | change], [], "cases.json")


BAD_FILES = {
    " is empty": b"\n",
    " must hold a list": b"{}",
    " must hold a list of one or more": b"[]",
    " is not valid JSON: line 2": b"[\n# mine\n]",
    ", line 2: not UTF-8": '[\n{"name": "café"}]'.encode("cp1252"),
    ", case 1: must be an object": b"[1]",
    ", case 2, inputs: the key 'a' appears twice": b'[{}, {"inputs": {"a": [1], "a": [2]}}]',
    ", case 1, kwargs.a: nested deeper": b'[{"kwargs": {"a": ' + b"[" * 14 + b"]" * 14 + b"}}]",
    " is nested deeper than the limit of 16": b"[" * 100_000,
    " is larger than the limit of 16 MiB": b" " * (16 << 20) + b"[]",
    " holds more than the limit of 100,000 cases": b"[" + b"0," * 100_000 + b"0]",
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, message):
    (tmp_path / "cases.json").write_bytes(BAD_FILES[message])
    with pytest.raises(UsageError, match=rf"cases\.json{message}"):
        read_cases(tmp_path / "cases.json", [])


def spec_of(entry):
    return workloads_from_entries([entry], [], "cases")[0].spec


def test_an_entry_as_people_type_it_is_the_clean_one():
    typed = {
        "name": " cafe\N{COMBINING ACUTE ACCENT} ",
        "operator": " mx.nd.take",
        "pass": "Forward",
        "kwargs": {"axis": "0.0"},
        "inputs": {
            "a": ["2000", 512.0],
            "indices": {
                "shape": [1024],
                "dtype": "INT32",
                "range": [0.0, "2e3"],
                "integer": "true",
            },
        },
    }
    assert json.dumps(spec_of(typed)) == json.dumps(spec_of(LOOKUP | {"name": "café"}))


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("False", False),
        ("-1e-3", -0.001),
        ("(3, 3)", [3, 3]),
        (["1", "None"], [1, None]),
        (" max", "max"),
        ("null", "null"),
        ("-inf", "-inf"),
        (numpy.int64(2), 2),
    ],
)
def test_an_argument_in_quotes_is_its_value(typed, value):
    assert json.dumps(spec_of(LOOKUP | {"kwargs": {"a": typed}})["kwargs"]["a"]) == json.dumps(
        value
    )


def test_the_manuals_example_and_message(tmp_path):
    page = (ROOT / "docs" / "cases.md").read_text()
    (tmp_path / "cases.json").write_text(re.search(r"```json\n(.*?)```", page, re.S)[1])
    by_fields, by_text = read_cases(tmp_path / "cases.json", [])
    assert (by_fields.label, by_text.label) == ("lookup", "2000x512 1024:int32[0,2000) axis=0")
    entry = LOOKUP | {"name": "lookup"}
    misspelt = entry | {"inputs": {"a": {"shape": [1], "dtpye": "int8"}}}
    with pytest.raises(UsageError) as refusal:
        workloads_from_entries([entry, misspelt], [], "cases.json")
    assert f"mxbench: {refusal.value}\n" in page


def test_a_selection_among_your_cases(capsys):
    workloads = workloads_from_entries([LOOKUP | {"name": "café"}, LOOKUP], [], "cases")
    assert select(workloads, ["cafe\N{COMBINING ACUTE ACCENT}", "tea"]) == workloads[:1]
    assert "-b tea matches no case" in capsys.readouterr().err
    with pytest.raises(UsageError, match="None of your cases matches -b tea"):
        select(workloads, ["tea"])
    with pytest.raises(UsageError, match="not a regular expression"):
        select(workloads, ["a{99999999999999999999}"])
    with pytest.raises(UsageError, match=r"None of the chosen cases is of nd\.relu"):
        op_requests.narrowed(workloads, ["take", "relu"], None, [])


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
        assert workloads_from_entries([entry], [], "cases")[0].label


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, data):
    content = bytearray(json.dumps([LOOKUP]).encode())
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        pieces = st.sampled_from([b"-", b"e9", b".5", b'"', b"NaN", b"[", b"\\ud800", b"\xff"])
        content[start : start + data.draw(st.integers(0, 4))] = data.draw(
            pieces | st.binary(max_size=2)
        )
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_bytes(content)
    try:
        (workload,) = read_cases(path, [])
    except UsageError as error:
        assert str(error).startswith(str(path)) and str(error).isprintable()
    else:
        assert json.loads(json.dumps(workload.spec))["operator"] == workload.path


ENDS = st.integers(-300, 300) | st.integers() | st.floats()
DTYPES = ["float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool"]


@settings(max_examples=300)
@given(st.sampled_from(DTYPES), st.booleans(), st.tuples(ENDS, ENDS).map(sorted))
def test_an_input_that_is_accepted_can_be_made(dtype, integer, ends):
    tensor = {"shape": [50], "dtype": dtype, "integer": integer, "range": ends}
    with contextlib.suppress(UsageError):
        (workload,) = workloads_from_entries([LOOKUP | {"inputs": {"a": tensor}}], [], "cases")
        made = values_of(workload.case.args[0], 0).astype("float64")
        # A narrow type rounds.
        slack = 1e-3 * max(1, *map(abs, ends))
        assert ends[0] - slack <= made.min() <= made.max() <= ends[1] + slack


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=6,
)


@given(VALUES)
def test_an_argument_is_the_same_typed_in_quotes_and_bare(value):
    forms = (value, repr(value), read_value(repr(value)))
    assert {repr(spec_of(LOOKUP | {"kwargs": {"a": form}})["kwargs"]) for form in forms} == {
        repr({"a": value})
    }


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=6))
def test_every_spelling_of_a_shape_agrees(shape):
    for text in (
        "x".join(map(str, shape)),
        " X ".join(map(str, shape)),
        str(tuple(shape)),
        str(shape),
    ):
        assert read_input(text) == {"shape": shape}


@pytest.mark.parametrize(
    "text", ["1,024", "1,024x1,024", "2x3,4", "8x", "8:int8:int32", "1" * 2001]
)
def test_a_doubtful_shape_is_refused(text):
    with pytest.raises(UsageError):
        read_input(text)


PIECES = [
    *"0189x(),[]:=-.e_ '\\\0é",
    "8x8",
    "axis=",
    "input0=",
    ":int8",
    ":whole",
    "[0,9)",
    "1e999",
]
WORDS = st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), max_size=2)


@settings(max_examples=300)
@given(WORDS, WORDS)
def test_any_words_become_a_workload_or_are_refused(words, sweeps):
    with contextlib.suppress(UsageError):
        for _, request in swept(read_words(words)[1], sweeps):
            (workload,) = op_requests.workloads_for(["sum"], request, None, [])
            assert len(json.loads(json.dumps(workload.spec))["inputs"]) == len(request.inputs)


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
    assert make_settings(1, "Float32", "CPU(0)").to_environment() == HOST_VARIABLES
    assert {make_settings(ctx=ctx).ctx for ctx in ("gpu", "gpu(0)", "GPU:0")} == {"gpu(0)"}
    assert {make_settings(cuda=cuda).cuda for cuda in ("112", "11.2", "mxnet-cu112")} == {"112"}
    with pytest.raises(UsageError, match="neither cpu nor gpu"):
        make_settings(ctx="tpu")
