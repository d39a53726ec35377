"""The fused matrix products of multi-head and sliding-window attention."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor

# Batch, tokens, heads, head size.
WINDOWED = Tensor(1, 128, 4, 32)
DILATION = Tensor(4, dtype="int32", range=(1, 3))
# Each token sees 8 to either side, or only the 8 before it.
SYMMETRIC_SCORES = Tensor(1, 128, 4, 17)
CAUSAL_SCORES = Tensor(1, 128, 4, 9)


def _split(data: Any, heads: int, parts: int) -> Any:
    """The interleaved projections, each as (batch * heads, tokens, head size)."""
    tokens, batch, _ = data.shape
    return data.reshape(tokens, batch * heads, parts, -1).transpose(2, 1, 0, 3)


def _scores(queries: Any, keys: Any) -> Any:
    return queries @ keys.swapaxes(1, 2) / queries.shape[2] ** 0.5


def _self_scores(data: Any, heads: int) -> Any:
    queries, keys, _ = _split(data, heads, 3)
    return _scores(queries, keys)


def _cross_scores(queries: Any, keys_values: Any, heads: int) -> Any:
    return _scores(_split(queries, heads, 1)[0], _split(keys_values, heads, 2)[0])


def _context(data: Any, weights: Any, heads: int, parts: int) -> Any:
    context = weights @ _split(data, heads, parts)[-1]
    return context.swapaxes(0, 1).reshape(weights.shape[1], data.shape[1], -1)


class Attention(Category):
    """Multi-head attention on interleaved projections, and sliding-window attention."""

    # Tokens, batch, projections: BERT-base on one sentence, then a batch of short ones.
    selfatt_qk = Operator(
        nd="contrib.interleaved_matmul_selfatt_qk",
        npx="interleaved_matmul_selfatt_qk",
        backward=True,
        expect=_self_scores,
        cases=[
            Case(Tensor(128, 1, 2304), heads=12),
            Case(Tensor(16, 16, 768), heads=8).only_in("nd"),
        ],
    )
    selfatt_valatt = Operator(
        nd="contrib.interleaved_matmul_selfatt_valatt",
        npx="interleaved_matmul_selfatt_valatt",
        backward=True,
        expect=lambda data, weights, heads: _context(data, weights, heads, parts=3),
        cases=[
            Case(Tensor(128, 1, 2304), Tensor(12, 128, 128), heads=12),
            Case(Tensor(16, 16, 768), Tensor(128, 16, 16), heads=8).only_in("nd"),
        ],
    )
    # A whole target sentence, then one step of decoding.
    encdec_qk = Operator(
        nd="contrib.interleaved_matmul_encdec_qk",
        npx="interleaved_matmul_encdec_qk",
        backward=True,
        expect=_cross_scores,
        cases=[
            Case(Tensor(48, 4, 512), Tensor(64, 4, 1024), heads=8),
            Case(Tensor(1, 8, 512), Tensor(64, 8, 1024), heads=8).only_in("nd").forward_only(),
        ],
    )
    encdec_valatt = Operator(
        nd="contrib.interleaved_matmul_encdec_valatt",
        npx="interleaved_matmul_encdec_valatt",
        backward=True,
        expect=lambda data, weights, heads: _context(data, weights, heads, parts=2),
        cases=[
            Case(Tensor(64, 4, 1024), Tensor(32, 48, 64), heads=8),
            Case(Tensor(64, 8, 1024), Tensor(64, 1, 64), heads=8).only_in("nd").forward_only(),
        ],
    )
    sldwin_score = Operator(
        nd="contrib.sldwin_atten_score",
        npx="sldwin_atten_score",
        backward=True,
        cases=[
            Case(WINDOWED, WINDOWED, DILATION, w=8, symmetric=True),
            Case(WINDOWED, WINDOWED, DILATION, w=8, symmetric=False).only_in("nd").forward_only(),
        ],
    )
    sldwin_context = Operator(
        nd="contrib.sldwin_atten_context",
        npx="sldwin_atten_context",
        backward=True,
        cases=[
            Case(SYMMETRIC_SCORES, WINDOWED, DILATION, w=8, symmetric=True),
            Case(CAUSAL_SCORES, WINDOWED, DILATION, w=8, symmetric=False)
            .only_in("nd")
            .forward_only(),
        ],
    )
    sldwin_mask_like = Operator(
        nd="contrib.sldwin_atten_mask_like",
        npx="sldwin_atten_mask_like",
        cases=[
            Case(
                Tensor(2, 512, 4, 33),
                DILATION,
                Tensor(2, dtype="int32", range=(256, 513)),
                w=16,
                symmetric=True,
            )
        ],
    )
