"""Recurrent layers, and operators on batches of sequences."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Operator, Tensor

GATES = {"lstm": 4, "gru": 3, "rnn_tanh": 1, "rnn_relu": 1}
# Steps, batch, features.
SEQUENCES = Tensor(16, 8, 64)
TIME_MAJOR = Tensor(64, 32, 128)
BATCH_MAJOR = Tensor(32, 64, 128)
LENGTHS = Tensor(32, range=(1, 65), integer=True)
BY_TIME = Case(TIME_MAJOR, LENGTHS, use_sequence_length=True)
BY_BATCH = Case(BATCH_MAJOR, LENGTHS, use_sequence_length=True, axis=1).only_in("nd")


def _rnn(
    mode: str, data: Tensor = SEQUENCES, size: int = 128, layers: int = 1, **options: Any
) -> Case:
    _, batch, features = data.shape
    directions = 2 if options.get("bidirectional") else 1
    output = options.get("projection_size", size)
    widths = [features] + [directions * output] * (layers - 1)
    # Each gate has weights for the input and for the state, and a bias for each.
    count = sum(directions * GATES[mode] * size * (width + output + 2) for width in widths)
    if "projection_size" in options:
        count += layers * directions * size * output
    # Small weights keep the gates from saturating.
    parameters = data.but(shape=(count,), range=(-0.1, 0.1))
    states = [data.but(shape=(layers * directions, batch, output))]
    if mode == "lstm":
        states.append(data.but(shape=(layers * directions, batch, size)))
    return Case(data, parameters, *states, mode=mode, state_size=size, num_layers=layers, **options)


def _mask(data: Any, lengths: Any, axis: int = 0, value: float = 0, **_: Any) -> Any:
    for sequence, length in zip(data.swapaxes(0, 1 - axis), lengths, strict=True):
        sequence[int(length) :] = value
    return data


def _last(data: Any, lengths: Any, axis: int = 0, **_: Any) -> Any:
    return data.swapaxes(0, axis)[lengths.astype(int) - 1, range(len(lengths))]


def _reverse(data: Any, lengths: Any = None, **_: Any) -> Any:
    if lengths is None:
        return data[::-1]
    for sequence, length in zip(data.swapaxes(0, 1), lengths.astype(int), strict=True):
        sequence[:length] = sequence[:length][::-1]
    return data


class Recurrent(Category):
    """Recurrent layers, and operators on batches of sequences."""

    rnn = Operator(
        nd="RNN",
        npx="rnn",
        backward=True,
        cases=[
            _rnn("lstm"),
            _rnn("gru"),
            *(
                case.only_in("nd")
                for case in (
                    _rnn("rnn_tanh"),
                    _rnn("rnn_relu"),
                    _rnn("lstm").training().forward_only(),
                    _rnn("gru").training().forward_only(),
                    _rnn("lstm", size=64, bidirectional=True),
                    _rnn("gru", size=64, bidirectional=True),
                    _rnn("rnn_tanh", size=64, bidirectional=True),
                    _rnn("lstm", size=64, layers=2),
                    # On 1.6, its backward pass changes its result as it repeats.
                    _rnn("gru", size=64, layers=2, state_outputs=True).forward_only(),
                    # One stream, and one step of a decoder.
                    _rnn("lstm", Tensor(32, 1, 128)).forward_only(),
                    _rnn("lstm", Tensor(1, 32, 128), state_outputs=True).forward_only(),
                    # Without `state_outputs`, a projection crashes 1.9.1.
                    _rnn("lstm", projection_size=64, state_outputs=True)
                    .forward_only()
                    .only_on(">=1.7", "projection on a CPU"),
                    _rnn("lstm", SEQUENCES.but(dtype="float64"), size=64).forward_only(),
                )
            ),
        ],
    )
    sequence_mask = Operator(
        nd="SequenceMask",
        npx="sequence_mask",
        backward=True,
        expect=_mask,
        cases=[
            BY_TIME,
            BY_BATCH,
            Case(
                Tensor(2048, 64),
                LENGTHS.but(shape=(2048,)),
                use_sequence_length=True,
                axis=1,
                value=-10000,
            ).only_in("nd"),
        ],
    )
    sequence_last = Operator(
        nd="SequenceLast",
        npx="sequence_last",
        backward=True,
        expect=_last,
        cases=[
            # The work is in the one step that is kept, so that step is large.
            Case(
                Tensor(4, 256, 512),
                LENGTHS.but(shape=(256,), range=(1, 5)),
                use_sequence_length=True,
            ),
            BY_BATCH,
        ],
    )
    sequence_reverse = Operator(
        nd="SequenceReverse",
        npx="sequence_reverse",
        backward=True,
        expect=_reverse,
        cases=[BY_TIME, Case(TIME_MAJOR).only_in("nd")],
    )
