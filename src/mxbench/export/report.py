"""Stored results in each format of `mxbench export`."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ..util import formats
from ..util.formats import Format, duration, size
from ..workspace import Workspace
from .job import as_opperf
from .rows import Record


def render(workspace: Workspace, records: Sequence[Record], format: str) -> str:
    if format == "opperf":
        return json.dumps(as_opperf(workspace, records), indent=2)
    rows = list(map(formats.as_row, records))
    columns = ["build", "operator", "pass", "case", "time", "memory", "method"]
    if format in (Format.md, Format.table):
        for row, record in zip(rows, records, strict=True):
            row["time"] = duration(record.seconds) if record.seconds else record.status
            row["memory"] = size(record.peak_bytes)
            row["leak"] = f"{size(record.leaked_bytes)} a call" if record.leaked_bytes else ""
        columns += [name for name in ("leak", "variables") if any(row[name] for row in rows)]
        columns += [name for name in ("machine", "series") if len({r[name] for r in rows}) > 1]
    return formats.render(rows, Format(format), columns)
