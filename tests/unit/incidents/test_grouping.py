"""How steps between two builds are grouped into incidents, and how those are named and ranked."""

from hypothesis import given
from hypothesis import strategies as st

from mxbench.incidents.assembly import harm_of
from mxbench.incidents.grouping import ChangedCase, group


def change(operator, size, family="unary", case="", **more):
    return ChangedCase(f"{family}.time_{operator}", case, operator, family, size, **more)


def names(changes, **options):
    return {g.name: {c.operator for c in g.changes} for g in group(changes, **options)}


def crowd(**more):
    return [change(f"op{n}", 1.4 + n / 100, **more) for n in range(45)]


def test_families_stay_apart_and_a_gap_in_size_splits_one():
    changes = [
        *(change("add", 40, "binary"), change("tanh", 30), change("sign", 2)),
        *(change("dot", 35, "matrix_products"), change("gemm", 30, "matrix_products")),
    ]
    assert names(changes) == {
        "elementwise": {"add", "tanh"},
        "sign": {"sign"},
        "matrix_products": {"dot", "gemm"},
    }


def test_a_wide_change_takes_neither_a_library_call_nor_a_step_that_stands_out():
    found = names([*crowd(), change("Pooling", 1.5, "pooling"), change("pad", 7, "indexing")])
    assert {name: len(own) for name, own in found.items()} == {"many": 45, "pooling": 1, "pad": 1}


def test_float16_goes_together_whatever_the_family_or_the_suspect():
    families = ("unary", "binary", "pooling", "dense", "reduction")
    halves = [change(f, 2 + n, f, float16=True, suspect=(f, 0.9)) for n, f in enumerate(families)]
    assert names([*halves, change("exp", 3)]) == {"float16": set(families), "exp": {"exp"}}


def test_an_operators_own_suspect_outranks_one_that_all_share():
    shared = ("launch", 0.7)
    relu = [change("relu", 3.5, suspect=shared), change("relu", 3, case="b", suspect=("nan", 0.6))]
    found = group([*crowd(suspect=shared), *relu])
    assert [(g.name, g.commit, len(g.changes)) for g in found] == [
        ("relu", "nan", 2),
        ("many", "launch", 45),
    ]


def test_a_clear_suspect_joins_families_and_their_addresses_still_open():
    def changes(*scores):
        families = (("Pooling", "pooling"), ("BatchNorm", "normalisation"))
        own = zip(families, scores, strict=True)
        return [change(name, 4, family, suspect=("onednn", s)) for (name, family), s in own]

    assert len(group(changes(0.9, 0.2))) == 2
    (joined,) = group(changes(0.9, 0.8))
    assert {joined.name, *joined.aliases} == {"pooling", "batchnorm"}


def test_different_causes_split_a_group():
    changes = [change("add", 4, cause="onednn"), change("exp", 4), change("abs", 3, cause="leak")]
    assert names(changes) == {"elementwise": {"add", "exp"}, "abs": {"abs"}}


def test_the_steps_of_one_commit_are_one_incident():
    assert len(group([change("add", 40), change("dot", 2, "dense")], one_commit=True)) == 1


CHANGES = st.lists(
    st.builds(
        change,
        st.sampled_from(["add", "Add", "many", "float16", "dense", "é", "dot"]),
        st.floats(1.1, 50),
        st.sampled_from(["unary", "dense", "many"]),
        st.sampled_from("abc"),
        float16=st.booleans(),
        suspect=st.none() | st.tuples(st.sampled_from("xy"), st.floats(0, 1)),
        cause=st.sampled_from([None, "onednn", "leak"]),
    ),
    unique_by=lambda one: (one.benchmark, one.case),
)


@given(CHANGES)
def test_each_step_is_in_one_group_and_no_address_is_lost_or_shared(changes):
    found = group(changes)
    assert found == group(changes[::-1])
    assert sorted(repr(c) for g in found for c in g.changes) == sorted(map(repr, changes))
    addresses = [name for g in found for name in (g.name, *g.aliases)]
    assert len(set(addresses)) == len(addresses)
    bare = [ChangedCase(**vars(one) | {"suspect": None, "cause": None}) for one in changes]
    assert {g.name for g in group(bare)} <= set(addresses)


def test_harm_grows_with_size_breadth_and_models():
    many_small = harm_of({str(n): 1.2 for n in range(200)}, {})
    assert harm_of({"a": 1.2}, {}) < many_small < harm_of({"a": 4}, {}) < harm_of({}, {"m": 2})
