"""Element-wise functions of two arrays, or of an array and a number."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .core import Case, Category, Operator, Same, Tensor
from .core.shapes import FEATURE_MAP, MATRIX, TALL
from .core.tensor import Shape

# The shapes of the two operands.
Layout = tuple[Shape, Shape]

ROW: Layout = ((256, 512), (1, 512))
OUTER: Layout = ((256, 1), (1, 512))
SAME: Layout = (MATRIX.shape, MATRIX.shape)
COLUMN: Layout = ((256, 512), (256, 1))
MIDDLE: Layout = ((16, 64, 64), (16, 1, 64))
PER_CHANNEL: Layout = ((2, 64, 28, 28), (1, 64, 1, 1))
# For functions that cost more for each element.
SHORT_ROW: Layout = ((128, 512), (1, 512))
SHORT_OUTER: Layout = ((128, 1), (1, 512))
SHORT_SAME: Layout = ((128, 512), (128, 512))

# Kinds of values, as fields of `Tensor`.
POSITIVE: dict[str, Any] = {"range": (0.5, 2)}
# Few values, so that comparisons come out both ways.
FEW: dict[str, Any] = {"range": (0, 3), "integer": True}
# Whole numbers keep a quotient from rounding across an integer.
WHOLE: dict[str, Any] = {"range": (1, 100), "integer": True}
INTEGERS: dict[str, Any] = {"range": (1, 100), "dtype": "int32"}
SHIFTS: dict[str, Any] = {"range": (0, 16), "dtype": "int32"}

HALF_MATRIX = Tensor(256, 512)
SMALL_POSITIVE = Tensor(128, 512, **POSITIVE)


def _pair(layout: Layout, **values: Any) -> Case:
    return Case(*(Tensor(*shape, **values) for shape in layout))


def _arithmetic_cases(**values: Any) -> list[Case]:
    return [
        *(_pair(layout, **values) for layout in (ROW, OUTER, SAME, COLUMN, MIDDLE, PER_CHANNEL)),
        _pair(SHORT_ROW, dtype="float64", **values),
        _pair(SHORT_ROW, dtype="float16", **values).forward_only(),
    ]


def _basic_cases(**values: Any) -> list[Case]:
    return [
        _pair(SHORT_ROW, **values),
        _pair(SHORT_OUTER, **values).forward_only(),
        _pair(SHORT_SAME, **values),
    ]


def _broadcast(
    nd: str | None, np: str, *more: Case, backward: bool = False, **values: Any
) -> Operator:
    return Operator(
        nd=nd and f"broadcast_{nd}",
        np=np,
        backward=backward,
        cases=[*_basic_cases(**values), *more],
    )


class Broadcast(Category):
    """Two arrays, either of which may be stretched to the other's shape."""

    add = Operator(
        nd="broadcast_add",
        np="add",
        aliases=["nd.broadcast_plus"],
        backward=True,
        cases=[
            # A dense layer's bias.
            _pair(((512, 1024), (1, 1024))).forward_only(),
            *_arithmetic_cases(),
            # BERT's attention mask, added to the scores of every head and query.
            _pair(((2, 12, 64, 64), (2, 1, 1, 64))),
            _pair((TALL.shape, (16,))).forward_only(),
            _pair(((1, 512), (128, 512))).forward_only(),
            _pair((MATRIX.shape, (1, 1))).forward_only(),
            _pair(SHORT_ROW, dtype="int32"),
        ],
    )
    subtract = Operator(
        nd="broadcast_sub",
        np="subtract",
        aliases=["nd.broadcast_minus"],
        backward=True,
        cases=_arithmetic_cases(),
    )
    multiply = Operator(
        nd="broadcast_mul",
        np="multiply",
        backward=True,
        cases=[
            *_arithmetic_cases(),
            # A squeeze-and-excitation gate.
            _pair(((2, 64, 28, 28), (2, 64, 1, 1))),
            _pair(SHORT_ROW, dtype="int32"),
            # Only `mx.np` takes operands of two types.
            Case(HALF_MATRIX, Tensor(1, 512, dtype="float64")).only_in("np").forward_only(),
            Case(HALF_MATRIX, HALF_MATRIX.but(dtype="bool")).only_in("np").forward_only(),
        ],
    )
    divide = Operator(
        nd="broadcast_div",
        np="divide",
        aliases=["np.true_divide"],
        backward=True,
        cases=[*_arithmetic_cases(**POSITIVE), _pair(SHORT_ROW, **INTEGERS).only_in("np")],
    )
    mod = Operator(
        nd="broadcast_mod",
        np="mod",
        aliases=["np.remainder"],
        backward=True,
        cases=[*_basic_cases(**POSITIVE), _pair(SHORT_ROW, **INTEGERS)],
    )
    power = Operator(
        nd="broadcast_power",
        np="power",
        aliases=["np.pow"],
        backward=True,
        cases=_basic_cases(**POSITIVE),
    )
    maximum = _broadcast("maximum", "maximum", _pair(PER_CHANNEL), backward=True)
    minimum = _broadcast("minimum", "minimum", backward=True)
    hypot = _broadcast("hypot", "hypot", backward=True)

    equal = _broadcast("equal", "equal", _pair(SAME, dtype="int32"), **FEW)
    not_equal = _broadcast("not_equal", "not_equal", **FEW)
    greater = Operator(
        nd="broadcast_greater",
        np="greater",
        npx="broadcast_greater",
        cases=[*_basic_cases(), _pair(COLUMN).only_in("nd", "np")],
    )
    greater_equal = _broadcast("greater_equal", "greater_equal")
    less = _broadcast("lesser", "less")
    less_equal = _broadcast("lesser_equal", "less_equal")
    logical_and = _broadcast(
        "logical_and", "logical_and", _pair(SAME, dtype="bool").only_in("np"), **FEW
    )
    logical_or = _broadcast("logical_or", "logical_or", **FEW)
    logical_xor = _broadcast("logical_xor", "logical_xor", **FEW)

    arctan2 = Operator(np="arctan2", aliases=["np.atan2"], backward=True, cases=_basic_cases())
    copysign = _broadcast(None, "copysign", backward=True)
    fmax = _broadcast(None, "fmax", backward=True)
    fmin = _broadcast(None, "fmin", backward=True)
    fmod = _broadcast(None, "fmod", backward=True, **POSITIVE)
    floor_divide = _broadcast(None, "floor_divide", _pair(SHORT_ROW, **INTEGERS), **WHOLE)
    logaddexp = _broadcast(None, "logaddexp", backward=True)
    # NumPy takes only integer exponents, and MXNet only floats.
    ldexp = Operator(
        np="ldexp", numpy=False, expect=lambda x, n: x * 2**n, backward=True, cases=_basic_cases()
    )
    gcd = _broadcast(None, "gcd", **INTEGERS)
    lcm = _broadcast(None, "lcm", **INTEGERS)
    bitwise_and = _broadcast(None, "bitwise_and", dtype="int32")
    bitwise_or = _broadcast(None, "bitwise_or", dtype="int32")
    bitwise_xor = _broadcast(None, "bitwise_xor", dtype="int32")
    left_shift = Operator(np="bitwise_left_shift", numpy="left_shift", cases=_basic_cases(**SHIFTS))
    right_shift = Operator(
        np="bitwise_right_shift", numpy="right_shift", cases=_basic_cases(**SHIFTS)
    )


