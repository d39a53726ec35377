"""`mxbench cache`."""

from __future__ import annotations

from typing import Annotated

import typer

from ..errors import UsageError
from ..reports.formats import Format, printable, render, size
from ..util.console import notice
from . import options as opt

GROUP = opt.Group.UPKEEP
command = typer.Typer(
    help="List or clean the cache that all workspaces share.", no_args_is_help=True
)


@command.command("list")
def list_cache(format: opt.FormatOption = Format.table) -> None:
    """List the unpacked wheels, the builds of commits and the copies of repositories."""
    from ..builds import inventory
    from ..builds.cache import cache_dir

    rows = [
        {
            "kind": item.kind,
            "name": item.name,
            "state": item.state,
            "bytes": (count := item.size),
            "size": size(count),
            "path": str(item.folder),
        }
        for item in inventory.items()
    ]
    rows.sort(key=lambda row: (inventory.KINDS.index(str(row["kind"])), str(row["name"])))
    print(render(rows, format, ("kind", "name", "state", "size")))
    total = size(inventory.bytes_in(cache_dir()))
    notice(f"With MXNet's environment, {cache_dir()} holds {total}.")


@command.command("clean")
def clean_cache(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KIND or NAME]...", help="As `list` shows them. By default, all."),
    ] = None,
) -> None:
    """Remove what no running command uses. MXNet's environment stays."""
    from ..builds import inventory

    named = {item: item.name for item in inventory.items()}
    known = [*inventory.KINDS, *sorted(named.values())]
    if unknown := [name for name in names or () if name not in known]:
        raise UsageError(f"The cache holds no {unknown[0]!r}: see `mxbench cache list`")
    freed = 0
    for item, name in named.items():
        if not names or {item.kind, name} & set(names):
            count = item.size
            if item.remove():
                freed += count
                notice(f"Removed {printable(name)}")
            else:
                notice(f"Kept {printable(name)}: a running command uses it")
    notice(f"Freed {size(freed)}.")
