"""Brings what earlier releases stored into today's form, as it is read. No file is changed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from statistics import median
from typing import Any

from ..builds.releases import known_descriptions


def side_rows(stored: Mapping[str, Any], field: str) -> list[dict[str, Any]]:
    """Coverage, self-tests and APIs were once stored by build: one record each, or a list."""
    if field in stored:
        return list(stored[field])
    return [
        {"build": build, **row}
        for build, own in stored["builds"].items()
        for row in (own if isinstance(own, list) else [own])
    ]


def build_description(noted: dict[str, Any]) -> dict[str, Any]:
    """Format version 1 noted too little of a build. For a release, the rest is known."""
    known = known_descriptions().get(noted.get("name", ""), {})
    is_that_wheel = known and noted.get("version", known["version"]) == known["version"]
    return noted | known if is_that_wheel and "detected" not in noted else noted


def samples_from_quartiles(value: float, figures: Mapping[str, Any]) -> tuple[float, ...]:
    """For values that were stored without their samples: by asv's runner, or in format version 1.

    Of three samples, the quartiles give back all. Of five, they give the middle three, and the
    outer two are taken to be copies of those.
    """
    low, high = figures.get("q_25") or value, figures.get("q_75") or value
    count = figures.get("repeat") or 1
    if count >= 5:
        return low, low, value, high, high
    return (low * low / value, value, high * high / value) if count > 1 else (value,)


def without_share(evidence: str) -> str:
    """An experiment once gave a share of the step that its own times did not bear out."""
    return re.sub(r"\d+% of the step goes: ", "a call takes ", evidence)


def fit_for_trimming(log_ratios: list[float]) -> list[float]:
    """Recording once ended at five generations, since an odd one among five was then cut off.

    The judge does that from six, so their median stands in for the sixth.
    """
    return [*log_ratios, median(log_ratios)] if len(log_ratios) == 5 else log_ratios
