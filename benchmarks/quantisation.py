"""Operators that convert to and from 8-bit integers, and the layers that compute in them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .core import Case, Category, Indices, Operator, Tensor, Via
from .core.shapes import FEATURE_MAP, MATRIX
from .core.tensor import Shape

# The wheels have oneDNN from 1.7. Most layers have no other kernel for the CPU.
ONEDNN = (">=1.7", "oneDNN")
PADDED_WEIGHTS = (">2.0.0b1", "oneDNN's layout of the weights outgrows their array", "avx512_vnni")
# The integer that stands for 1.0. The oneDNN kernels add a half to it.
LEVELS = {"int8": 127, "uint8": 255, "int32": 2**31 - 1}


def _levels(rng: Any, shape: Shape, low: int, high: int) -> Any:
    """Values up to 1 that round to the same level on either scale (see `LEVELS`)."""
    values = (rng.integers(low + 1, high, shape) + rng.uniform(-0.2, 0.2, shape)) / (high + 0.25)
    values.flat[:2] = 0, 1
    return values


def signed(rng: Any, shape: Shape) -> Any:
    return _levels(rng, shape, -127, 127)


def unsigned(rng: Any, shape: Shape) -> Any:
    return _levels(rng, shape, 0, 255)


def sums(rng: Any, shape: Shape) -> Any:
    """`signed`, on the scale of int32."""
    return signed(rng, shape) * (2**31 - 256)


def one(rng: Any, shape: Shape) -> Any:
    return [1]


def bell(rng: Any, shape: Shape) -> Any:
    """A histogram of normally distributed activations."""
    import numpy

    return numpy.histogram(rng.normal(size=100_000), shape[0], (-4, 4))[0]


def edges(rng: Any, shape: Shape) -> Any:
    import numpy

    return numpy.linspace(-4, 4, shape[0])


def _int8(*shape: int) -> Tensor:
    """Seven bits: without VNNI, pairs of products are summed in 16 bits and would saturate."""
    return Tensor(*shape, dtype="int8", range=(-63, 64))


def _uint8(*shape: int) -> Tensor:
    return Tensor(*shape, dtype="uint8")


def _scalar(value: float) -> Tensor:
    return Tensor(1, dtype="float32", range=(value, value))


def _bounds(dtype: str | None) -> list[Tensor]:
    return [_scalar(0 if dtype == "uint8" else -1), _scalar(1)]


def _with_bounds(*arrays: Tensor, **options: Any) -> Case:
    """Adds the real range of each integer array, which would only clutter the cases' names."""
    bounds = [bound for array in arrays if not array.is_float for bound in _bounds(array.dtype)]
    return Case(*arrays, *bounds, **options)


def _with_output_bounds(data: Tensor, out_type: str) -> Case:
    return Case(data, *_bounds(out_type), out_type=out_type)


def _apis(
    name: str,
    translate: Callable[..., Case] = _with_bounds,
    only_on: tuple[str, str] | None = None,
) -> dict[str, Any]:
    """The `nd` and `npx` fields of an operator that has one name in both."""
    return {
        "nd": Via(f"contrib.{name}", translate, only_on=only_on),
        "npx": Via(name, translate, only_on=only_on),
    }


def _quantise(data: Any, out_type: str = "int8", **calibration: float) -> Any:
    return (data * LEVELS[out_type]).round().astype(out_type)


def _dense(data: Any, weight: Any, **options: Any) -> Any:
    return (data.astype("float64") @ weight.T.astype("float64")).astype("int32")


def _convolve(
    data: Any, weight: Any, pad: Shape = (0, 0), stride: Shape = (1, 1), **options: Any
) -> Any:
    import numpy

    padded = numpy.pad(data.astype("float64"), [(n, n) for n in (0, 0, *pad)])
    windows = numpy.lib.stride_tricks.sliding_window_view(padded, weight.shape[2:], (2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1]]
    return numpy.einsum("nchwyx,fcyx->nfhw", windows, weight, optimize=True).astype("int32")


