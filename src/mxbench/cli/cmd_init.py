"""`mxbench init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..util.console import notice
from .options import Group, Texts, flag

GROUP = Group.HISTORY


def command(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The workspace's folder.")],
    wheels: Annotated[Path | None, flag("FOLDER", "Measure the wheels in this folder.")] = None,
    repo: Annotated[str | None, flag("URL", "Measure this git repository's commits.")] = None,
    build_command: Annotated[
        str | None, flag("CMD", "Leaves a wheel or an mxnet/ folder in $MXBENCH_OUTPUT.")
    ] = None,
    branch: Annotated[Texts, flag("NAME", "Repeatable. By default, master and v1.x.")] = None,
    build_timeout: Annotated[
        float | None, flag("SECONDS", "The limit for one build. By default, four hours.")
    ] = None,
    submodule: Annotated[Texts, flag("PATH", "Fetch only these submodules. Repeatable.")] = None,
    no_submodules: Annotated[bool, typer.Option("--no-submodules", help="Fetch none.")] = False,
    sparse: Annotated[Texts, flag("FOLDER", "Check out only these folders. Repeatable.")] = None,
    nightly: Annotated[
        bool,
        typer.Option(
            "--nightly",
            help="Write a GitHub Actions workflow that runs `track`. "
            "Alone, it also works in a workspace that exists.",
        ),
    ] = False,
) -> None:
    """Make a workspace on MXNet's releases, a folder of wheels, or a git repository."""
    from ..init import init
    from ..track.workflow import write_workflow
    from ..workspace import CONFIG_NAME

    if submodule and no_submodules:
        raise UsageError("Give --submodule or --no-submodules, not both")
    described = wheels, repo, build_command, branch, build_timeout, submodule, no_submodules, sparse
    if any(described) or not (nightly and (directory / CONFIG_NAME).exists()):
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
        notice(
            f"Made the workspace {directory}. In it, try: mxbench {shlex.join(first)} --tier quick"
        )
    if nightly:
        notice(f"Wrote {write_workflow(directory)}. Its first lines say what to set on GitHub.")
