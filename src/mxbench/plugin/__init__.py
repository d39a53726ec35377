"""The asv plugin, which `asv.conf.json` loads as ".mxbench.plugin"."""

from __future__ import annotations

import functools

from . import discovery, environment, find, guards, preparation, publishing


@functools.cache
def setup() -> None:
    """asv calls this after it has read its configuration, and before it runs the command."""
    preparation.install()
    environment.install()
    find.install()
    guards.install()
    discovery.install()
    publishing.install()
