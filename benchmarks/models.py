"""Whole models, in which operators hand each other layouts and buffers.

Each is a small member of its family, so that a call takes milliseconds.
"""

from __future__ import annotations

from typing import Any

from .core import Category, Indices, Model, Tensor
from .core.model_blocks import Arrays, block_of, layers, sequence

WORDS, ITEMS = 1000, 20_000


def _convolution(channels: int, size: int, stride: int = 1, groups: int = 1) -> list[Any]:
    nn = layers().nn
    convolution = nn.Conv2D(channels, size, stride, size // 2, groups=groups, use_bias=False)
    return [convolution, nn.BatchNorm()]


def _activated(channels: int, size: int, stride: int = 1, groups: int = 1) -> Any:
    return sequence(*_convolution(channels, size, stride, groups), layers().nn.Activation("relu"))


def _residual_unit(channels: int, stride: int) -> Any:
    def forward(F: Arrays, unit: Any, x: Any) -> Any:
        return unit.relu(unit.body(x) + (unit.shortcut(x) if stride > 1 else x))

    return block_of(
        forward,
        body=sequence(_activated(channels, 3, stride), *_convolution(channels, 3)),
        shortcut=sequence(*_convolution(channels, 1, stride)) if stride > 1 else None,
        relu=layers().nn.Activation("relu"),
    )


def resnet() -> Any:
    nn = layers().nn
    units = [_residual_unit(*unit) for unit in ((16, 1), (32, 2), (32, 1))]
    stem = [_activated(16, 3), nn.MaxPool2D(3, 2, 1)]
    return sequence(*stem, *units, nn.GlobalAvgPool2D(), nn.Dense(10))


def mobilenet() -> Any:
    nn, parts, channels = layers().nn, [_activated(16, 3, 2)], 16
    for wider, stride in ((32, 1), (64, 2), (64, 1)):
        parts += [_activated(channels, 3, stride, groups=channels), _activated(wider, 1)]
        channels = wider
    return sequence(*parts, nn.GlobalAvgPool2D(), nn.Dense(10))


def ssd() -> Any:
    """Class scores and box offsets for four anchors at each place of three feature maps."""
    nn, anchors, classes = layers().nn, 4, 6

    def forward(F: Arrays, net: Any, x: Any) -> Any:
        x, scores, boxes = net.stem(x), [], []
        for stage, score, box in zip(net.stages, net.scores, net.boxes, strict=True):
            x = stage(x)
            scores.append(score(x).transpose((0, 2, 3, 1)).reshape((1, -1, classes)))
            boxes.append(box(x).transpose((0, 2, 3, 1)).reshape((1, -1, 4)))
        return F.softmax(F.concat(scores, axis=1)), F.concat(boxes, axis=1)

    def heads(values: int) -> Any:
        return sequence(*(nn.Conv2D(anchors * values, 3, padding=1) for _ in range(3)))

    return block_of(
        forward,
        stem=sequence(nn.Conv2D(16, 3, 2, 1, activation="relu"), nn.MaxPool2D()),
        stages=sequence(*(nn.Conv2D(32, 3, step, 1, activation="relu") for step in (1, 2, 2))),
        scores=heads(classes),
        boxes=heads(4),
    )


def lstm() -> Any:
    """A word-level language model. Its input is steps by batch."""
    nn, width = layers().nn, 128

    def forward(F: Arrays, net: Any, words: Any) -> Any:
        state = F.zeros((2, 4, width))
        outputs, _ = net.lstm(net.embedding(words), [state, state])
        return net.decoder(outputs)

    return block_of(
        forward,
        embedding=nn.Embedding(WORDS, width),
        lstm=layers().rnn.LSTM(width, num_layers=2, input_size=width),
        decoder=nn.Dense(WORDS, flatten=False),
    )


def _encoder_layer(length: int, width: int, heads: int) -> Any:
    nn = layers().nn

    def forward(F: Arrays, layer: Any, x: Any) -> Any:
        query, key, value = (
            project(x).reshape((length, heads, -1)).transpose((1, 0, 2))
            for project in layer.projections
        )
        scores = F.batch_dot(query, key, transpose_b=True) * (heads / width) ** 0.5
        mixed = F.batch_dot(F.softmax(scores), value).transpose((1, 0, 2))
        x = layer.first_norm(x + layer.output(mixed.reshape((1, length, width))))
        return layer.second_norm(x + layer.feed_forward(x))

    return block_of(
        forward,
        projections=sequence(*(nn.Dense(width, flatten=False) for _ in range(3))),
        output=nn.Dense(width, flatten=False),
        first_norm=nn.LayerNorm(),
        feed_forward=sequence(
            nn.Dense(4 * width, "relu", flatten=False), nn.Dense(width, flatten=False)
        ),
        second_norm=nn.LayerNorm(),
    )


def transformer() -> Any:
    encoder = [_encoder_layer(64, 128, heads=4) for _ in range(2)]
    return sequence(layers().nn.Embedding(WORDS, 128), *encoder)


def recommender() -> Any:
    """Pooled look-ups in two tables, their product, and a small perceptron."""
    nn = layers().nn

    def forward(F: Arrays, net: Any, history: Any, features: Any) -> Any:
        user, item = net.users(history).sum(axis=1), net.items(features).sum(axis=1)
        return net.top(F.concat([user, item, user * item], axis=1))

    return block_of(
        forward,
        users=nn.Embedding(ITEMS, 16),
        items=nn.Embedding(ITEMS, 16),
        top=sequence(nn.Dense(64, "relu"), nn.Dense(1, "sigmoid")),
    )


IMAGE = [Tensor(1, 3, 96, 96)]


class Models(Category):
    """Six kinds of model: imperative, hybridized, static and fused, in inference and training."""

    resnet = Model(
        resnet,
        inputs=IMAGE,
        quick=True,
        operators=["Convolution", "BatchNorm", "elemwise_add", "_npi_add", "Activation", "Pooling"],
    )
    mobilenet = Model(mobilenet, inputs=IMAGE, operators=["Convolution", "BatchNorm", "Activation"])
    ssd = Model(
        ssd,
        inputs=IMAGE,
        operators=["Convolution", "Pooling", "Activation", "transpose", "softmax", "Concat"],
    )
    lstm = Model(
        lstm,
        inputs=[Indices(16, 4, below=WORDS)],
        operators=["RNN", "FullyConnected", "Embedding"],
    )
    transformer = Model(
        transformer,
        inputs=[Indices(1, 64, below=WORDS)],
        quick=True,
        operators=["FullyConnected", "batch_dot", "softmax", "LayerNorm", "transpose"],
    )
    recommender = Model(
        recommender,
        inputs=[Indices(128, 32, below=ITEMS), Indices(128, 8, below=ITEMS)],
        operators=["Embedding", "sum", "_npi_sum", "FullyConnected", "sgd_update"],
    )
