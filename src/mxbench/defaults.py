"""Defaults that the engine and the command line share. The engine is slow to import."""

DEFAULT_THRESHOLD = 0.05
DEFAULT_TIMEOUT_SECONDS = 20.0
