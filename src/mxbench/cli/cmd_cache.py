"""`mxbench cache`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from ..util.console import notice
from ..util.formats import Format, printable, render, size
from . import options as opt

GROUP = opt.Group.UPKEEP
command = typer.Typer(
    help="List or clean the cache that all workspaces share.", no_args_is_help=True
)


@command.command("list")
def list_cache(format: opt.FormatOption = Format.table) -> None:
    """List the unpacked wheels, the builds of commits and the copies of repositories."""
    from ..builds.cache import bytes_in, cache_dir
    from ..upkeep import cache as cache_upkeep

    rows = [asdict(entry) | {"size": size(entry.bytes)} for entry in cache_upkeep.list_cache()]
    print(render(rows, format, ("kind", "name", "state", "size")))
    total = size(bytes_in(cache_dir()))
    notice(f"With MXNet's environment, {cache_dir()} holds {total}.")


@command.command("clean")
def clean_cache(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="KIND or NAME", help="As `list` shows them. By default, all."),
    ] = None,
) -> None:
    """Remove what no running command uses. MXNet's environment stays."""
    from ..upkeep import cache as cache_upkeep

    freed = 0
    for name, count in cache_upkeep.clean_cache(names or ()):
        freed += count or 0
        shown = printable(name)
        notice(f"Kept {shown}: a running command uses it" if count is None else f"Removed {shown}")
    notice(f"Freed {size(freed)}.")
