"""Errors that reach the user as a message and an exit status, with no traceback."""


class MxbenchError(Exception):
    exit_status = 2


class UsageError(MxbenchError):
    """Bad usage or input."""


class BuildError(MxbenchError):
    """A build, or the environment that it runs in, could not be had."""

    exit_status = 3
