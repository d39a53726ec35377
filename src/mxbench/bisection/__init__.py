"""Finds the builds at which cases changed speed."""
