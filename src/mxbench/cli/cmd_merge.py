"""`mxbench merge`."""

from pathlib import Path
from typing import Annotated

import typer

from ..util.formats import Format
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DIR", help="Workspaces, or folders with their results."),
    ] = None,
    machine: opt.MachineOption = None,
    newer: Annotated[
        bool, typer.Option("--newer", help="Of two measurements of a case, keep the later.")
    ] = False,
    format: opt.FormatOption = Format.table,
) -> None:
    """Add the results of shards, or of other workspaces, to this workspace's.

    It also settles the git conflicts in this workspace's results, and for that needs no folder.
    """
    from ..merge.job import merge
    from ..merge.report import tell

    tell(merge(opt.here(stores=True), folders or (), machine, newer), format, newer)
