"""The command that makes a workspace."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..console import notice
from ..errors import UsageError
from ..workspace import Workspace


def init(directory: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace on MXNet's releases."""
    try:
        Workspace.create(directory)
    except OSError as error:
        raise UsageError(f"Could not make a workspace in {directory}: {error.strerror}") from None
    notice(f"Made the workspace {directory}. In it, try: mxbench compare v1.x master --tier quick")
