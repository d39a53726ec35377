"""Runs the searches of many cases in step, so that they share builds and processes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from .search import Change, Question, Reading, Search

Case = TypeVar("Case", bound=Hashable)


def search_together(
    searches: Mapping[Case, Search],
    measure: Callable[[Question, Sequence[Case]], Sequence[Reading]],
) -> dict[Case, list[Change]]:
    """`measure` answers one question for all the cases that ask it."""
    running = {case: search.run() for case, search in searches.items()}
    asked = {case: next(run) for case, run in running.items()}
    found: dict[Case, list[Change]] = {}
    while asked:
        # The widest first: a case that had to measure more then catches up with the others.
        question = max(asked.values(), key=lambda q: (q.high - q.low, q.exact, -q.low))
        cases = [case for case in asked if asked[case] == question]
        for case, reading in zip(cases, measure(question, cases), strict=True):
            try:
                asked[case] = running[case].send(reading)
            except StopIteration as end:
                found[case] = end.value
                del asked[case]
    return {case: found[case] for case in searches}


def builds_to_go(searches: Iterable[Search]) -> int:
    """If each span that is open holds one step, and every build works."""
    spans = {span for search in searches for span in search.open}
    return sum((high - low - 1).bit_length() for low, high in spans)
