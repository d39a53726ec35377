"""The command that makes a workspace."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..util.console import notice
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    directory: Annotated[Path, typer.Argument(metavar="DIR")],
    wheels: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Measure the wheels in this folder.")
    ] = None,
    repo: Annotated[
        str | None, typer.Option(metavar="URL", help="Measure this git repository's commits.")
    ] = None,
    build_command: Annotated[
        str | None,
        typer.Option(metavar="CMD", help="Leaves a wheel or an mxnet/ folder in $MXBENCH_OUTPUT."),
    ] = None,
    branch: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A branch to follow. By default, master and v1.x."),
    ] = None,
    build_timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="The limit for one build. By default, four hours."),
    ] = None,
    submodule: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A submodule to fetch. By default, all of them."),
    ] = None,
    no_submodules: Annotated[
        bool, typer.Option("--no-submodules", help="Fetch no submodule.")
    ] = False,
    sparse: Annotated[
        list[str] | None,
        typer.Option(metavar="FOLDER", help="A folder to check out. By default, all of them."),
    ] = None,
) -> None:
    """Make a workspace on MXNet's releases, a folder of wheels, or a git repository."""
    from ..init import init

    if submodule and no_submodules:
        raise UsageError("Give --submodule or --no-submodules, not both")
    branches = init(
        directory,
        wheels=wheels,
        repo=repo,
        build_command=build_command,
        branches=branch or (),
        build_timeout=build_timeout,
        submodules=[] if no_submodules else submodule or None,
        sparse=sparse,
    ).source.branches
    first = ["compare", *branches[1::-1]] if len(branches) > 1 else ["run"]
    notice(f"Made the workspace {directory}. In it, try: mxbench {shlex.join(first)} --tier quick")
