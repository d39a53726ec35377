"""Writes the site in a second process, while asv builds its own views."""

from __future__ import annotations

import contextlib
import multiprocessing
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from ..workspace import Workspace
from .publish import write_site


@contextlib.contextmanager
def site_written_meanwhile(
    workspace: Workspace, html_dir: Path, only: Collection[str] | None
) -> Iterator[None]:
    """The site reaches `html_dir` as the block ends, so the block may empty that folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "html")
        writer = multiprocessing.get_context("fork").Process(
            target=_write_or_exit, args=(workspace, folder, only)
        )
        writer.start()
        try:
            yield
            writer.join()
        finally:
            writer.kill()
            writer.join()
        if writer.exitcode == 0:
            shutil.copytree(folder, html_dir, dirs_exist_ok=True)
        else:
            # Here its error reaches the user like any other.
            write_site(workspace, html_dir, only)


def _write_or_exit(workspace: Workspace, folder: Path, only: Collection[str] | None) -> None:
    try:
        write_site(workspace, folder, only)
    except (Exception, KeyboardInterrupt):
        sys.exit(1)
