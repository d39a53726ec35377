"""What `-b` takes: a regular expression, as in asv, or a name pasted from a listing."""

from __future__ import annotations

import math
import re
import time
import unicodedata
import warnings

from ..errors import UsageError
from ..suite.core.asv.names import case_label
from ..suite.core.declare.workload import method_name

# For all names together. An ordinary pattern needs a few hundredths of a second.
_MOST_SECONDS = 3.0
# The `regex` package writes counted repeats out as it compiles them.
_MOST_REPEATS = 100_000
# As asv prints it, where the machine and the environment may follow.
_ASV_NAME = re.compile(r"(?P<owner>[\w.]+)\((?P<case>.*)\)(\s+\[[^\[\]]*\])?", re.S)
# A row of `mxbench list`, or an operator and a case from a report or the site.
_ROW = re.compile(r"(?P<owner>\w+\.[\w.]+),?\s+(?P<case>.+)", re.S)
# The half-open range in a case's name is what makes it no regular expression.
_RANGE = re.compile(r"\[[-+.\de]+,[-+.\de]+\)")


class Pattern:
    def __init__(self, text: str) -> None:
        import regex  # unlike `re`, it can give up

        # Accents are composed in case names too.
        self.pattern = unicodedata.normalize("NFC", text)
        self._pasted = self.pattern.strip()
        self._named = _ASV_NAME.fullmatch(self._pasted) or _ROW.fullmatch(self._pasted)
        self._seconds_left = _MOST_SECONDS
        self._known: dict[str, bool] = {}
        self._regex = None
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(self.pattern)
            counts = re.findall(r"\{(\d{1,10})[,}]", self.pattern)
            if math.prod(max(1, int(count)) for count in counts) > _MOST_REPEATS:
                raise UsageError(f"-b {text} repeats over the limit of {_MOST_REPEATS:,} times")
            self._regex = regex.compile(self.pattern)
        except (re.error, regex.error, OverflowError, RecursionError) as error:
            if not (self._named or _RANGE.search(text)):
                raise UsageError(f"-b {text} is not a regular expression: {error}") from None

    def matches(self, benchmark: str, case: str) -> bool:
        """`case` is the text that asv puts in brackets after the benchmark's name, if any."""
        name = f"{benchmark}({case})" if case else benchmark
        if name not in self._known:
            # Findings know an ordinary benchmark's case by its label alone.
            by_label = f"{benchmark}({case_label([case] if case else [])!r})"
            spellings = dict.fromkeys((name, by_label))
            self._known[name] = self._names(benchmark, case) or any(map(self._finds, spellings))
        return self._known[name]

    def _names(self, benchmark: str, case: str) -> bool:
        spellings = (case, case_label([case] if case else []))
        if not self._named or self._pasted in spellings:
            return self._pasted in spellings
        owner = self._named["owner"]
        owners = (owner, method_name(owner, "forward"), method_name(owner, "backward"))
        is_owner = f".{benchmark}".endswith(tuple(f".{name}" for name in owners))
        return is_owner and self._named["case"] in spellings

    def _finds(self, name: str) -> bool:
        if self._regex is None:
            return False
        start = time.thread_time()
        try:
            return bool(self._regex.search(name, timeout=max(self._seconds_left, 1e-6)))
        except (TimeoutError, MemoryError):
            raise UsageError(
                f"-b {self.pattern} takes over {_MOST_SECONDS:g} s to match. A repeat inside a "
                "repeat, as in (.*)*, is the usual cause: write it more simply."
            ) from None
        finally:
            self._seconds_left -= time.thread_time() - start