def _elementwise(nd: str, numpy: str, *more: Case, **values: Any) -> Operator:
    """Only `mx.nd` has these: the `mx.np` cases of equal shapes are in `Broadcast`."""
    cases = [
        _pair(SAME, **values),
        _pair((FEATURE_MAP.shape, FEATURE_MAP.shape), **values),
        _pair(SAME, dtype="float64", **values).forward_only(),
        _pair(SHORT_SAME, dtype="float16", **values).forward_only(),
    ]
    return Operator(nd=f"elemwise_{nd}", numpy=numpy, backward=True, cases=[*cases, *more])


class Elementwise(Category):
    """Arrays of one shape."""

    add = _elementwise(
        "add",
        "add",
        _pair(SAME, dtype="int32"),
        Case(MATRIX, MATRIX, out=Same(0)).forward_only(),
    )
    subtract = _elementwise("sub", "subtract")
    multiply = _elementwise("mul", "multiply", _pair(SAME, dtype="int32"))
    divide = _elementwise("div", "divide", **POSITIVE)
    add_n = Operator(
        nd="add_n",
        npx="add_n",
        aliases=["nd.ElementWiseSum"],
        expect=lambda *arrays: sum(arrays),
        backward=True,
        cases=[
            Case(*[HALF_MATRIX] * 4),
            Case(FEATURE_MAP, FEATURE_MAP).only_in("nd"),
            # Up to four inputs have a kernel each; more share a loop.
            Case(*[Tensor(128, 256)] * 16).only_in("nd"),
            Case(*[HALF_MATRIX.but(dtype="float64")] * 3).only_in("nd").forward_only(),
        ],
    )


