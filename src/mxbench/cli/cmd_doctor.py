"""`mxbench doctor`."""

from dataclasses import asdict
from pathlib import Path

import typer

from ..errors import BuildError
from ..util.formats import Format, printable, render
from . import options as opt

GROUP = opt.Group.UPKEEP


def command(format: opt.FormatOption = Format.table) -> None:
    """Check the interpreter, libraries, cache, disks, load and workspace, and say what to do."""
    from ..upkeep.doctor import examine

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
