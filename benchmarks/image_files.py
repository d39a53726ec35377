"""Fills that give the bytes of an encoded picture. MXNet's environment has no image encoder."""

from __future__ import annotations

import functools
import struct
import zlib
from collections.abc import Iterator
from typing import Any

from .core.tensor import Shape

_QUANTISER = 8
_END_OF_BLOCK, _SIXTEEN_ZEROS = 0x00, 0xF0
# Every Huffman code of a table has one length, so a symbol's code is its place in the list.
_DC_BITS, _DC_SYMBOLS = 4, list(range(12))
_AC_BITS = 8
_AC_SYMBOLS = [
    _END_OF_BLOCK,
    _SIXTEEN_ZEROS,
    *(zeros << 4 | size for zeros in range(16) for size in range(1, 11)),
]
_ZIGZAG = sorted(range(64), key=lambda i: (sum(divmod(i, 8)), i if sum(divmod(i, 8)) % 2 else -i))


def png(rng: Any, shape: Shape) -> Any:
    """An RGB PNG file, with each row stored as its difference from the row above."""
    import numpy

    height, width, _ = shape
    rows = _picture(rng, shape).astype("uint8").reshape(height, -1)
    differences = numpy.diff(rows, axis=0, prepend=numpy.uint8(0))
    chunks = [
        b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(numpy.insert(differences, 0, 2, axis=1).tobytes()),
        b"IEND",
    ]
    body = b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
    return list(b"\x89PNG\r\n\x1a\n" + body)


def jpeg(rng: Any, shape: Shape) -> Any:
    """A baseline JPEG file with 4:2:0 colour. Its height and width are multiples of 16."""
    height, width, _ = shape
    segments = [
        (0xDB, bytes([0, *[_QUANTISER] * 64])),
        (0xC0, struct.pack(">BHH10B", 8, height, width, 3, 1, 0x22, 0, 2, 0x11, 0, 3, 0x11, 0)),
        (0xC4, _huffman_table(0x00, _DC_BITS, _DC_SYMBOLS)),
        (0xC4, _huffman_table(0x10, _AC_BITS, _AC_SYMBOLS)),
        (0xDA, bytes([3, 1, 0, 2, 0, 3, 0, 0, 63, 0])),
    ]
    header = b"".join(struct.pack(">BBH", 0xFF, tag, len(s) + 2) + s for tag, s in segments)
    bits = "".join(_scan(_picture(rng, shape) - 128))
    bits += "1" * (-len(bits) % 8)
    scan = int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\x00")
    return list(b"\xff\xd8" + header + scan + b"\xff\xd9")


def _picture(rng: Any, shape: Shape) -> Any:
    """Waves under a little noise: pure noise would not compress as a photograph does."""
    import numpy

    y, x, channel = numpy.indices(shape)
    return 128 + 40 * numpy.sin(y / 9 + channel) * numpy.cos(x / 13) + rng.uniform(-6, 6, shape)


def _huffman_table(name: int, bits: int, symbols: list[int]) -> bytes:
    counts = [len(symbols) if length == bits else 0 for length in range(1, 17)]
    return bytes([name, *counts, *symbols])


def _scan(planes: Any) -> Iterator[str]:
    """The bits of a picture whose channels are luma and the two colour differences."""
    import numpy

    frequency, position = numpy.indices((8, 8))
    cosines = numpy.cos((2 * position + 1) * frequency * numpy.pi / 16) / 2
    cosines[0] /= numpy.sqrt(2)
    previous = [0, 0, 0]
    for top in range(0, planes.shape[0], 16):
        for left in range(0, planes.shape[1], 16):
            tile = planes[top : top + 16, left : left + 16]
            blocks = [(0, tile[y : y + 8, x : x + 8, 0]) for y in (0, 8) for x in (0, 8)]
            blocks += [(plane, tile[::2, ::2, plane]) for plane in (1, 2)]
            for plane, block in blocks:
                spectrum = numpy.rint(cosines @ block @ cosines.T / _QUANTISER).astype(int)
                mean, *details = spectrum.ravel()[_ZIGZAG].tolist()
                yield from _block(mean - previous[plane], details)
                previous[plane] = mean


def _block(mean_step: int, details: list[int]) -> Iterator[str]:
    yield f"{mean_step.bit_length():0{_DC_BITS}b}" + _amplitude(mean_step)
    zeros = 0
    for value in details:
        if value:
            yield _ac_code(_SIXTEEN_ZEROS) * (zeros // 16)
            yield _ac_code(zeros % 16 << 4 | value.bit_length()) + _amplitude(value)
        zeros = 0 if value else zeros + 1
    if zeros:
        yield _ac_code(_END_OF_BLOCK)


@functools.cache
def _ac_code(symbol: int) -> str:
    return f"{_AC_SYMBOLS.index(symbol):0{_AC_BITS}b}"


@functools.cache
def _amplitude(value: int) -> str:
    size = value.bit_length()
    return f"{value if value > 0 else value + (1 << size) - 1:0{size}b}" if size else ""
