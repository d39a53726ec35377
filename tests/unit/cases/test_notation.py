"""One grammar serves the suite's case names, `op` and case files."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxbench.cases import notation, op_requests, precedent
from mxbench.cases.casefile import (
    as_in_suite,
    fields_of,
    read_cases,
    workload_from_entry,
    workloads_from_entries,
)
from mxbench.cases.selection import all_workloads, operators_among
from mxbench.cases.words import read_words
from mxbench.errors import UsageError
from mxbench.suite.core import Case, Same, Tensor
from mxbench.suite.core.declare.case import describe
from mxbench.suite.core.operators.custom import workload_from_spec
from mxbench.workspace import BUILT_IN_SUITE

SUITE = operators_among(all_workloads(BUILT_IN_SUITE))


def meaning(value):
    """All that decides what is passed, with types kept apart: 1 is not 1.0, nor an array."""
    if isinstance(value, Case):
        return meaning([value.args, list(value.kwargs.items()), value.train_mode])
    if isinstance(value, Tensor):
        whole = value.integer or not value.is_float
        return vars(value) | {"integer": whole, "density": round(value.density, 12)}
    if isinstance(value, list | tuple):
        return type(value), [meaning(item) for item in value]
    return type(value), value


def names_a_function(value):
    if isinstance(value, list | tuple):
        return any(map(names_a_function, value))
    return callable(getattr(value, "fill", value))


def marked(value):
    """As in a name, but with `:array` on each array that looks like a number or a tuple."""
    if isinstance(value, Tensor):
        return value.label + (":array" if value.label[-1] != ")" else "")
    if isinstance(value, list | tuple):
        items = ",".join(map(marked, value))
        return f"[{items}]" if isinstance(value, list) else f"({items},)" if value else "()"
    return describe(value)


def spelt_out(case):
    words = [marked(v) if isinstance(v, Tensor) else f"={marked(v)}" for v in case.args]
    words += [f"{name}={marked(value)}" for name, value in case.kwargs.items()]
    return " ".join(words + ["training"] * case.train_mode) or "no arguments"


def read(text, operator="nd.unknown", suite=()):
    """The case as a worker gets it, after the way through JSON."""
    (workload,) = workloads_from_entries([{"operator": operator, "case": text}], suite, "cases")
    if workload.spec["like"]:
        return workload.case
    return workload_from_spec(json.loads(json.dumps(workload.spec))).case


def from_op(line):
    names, request = read_words(shlex.split(line))
    return op_requests.workloads_for(names, request, ["forward"], SUITE)[0]


CASES = {
    spelt_out(case): case
    for workload in SUITE
    for case in (workload.declared, workload.case)
    if not names_a_function([case.args, list(case.kwargs.values())])
}


def test_every_case_of_the_suite_goes_through_the_grammar_and_back():
    """The reader is given no suite here, so it can look nothing up."""
    assert len(CASES) > 1000
    for text, case in CASES.items():
        if len(text) <= 2000:
            assert meaning(read(text)) == meaning(case), text


@pytest.mark.parametrize("looked_up", [True, False])
def test_every_name_of_the_suite_is_read(looked_up):
    """A name that is not looked up may read `64` as an array, so only its spelling must return."""
    for path, own in precedent.forward_by_path(w for w in SUITE if w.tier != "large").items():
        for workload in own:
            if looked_up and workload.label != "no arguments":
                _, request = read_words([path, workload.label])
                (found,) = op_requests.workloads_for([path], request, ["forward"], own)
                assert found.label == workload.label
                assert found.case is workload.case
            elif not looked_up and spelt_out(workload.declared) in CASES:
                request = precedent.settled(notation.read_case(workload.label), path, own)
                entry = fields_of(as_in_suite(request)) | {"operator": path}
                assert workload_from_entry(entry, {}, path).label == workload.label


TENSORS = st.builds(
    lambda shape, fields: Tensor(*shape, **fields),
    st.lists(st.integers(0, 99), min_size=2, max_size=2),
    st.fixed_dictionaries(
        {},
        optional={
            "dtype": st.sampled_from(["float16", "int32", "uint8"]),
            "range": st.sampled_from([(0, 1), (3, 100)]),
            "storage": st.sampled_from(["csr", "row_sparse", "host"]),
            "density": st.sampled_from([0.001, 0.07, 0.5]),
            "constant": st.booleans(),
        },
    ),
)
VALUES = st.recursive(
    TENSORS
    | st.sampled_from([None, True, ..., "relu", "ij,jk->ik", slice(None, 4, -1), -1, 0, 2.5, 1e-9]),
    lambda inner: st.lists(inner.filter(lambda v: v != "ij,jk->ik"), max_size=3).map(tuple),
    max_leaves=5,
)


@given(st.lists(VALUES, max_size=3), st.dictionaries(st.sampled_from("ab"), VALUES), st.booleans())
def test_any_case_goes_through_the_grammar_and_back(args, kwargs, training):
    case = Case(*args, **kwargs).training() if training else Case(*args, **kwargs)
    assert meaning(read(spelt_out(case))) == meaning(case)


@pytest.mark.parametrize(
    ("line", "case"),
    [
        ("np.einsum 'ij,jk->ik' 3x4 4x5", Case("ij,jk->ik", Tensor(3, 4), Tensor(4, 5))),
        ("np.reshape 3x4 (6,2)", Case(Tensor(3, 4), (6, 2))),
        ("nd.add 3x4 4", Case(Tensor(3, 4), Tensor(4))),
        ("nd.add 3x4 3x4", Case(Tensor(3, 4), Tensor(3, 4))),
        ("nd.add '3x4 =4'", Case(Tensor(3, 4), 4)),
        ("nd.add_n 3*5x5 out=input0", Case(*[Tensor(5, 5)] * 3, out=Same(0))),
        ("nd.elemwise_add 3 3 out=3", Case(Tensor(3), Tensor(3), out=Tensor(3))),
        ("nd.Dropout 9 p=0.5 training", Case(Tensor(9), p=0.5).training()),
        ("nd.NDArray.__getitem__ 9x9 [1,2]", Case(Tensor(9, 9), [1, 2])),
        ("nd.NDArray.__setitem__ 9x9 7 9", Case(Tensor(9, 9), 7, Tensor(9))),
        ("nd.NDArray.tostype 3x4 csr", Case(Tensor(3, 4), "csr")),
        ("np.concatenate 3x4 3x4 dim=1", Case([Tensor(3, 4)] * 2, axis=1)),
        ("nd.relu 5:int32 a=[1,2]", Case(Tensor(5, dtype="int32", range=(-1, 1)), a=(1, 2))),
    ],
)
def test_the_words_of_op(line, case):
    assert meaning(from_op(line).case) == meaning(case)


def test_a_file_takes_the_same_words_with_comments_and_trailing_commas(tmp_path):
    (tmp_path / "cases.json").write_text("""[ // from the recommender
      {"operator": "nd.sparse.dot", "case": "8x9:csr:10% 9x2 transpose_a=False",},
      /* the same */ {"operator": "nd.sparse.dot", "name": "b", "kwargs": {"transpose_a": false},
       "inputs": {"lhs": {"shape": [8, 9], "storage": "csr", "density": 0.1}, "rhs": "9x2"}},
      {"operator": "nd.sparse.dot", "name": "c", "kwargs": {"transpose_a": false},
       "inputs": ["8x9:csr:10%", [9, 2]]},
    ]""")
    first, *others = (meaning(w.case) for w in read_cases(tmp_path / "cases.json", SUITE))
    assert others == [first, first]


@pytest.mark.parametrize(
    ("operator", "text", "message"),
    [
        ("nd.NDArray.__class__", "8", "not a path"),
        ("nd.NDArray.__reduce__", "8", "not a path"),
        ("nd.NDArray.asnumpy.__globals__", "8", "not a path"),
        ("nd.NDArray.to_dlpack_for_write", "8", "not a path"),
        ("np.ndarray.tofile", "8", "reads or writes files"),
        ("np.sum", "8x8:csr", "only the operators of nd"),
        ("nd.sum", "8:csr", "two dimensions"),
        ("nd.sum", "8x8:csr:200%", "density"),
        ("nd.sum", "input0 8", "names no earlier input"),
        ("nd.sum", "1001*8", "from 1 to 1,000"),
        ("nd.sum", "[900*8] [900*8]", "limit of 1,000"),
        ("nd.sum", "8 slice(1.5)", "whole numbers"),
        ("nd.sum", "8 a=[9999999x9999999:array]", "larger than the limit"),
    ],
)
def test_what_the_grammar_refuses(operator, text, message):
    with pytest.raises(UsageError, match=message):
        read(text, operator)