def _concatenate(*arrays: Any, dim: int) -> Any:
    import numpy

    return numpy.concatenate(arrays, dim)


def _convolution(data: Tensor, weight: Tensor, **options: Any) -> Case:
    filters, _, *kernel = weight.shape
    layout = {"kernel": tuple(kernel), "num_filter": filters, "no_bias": True}
    case = _with_bounds(data, weight, **layout, **options)
    return case.fault("==1.7.0", "oneDNN can't read the CPU's topology", cpu="AuthenticAMD avx512f")


def _fully_connected(data: Tensor, weight: Tensor, **options: Any) -> Case:
    return _with_bounds(data, weight, num_hidden=weight.shape[0], no_bias=True, **options)


def _concat(*arrays: Tensor, dim: int) -> Case:
    """Left to itself, MXNet counts the bounds as arrays to join."""
    return _with_bounds(*arrays, dim=dim, num_args=len(arrays))


def _batch_norm(data: Tensor) -> Case:
    """Adds gamma, beta, mean and variance, and the output's calibrated range."""
    statistics = [Tensor(data.shape[1], dtype="float32", range=(0.5, 1))] * 4
    return _with_bounds(data, *statistics, min_calib_range=-3, max_calib_range=3)


def _lstm(data: Tensor, state_size: int, num_layers: int) -> Case:
    """Adds the weights, both states, and the data's scale and shift."""
    _, batch, width = data.shape
    inputs = width + (num_layers - 1) * state_size
    count = 4 * state_size * (inputs + num_layers * (state_size + 2))
    weights = Tensor(count, dtype="float32", range=(-0.1, 0.1))
    state = Tensor(num_layers, batch, state_size, dtype="float32")
    arrays = (data, weights, state, state, _scalar(64), _scalar(64))
    case = Case(*arrays, mode="lstm", state_size=state_size, num_layers=num_layers)
    return case.fault(">=1.9", "oneDNN can't reorder the weights", cpu="avx512_vnni")


SIGNED = FEATURE_MAP.but(dtype="float32", fill=signed)
UNSIGNED = FEATURE_MAP.but(dtype="float32", fill=unsigned)
# Steps, batch, features: an LSTM's input. `quantize_asym` crashes on a feature map.
SEQUENCE = Tensor(32, 16, 512, dtype="float32", fill=unsigned)
SUMS = FEATURE_MAP.but(dtype="int32", fill=sums)
INT8 = _int8(*FEATURE_MAP.shape)
UINT8 = _uint8(*FEATURE_MAP.shape)
WEIGHTS = MATRIX.but(dtype="float32", fill=signed)
CALIBRATED = {"min_calib_range": -1, "max_calib_range": 1}


