"""The asv plugin, which `asv.conf.json` loads as ".mxbench.plugin"."""

from __future__ import annotations

import functools

from . import commands, environment, find, guards, selection, site


@functools.cache
def setup() -> None:
    """asv calls this after it has read its configuration, and before it runs the command."""
    commands.install()
    environment.install()
    find.install()
    guards.install()
    selection.install()
    site.install()
