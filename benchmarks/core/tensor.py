"""The description of one input array."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Shape = tuple[int, ...]
Fill = Callable[[Any, Shape], Any]


@dataclass(frozen=True, init=False)
class Tensor:
    """An input array, described and not yet made.

    Values are uniform in `range`, whose upper end is left out: by default [-1, 1) for floats and
    [0, 100) for integers. `fill(rng, shape)` returns a NumPy array to use instead. `dtype=None` is
    float32, or what `--dtype` asks for. `storage` is "csr" or "row_sparse" (keeping `density` of
    the elements or rows), or "host" for a NumPy array. A `constant` gets no gradient.
    """

    shape: Shape
    dtype: str | None
    range: tuple[float, float] | None
    integer: bool
    fill: Fill | None
    storage: str | None
    density: float
    constant: bool

    def __init__(
        self,
        *shape: int,
        dtype: str | None = None,
        range: tuple[float, float] | None = None,
        integer: bool = False,
        fill: Fill | None = None,
        storage: str | None = None,
        density: float = 1.0,
        constant: bool = False,
    ) -> None:
        vars(self).update(
            shape=shape,
            dtype=dtype,
            range=range,
            integer=integer,
            fill=fill,
            storage=storage,
            density=density,
            constant=constant,
        )

    def but(self, **changes: Any) -> Tensor:
        """A copy with some fields changed: `MATRIX.but(dtype="float64")`."""
        fields = vars(self) | changes
        return Tensor(*fields.pop("shape"), **fields)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def byte_count(self, default_dtype: str) -> int:
        bits = re.sub(r"\D", "", self.dtype or default_dtype)
        return self.size * int(bits or 8) // 8

    @property
    def is_float(self) -> bool:
        return self.dtype is None or self.dtype.startswith("float")

    @property
    def takes_gradient(self) -> bool:
        return self.is_float and not (self.integer or self.constant or self.storage == "host")

    @property
    def label(self) -> str:
        """Every field that differs from its default, so that an edited input has a new name."""
        parts = ["x".join(map(str, self.shape)) or "scalar"]
        if self.dtype:
            parts.append(self.dtype)
        if self.storage:
            parts.append(self.storage)
        if self.density != 1:
            parts.append(f"{self.density * 100:g}%")
        if self.fill:
            parts.append(self.fill.__name__)
        if self.integer and self.is_float:
            parts.append("whole")
        if self.constant:
            parts.append("const")
        bounds = f"[{self.range[0]},{self.range[1]})" if self.range else ""
        return ":".join(parts) + bounds


class Indices(Tensor):
    """Whole numbers from 0 up to `below`. Like `mx.nd`, they are floats unless `dtype` says."""

    def __init__(self, *shape: int, below: int, dtype: str | None = None) -> None:
        super().__init__(*shape, dtype=dtype, range=(0, below), integer=True)
