"""Inputs that many categories share."""

from .tensor import Tensor

VECTOR = Tensor(262144)
MATRIX = Tensor(512, 512)
TALL = Tensor(16384, 16)
WIDE = Tensor(16, 16384)
CUBE = Tensor(64, 64, 64)
# Batch, channels, height, width: a ResNet's second stage.
FEATURE_MAP = Tensor(4, 64, 28, 28)
# Batch, tokens, heads, head size: BERT-base's attention.
HEADS = Tensor(4, 128, 12, 64)
