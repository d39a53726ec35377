"""Brings what earlier releases stored into today's form, as it is read. No file is changed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def side_rows(stored: Mapping[str, Any], field: str) -> list[dict[str, Any]]:
    """Coverage, self-tests and APIs were once stored by build: one record each, or a list."""
    if field in stored:
        return list(stored[field])
    return [
        {"build": build, **row}
        for build, own in stored["builds"].items()
        for row in (own if isinstance(own, list) else [own])
    ]
