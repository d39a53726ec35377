"""Checks the settings that a user asks for."""

from __future__ import annotations

import os
from collections.abc import Mapping

from .errors import UsageError
from .suite.core.settings import Settings


def checked(settings: Settings) -> Settings:
    cores = len(os.sched_getaffinity(0))
    if not 1 <= settings.threads <= cores:
        raise UsageError(
            f"Can't use {settings.threads} threads: this process may run on {cores} cores"
        )
    return settings


def settings_from_environment(variables: Mapping[str, str]) -> Settings:
    try:
        return checked(Settings.from_environment(variables))
    except ValueError:
        raise UsageError("MXBENCH_THREADS must be a whole number") from None
