"""What a shard leaves beside its results, so that a merge can tell which shards are missing."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import pydantic

from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..util.files import write_text
from . import hardware
from .results import Series
from .shards import Shard, split

# Not `.json`: asv takes every such file for results.
RECEIPT_SUFFIX = ".shard"


class Receipt(pydantic.BaseModel):
    number: int
    finished: bool
    processor: str
    again: bool
    # The names of the builds' result files.
    files: list[str]
    # For every shard of the run, the cases of each of its benchmarks.
    shards: list[dict[str, list[str]]]

    @property
    def plan(self) -> str:
        """The same for all shards of one run."""
        shared = json.dumps([self.again, self.files, self.shards], sort_keys=True)
        return hashlib.sha256(shared.encode()).hexdigest()


def save_receipt(
    series: Series,
    shard: Shard,
    commits: Sequence[str],
    selection: Sequence[Workload],
    again: bool,
    finished: bool,
) -> None:
    receipt = Receipt(
        number=shard.number,
        finished=finished,
        processor=hardware.processor(),
        again=again,
        files=sorted(series.path(commit).name for commit in commits),
        shards=[_cases(part) for part in split(selection, shard.count)],
    )
    series.claim()
    name = f"{series.name}-{shard.number}of{shard.count}{RECEIPT_SUFFIX}"
    write_text(series.path(commits[0]).with_name(name), receipt.model_dump_json())


def read_receipts(folder: Path) -> dict[Path, Receipt]:
    found = {}
    for path in sorted(folder.glob(f"*{RECEIPT_SUFFIX}")):
        try:
            found[path] = Receipt.model_validate_json(path.read_bytes())
        except pydantic.ValidationError as invalid:
            cause = invalid.errors()[0]["msg"]
            raise UsageError(f"{path} is damaged ({cause}). Run that shard again.") from None
    return found


def _cases(workloads: Sequence[Workload]) -> dict[str, list[str]]:
    cases: dict[str, list[str]] = {}
    for workload in workloads:
        cases.setdefault(workload.benchmark, []).append(workload.label)
    return cases
