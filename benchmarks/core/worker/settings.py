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
    # Further environment variables of the measuring process, as names and values, sorted.
    variables: tuple[tuple[str, str], ...] = ()

    @classmethod
    def from_environment(cls, variables: Mapping[str, str]) -> Settings:
        """The reverse of `to_environment`."""
        others = (item for item in variables.items() if not item[0].startswith("MXBENCH_"))
        return cls(
            threads=int(variables.get("MXBENCH_THREADS", cls.threads)),
            dtype=variables.get("MXBENCH_DTYPE", cls.dtype),
            ctx=variables.get("MXBENCH_CTX", cls.ctx),
            cuda=variables.get("MXBENCH_CUDA", cls.cuda),
            variables=tuple(sorted(others)),
        )

    def to_environment(self) -> dict[str, str]:
        """Only what differs from the default, so that a new setting renames no stored series."""
        return dict(self.variables) | {
            f"MXBENCH_{field.name.upper()}": str(getattr(self, field.name))
            for field in dataclasses.fields(self)
            if getattr(self, field.name) != field.default and field.name != "variables"
        }

    def describe(self) -> str:
        """In words, such as "2 threads, float16, DNNL_MAX_CPU_ISA=AVX2"."""
        words = [f"{self.threads} thread{'s' * (self.threads > 1)}"]
        words += [self.dtype] * (self.dtype != Settings.dtype) + [self.ctx] * (self.ctx != "cpu")
        return ", ".join(words + [f"{name}={value}" for name, value in self.variables])
