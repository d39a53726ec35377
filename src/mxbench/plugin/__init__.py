"""The asv plugin, which `asv.conf.json` loads as ".mxbench.plugin"."""

from __future__ import annotations

import functools

from ..util import interrupts
from . import patches


@functools.cache
def setup() -> None:
    """asv calls this after it has read its configuration, and before it runs the command."""
    interrupts.remember()
    patches.apply()