class Quantisation(Category):
    """Conversions, 8-bit layers and intgemm's matrix product."""

    quantize = Operator(
        nd=Via("contrib.quantize", _with_output_bounds),
        npx=Via("contrib_quantize", _with_output_bounds),
        expect=_quantise,
        cases=[Case(SIGNED, out_type="int8"), Case(UNSIGNED, out_type="uint8").only_in("nd")],
    )
    quantize_v2 = Operator(
        nd="contrib.quantize_v2",
        npx="contrib_quantize_v2",
        expect=_quantise,
        cases=[
            Case(SIGNED, **CALIBRATED),
            Case(SIGNED),
            Case(WEIGHTS, **CALIBRATED).only_in("nd"),
            Case(UNSIGNED, out_type="uint8", min_calib_range=0, max_calib_range=1).only_in("nd"),
        ],
    )
    quantize_asym = Operator(
        nd="contrib.quantize_asym",
        cases=[Case(SEQUENCE), Case(SEQUENCE, min_calib_range=0, max_calib_range=1)],
    )
    dequantize = Operator(
        nd=Via("contrib.dequantize", _with_bounds),
        expect=lambda data: data.astype("float32") / LEVELS[data.dtype.name],
        # The two scales of int8 differ by 1 in 255.
        tolerance=4e-3,
        cases=[Case(INT8), Case(UINT8), Case(_int8(*MATRIX.shape))],
    )
    requantize = Operator(
        **_apis("requantize"),
        expect=lambda data, **calibration: _quantise(data / LEVELS["int32"]),
        cases=[Case(SUMS, **CALIBRATED), Case(SUMS).only_in("nd")],
    )
    calibrate_entropy = Operator(
        nd="contrib.calibrate_entropy",
        npx="contrib_calibrate_entropy",
        cases=[
            Case(
                Tensor(501, dtype="float32", fill=bell),
                Tensor(502, dtype="float32", fill=edges),
            )
        ],
    )

    conv = Operator(
        **_apis("quantized_conv", _convolution, ONEDNN),
        expect=_convolve,
        cases=[
            Case(_uint8(1, 64, 28, 28), _int8(64, 64, 3, 3), pad=(1, 1)),
            Case(_int8(1, 32, 14, 14), _int8(16, 32, 3, 3), pad=(1, 1))
            .only_on(">=2.0.0b1", "int8 data")
            .only_in("nd"),
            Case(_uint8(4, 256, 7, 7), _int8(128, 256, 3, 3)).only_in("nd"),
            Case(_uint8(1, 256, 14, 14), _int8(512, 256, 1, 1)).only_in("nd"),
            Case(_uint8(1, 3, 32, 32), _int8(16, 3, 7, 7), stride=(2, 2)).only_in("nd"),
        ],
    )
    fully_connected = Operator(
        **_apis("quantized_fully_connected", _fully_connected, ONEDNN),
        expect=_dense,
        cases=[
            Case(_uint8(64, 512), _int8(512, 512)),
            Case(_int8(64, 512), _int8(512, 512)).fault(*PADDED_WEIGHTS).only_in("nd"),
            Case(_uint8(1, 1024), _int8(1000, 1024)).fault(*PADDED_WEIGHTS).only_in("nd"),
            Case(_uint8(2, 64, 256), _int8(768, 256), flatten=False).only_in("nd"),
        ],
    )
    pooling = Operator(
        **_apis("quantized_pooling", only_on=ONEDNN),
        cases=[
            Case(_uint8(1, 64, 28, 28), kernel=(3, 3), stride=(2, 2), pool_type="max"),
            # An odd window has no average that is a tie.
            Case(_int8(1, 64, 28, 28), kernel=(3, 3), stride=(2, 2), pool_type="avg").only_in("nd"),
            Case(_uint8(4, 512, 7, 7), kernel=(7, 7), pool_type="avg", global_pool=True).only_in(
                "nd"
            ),
        ],
    )
    act = Operator(
        **_apis("quantized_act", only_on=ONEDNN),
        expect=lambda data, act_type: data.clip(0),
        cases=[Case(INT8, act_type="relu"), Case(_uint8(512, 512), act_type="relu").only_in("nd")],
    )
    batch_norm = Operator(
        nd=Via("contrib.quantized_batch_norm", _batch_norm, only_on=ONEDNN),
        cases=[Case(_int8(1, 64, 28, 28)), Case(_uint8(1, 64, 28, 28))],
    )
    batch_norm_relu = Operator(
        nd=Via("contrib.quantized_batch_norm_relu", _batch_norm),
        cases=[Case(_int8(1, 64, 28, 28)), Case(_uint8(1, 64, 28, 28))],
    )
    rnn = Operator(
        nd=Via("contrib.quantized_rnn", _lstm, only_on=ONEDNN),
        cases=[
            Case(_uint8(16, 16, 128), state_size=128, num_layers=1),
            Case(_uint8(32, 1, 64), state_size=128, num_layers=2),
        ],
    )
    elemwise_add = Operator(
        **_apis("quantized_elemwise_add", only_on=ONEDNN),
        # The int32 sums are scaled in float32.
        tolerance=1e-3,
        cases=[Case(INT8, INT8), Case(UINT8, INT8, **CALIBRATED).only_in("nd")],
    )
    broadcast_add = Operator(
        **_apis("quantized_npi_add"),
        tolerance=1e-3,
        cases=[Case(INT8, INT8), Case(INT8, _int8(1, 64, 1, 1), **CALIBRATED).only_in("nd")],
    )
    elemwise_mul = Operator(
        **_apis("quantized_elemwise_mul"),
        cases=[
            Case(INT8, INT8).fault(">=1.7, <2", "shape inference drops the outputs"),
            Case(INT8, INT8, enable_float_output=True).only_in("npx"),
        ],
    )
    embedding = Operator(
        **_apis("quantized_embedding"),
        expect=lambda words, table, **sizes: table[words.astype(int)],
        cases=[
            Case(Indices(32, 128, below=4096), _int8(4096, 256), input_dim=4096, output_dim=256)
        ],
    )
    concat = Operator(
        nd=Via("contrib.quantized_concat", _concat, only_on=ONEDNN),
        expect=_concatenate,
        cases=[Case(UINT8, UINT8, dim=1), Case(INT8, INT8, dim=3)],
    )
    flatten = Operator(
        **_apis("quantized_flatten"),
        expect=lambda data: data.reshape(len(data), -1),
        cases=[Case(INT8)],
    )
    reshape = Operator(
        nd=Via("contrib.quantized_reshape", _with_bounds),
        npx=Via("quantized_reshape", lambda data, shape: _with_bounds(data, newshape=shape)),
        expect=lambda data, shape: data.reshape(shape),
        cases=[Case(INT8, shape=(256, 784))],
    )
    transpose = Operator(
        **_apis("quantized_transpose"),
        expect=lambda data, axes: data.transpose(axes),
        cases=[
            Case(_int8(4, 128, 12, 64), axes=(0, 2, 1, 3)),
            Case(UINT8, axes=(0, 2, 3, 1)).only_in("nd"),
        ],
    )

    intgemm_maxabsolute = Operator(
        nd="contrib.intgemm_maxabsolute",
        npx="intgemm_maxabsolute",
        expect=lambda data: abs(data).max(),
        cases=[Case(Tensor(1024, 1024, dtype="float32"))],
    )
    intgemm_prepare_data = Operator(
        **_apis("intgemm_prepare_data", lambda data: Case(data, _scalar(1))),
        expect=_quantise,
        cases=[Case(WEIGHTS)],
    )
    # Prepared weights are in an order that depends on the CPU, so NumPy can't check these three.
    intgemm_prepare_weight = Operator(
        nd="contrib.intgemm_prepare_weight",
        npx="intgemm_prepare_weight",
        cases=[
            Case(WEIGHTS, Tensor(1, dtype="float32", fill=one)),
            Case(_int8(512, 512), already_quantized=True).only_in("nd"),
        ],
    )
    intgemm_take_weight = Operator(
        nd="contrib.intgemm_take_weight",
        npx="intgemm_take_weight",
        cases=[Case(_int8(4096, 512), Indices(1024, below=4096, dtype="int32"))],
    )
    intgemm_fully_connected = Operator(
        nd="contrib.intgemm_fully_connected",
        npx="intgemm_fully_connected",
        cases=[
            Case(
                Tensor(64, 512, dtype="float32", fill=signed),
                _int8(512, 512),
                Tensor(1, dtype="float32", range=(0.5, 1)),
                Tensor(512, dtype="float32"),
                num_hidden=512,
            ),
            Case(
                _int8(8, 1024), _int8(1024, 1024), num_hidden=1024, no_bias=True, out_type="int32"
            ).only_in("nd"),
        ],
    )
