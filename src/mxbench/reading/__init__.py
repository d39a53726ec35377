"""Reads what users write: case files, the configuration, and values on a command line."""
