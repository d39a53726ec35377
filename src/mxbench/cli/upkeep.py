"""The commands that look after the machine and the cache."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..console import notice
from ..errors import BuildError, UsageError
from ..reports.formats import Format, printable, render, size
from .options import FormatOption

cache = typer.Typer(help="List or clean the cache that all workspaces share.", no_args_is_help=True)


def doctor(format: FormatOption = Format.table) -> None:
    """Check the interpreter, libraries, cache, disks, load and workspace, and say what to do."""
    from ..doctor import examine

    checks = list(examine(Path.cwd()))
    if format is Format.table:
        for check in checks:
            print(f"{check.status:9}{check.check:13}{printable(check.found)}")
            if check.advice:
                print(f"{'':22}{printable(check.advice)}")
    else:
        print(render(list(map(asdict, checks)), format, list(asdict(checks[0]))))
    if any(check.status == "problem" for check in checks):
        raise typer.Exit(BuildError.exit_status)


@cache.command("list")
def list_cache(format: FormatOption = Format.table) -> None:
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


@cache.command("clean")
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
