"""The command that exports stored results."""

from __future__ import annotations

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..util.formats import Format, duration, render, size
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.HISTORY


class ExportFormat(StrEnum):
    csv = "csv"
    json = "json"
    md = "md"
    table = "table"
    opperf = "opperf"


def command(
    refs: Annotated[
        list[str] | None, typer.Argument(metavar="[REF or RANGE]...", help="By default, all.")
    ] = None,
    bench: opt.Patterns = None,
    machine: Annotated[str | None, typer.Option("--machine", "-m")] = None,
    series: Annotated[str | None, typer.Option(help="Such as wheel-py3.11.")] = None,
    format: Annotated[
        ExportFormat, typer.Option("--format", "--output-format", case_sensitive=False)
    ] = ExportFormat.csv,
    output_file: opt.OutputFile = None,
) -> None:
    """Write stored results as tidy rows, or in the JSON shape of MXNet's OpPerf."""
    from ..export.job import as_opperf, export

    workspace = Workspace.open(Path.cwd())
    records = export(workspace, refs or (), bench or (), machine, series)
    if format is ExportFormat.opperf:
        opt.emit(json.dumps(as_opperf(workspace, records), indent=2), output_file)
        return
    rows = [{name.rstrip("_"): value for name, value in asdict(r).items()} for r in records]
    columns = ["build", "operator", "pass", "case", "time", "memory", "method"]
    if format in (ExportFormat.md, ExportFormat.table):
        for row, record in zip(rows, records, strict=True):
            row["time"] = duration(record.seconds) if record.seconds else record.status
            row["memory"] = size(record.peak_bytes)
            row["leak"] = f"{size(record.leaked_bytes)} a call" if record.leaked_bytes else ""
        columns += [name for name in ("leak", "variables") if any(row[name] for row in rows)]
        columns += [name for name in ("machine", "series") if len({r[name] for r in rows}) > 1]
    opt.emit(render(rows, Format(format), columns), output_file)
