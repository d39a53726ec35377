"""The settings of a series as options, for commands to repeat and for files that machines share."""

from __future__ import annotations

import shlex
from dataclasses import replace

from ..suite.core.worker.settings import Settings


def settings_options(settings: Settings) -> str:
    """For the shell: the options that ask for these settings."""
    usual = vars(Settings())
    words = [
        word
        for name, value in vars(settings).items()
        if value != usual[name] and name != "variables"
        for word in (f"--{name}", str(value))
    ]
    words += [word for name, value in settings.variables for word in ("--env", f"{name}={value}")]
    return shlex.join(words)


def scope_of(settings: Settings) -> str:
    """The series that share their incidents. Variables don't count: some come with the CPU."""
    return settings_options(replace(settings, variables=()))
