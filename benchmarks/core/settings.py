"""The settings that change the numbers. Each combination is a series of its own."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

FLOAT_TYPES = ("float16", "float32", "float64")


@dataclasses.dataclass(frozen=True)
class Settings:
    threads: int = 1
    dtype: str = "float32"
    ctx: str = "cpu"
    # Which CUDA wheel of a release to take: "112" is mxnet-cu112.
    cuda: str = ""

    @classmethod
    def from_environment(cls, variables: Mapping[str, str]) -> Settings:
        return cls(
            threads=int(variables.get("MXBENCH_THREADS", cls.threads)),
            dtype=variables.get("MXBENCH_DTYPE", cls.dtype),
            ctx=variables.get("MXBENCH_CTX", cls.ctx),
            cuda=variables.get("MXBENCH_CUDA", cls.cuda),
        )

    def to_environment(self) -> dict[str, str]:
        """Only what differs from the default, so that a new setting renames no stored series."""
        return {
            f"MXBENCH_{field.name.upper()}": str(getattr(self, field.name))
            for field in dataclasses.fields(self)
            if getattr(self, field.name) != field.default
        }