def _scalar(
    name: str, *cases: Case, nd: str | None = None, aliases: Sequence[str] = ()
) -> Operator:
    return Operator(nd=nd or name, np=name, backward=True, aliases=aliases, cases=cases)


def _scalar_test(name: str, nd: str | None = None) -> Operator:
    return Operator(nd=nd or name, np=name, cases=[Case(MATRIX.but(**FEW), 1)])


def _other_types(number: float) -> list[Case]:
    return [
        Case(MATRIX.but(dtype="float64"), number).only_in("nd").forward_only(),
        Case(HALF_MATRIX.but(dtype="float16"), number).only_in("nd").forward_only(),
        Case(MATRIX.but(dtype="int32"), 3),
    ]


class Scalar(Category):
    """An array and a Python number. Where order matters, each side has its own kernel."""

    add = _scalar(
        "add", Case(MATRIX, 2.5), Case(FEATURE_MAP, 2.5).forward_only(), *_other_types(2.5)
    )
    subtract = _scalar("subtract", Case(MATRIX, 2.5), Case(2.5, MATRIX))
    multiply = _scalar(
        "multiply", Case(MATRIX, 2.5), Case(FEATURE_MAP, 2.5).forward_only(), *_other_types(2.5)
    )
    divide = _scalar(
        "divide",
        Case(MATRIX, 2.5),
        Case(2.5, MATRIX.but(**POSITIVE)),
        aliases=["nd.true_divide", "np.true_divide"],
    )
    mod = _scalar(
        "mod",
        Case(SMALL_POSITIVE, 0.75),
        Case(2.5, SMALL_POSITIVE),
        nd="modulo",
        aliases=["np.remainder"],
    )
    power = _scalar(
        "power",
        Case(SMALL_POSITIVE, 2.5),
        Case(SMALL_POSITIVE, 2).forward_only(),
        Case(2.5, SMALL_POSITIVE),
        aliases=["np.pow"],
    )
    maximum = _scalar("maximum", Case(MATRIX, 0.25))
    minimum = _scalar("minimum", Case(MATRIX, 0.25))

    equal = _scalar_test("equal")
    not_equal = _scalar_test("not_equal")
    greater = _scalar_test("greater")
    greater_equal = _scalar_test("greater_equal")
    less = _scalar_test("less", nd="lesser")
    less_equal = _scalar_test("less_equal", nd="lesser_equal")
    logical_and = _scalar_test("logical_and")
    logical_or = _scalar_test("logical_or")
    logical_xor = _scalar_test("logical_xor")

    arctan2 = Operator(np="arctan2", aliases=["np.atan2"], cases=[Case(SMALL_POSITIVE, 2.5)])
    copysign = Operator(np="copysign", cases=[Case(MATRIX, -1.0)])
    hypot = Operator(np="hypot", cases=[Case(SMALL_POSITIVE, 2.5)])
    fmod = Operator(np="fmod", cases=[Case(SMALL_POSITIVE, 0.75)])
    floor_divide = Operator(np="floor_divide", cases=[Case(SMALL_POSITIVE.but(**WHOLE), 7)])
    bitwise_and = Operator(np="bitwise_and", cases=[Case(MATRIX.but(dtype="int32"), 15)])
