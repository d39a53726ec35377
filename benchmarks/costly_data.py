"""Ordinary operators on data that makes them slow: very large outputs, and subnormal numbers."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Indices, Operator, Tensor, Via

# 33.9 MB of float32: just over the 32 MiB from which glibc maps every block anew.
ROWS, COLUMNS = 8280, 1024
# The least normal float32 is 1.2e-38.
SUBNORMAL = (-1e-39, 1e-39)


class LargeOutputs(Category):
    """Outputs of over 32 MB. A build without a memory pool pays their page faults in every call."""

    ones = Operator(nd="ones", np="ones", cases=[Case((ROWS, COLUMNS), dtype="float32")])
    add_scalar = Operator(
        nd=Via("_internal._plus_scalar", lambda data, scalar: Case(data, scalar=scalar)),
        np="add",
        cases=[Case(Tensor(ROWS, COLUMNS), 2)],
    )
    take = Operator(
        nd="take",
        numpy="take",
        cases=[Case(Tensor(64, COLUMNS), Indices(ROWS, below=64, dtype="int32"), axis=0)],
    )


def _only_the_bias(data: Any, weight: Any, bias: Any, **options: Any) -> Any:
    import numpy

    if "kernel" not in options:
        return numpy.broadcast_to(bias, (len(data), len(bias)))
    return numpy.broadcast_to(bias[:, None, None], (len(data), len(bias), *data.shape[2:]))


class Subnormals(Category):
    """Weights that have decayed to subnormal numbers, which some CPUs multiply very slowly.

    A build may flush them to zero. A bias of ordinary size keeps the outputs equal either way.
    """

    convolution = Operator(
        nd="Convolution",
        npx="convolution",
        expect=_only_the_bias,
        cases=[
            Case(
                Tensor(1, 16, 14, 14),
                Tensor(16, 16, 3, 3, range=SUBNORMAL),
                Tensor(16),
                kernel=(3, 3),
                pad=(1, 1),
                num_filter=16,
                no_bias=False,
            )
        ],
    )
    fully_connected = Operator(
        nd="FullyConnected",
        npx="fully_connected",
        expect=_only_the_bias,
        cases=[
            Case(
                Tensor(8, 256),
                Tensor(128, 256, range=SUBNORMAL),
                Tensor(128),
                num_hidden=128,
                no_bias=False,
            )
        ],
    )
    layer_norm = Operator(
        nd="LayerNorm",
        expect=_only_the_bias,
        cases=[Case(Tensor(64, 256), Tensor(256, range=SUBNORMAL), Tensor(256))],
    )
