"""Whether `mxbench compare` finds 30% on the mean that only every Nth call pays.

Run it as `python -m evaluation.uneven_costs`, on an idle machine. Each period is planted in its own
operators of a copy of a real wheel, which are then timed at several sizes.
"""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from evaluation.planted_slowdown import compare_with_patched

# Operators that cost about the same, and the period of each.
OPERATORS = "relu abs negative square sqrt sign softsign reciprocal rsqrt floor ceil trunc"
PERIODS = dict(zip(OPERATORS.split(), (2, 3, 4, 5, 7, 8, 11, 13, 16, 24, 32, 64), strict=True))
ROWS = (2, 16, 64, 128, 256, 512, 1024, 2048, 4096)
# The longest call that is asked of periods up to 16, and of longer ones.
SHORT_PERIOD, MOST_SECONDS, MOST_SECONDS_IF_RARE = 16, 0.002, 0.0001
# The Nth call pays for all N. Each shape has its own count, so that no case pays for another.
PATCH = """

def _held_back(plain, period):
    from time import process_time

    owed = {{}}

    def slower(data):
        start = process_time()
        result = plain(data)
        nd.waitall()
        own = owed.setdefault(data.shape, [])
        own.append(process_time() - start)
        if len(own) == period:
            end = process_time() + 0.3 * sum(own)
            own.clear()
            while process_time() < end:
                pass
        return result

    return slower


for _name, _period in {periods!r}.items():
    setattr(nd, _name, _held_back(getattr(nd, _name), _period * {planted}))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, default=len(ROWS), help="Of each operator.")
    cases = [
        {"operator": f"nd.{name}", "inputs": {"data": [rows, 512]}}
        for name in PERIODS
        for rows in ROWS[: parser.parse_args().sizes]
    ]
    # The base has the wrapper too, with a period that never comes: only the cost differs.
    base, new = (PATCH.format(periods=PERIODS, planted=planted) for planted in (0, 1))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "cases.json")).write_text(json.dumps(cases))
        rows = compare_with_patched(Path(folder), new, False, ["--cases", str(path)], base)
    for row in rows:
        row["period"] = PERIODS[row["operator"].removeprefix("nd.")]
    for title, is_rare, most in (
        ("Every 2nd to 16th call, up to 2 ms", False, MOST_SECONDS),
        ("Every 24th to 64th call, under 0.1 ms", True, MOST_SECONDS_IF_RARE),
    ):
        own = [r for r in rows if (r["period"] > SHORT_PERIOD) == is_rare]
        own = [r for r in own if r["base_seconds"] <= most]
        verdicts = dict(Counter(row["inconclusive_because"] or row["verdict"] for row in own))
        ratio, longest = (
            statistics.median(r["ratio"] for r in own),
            max(r["base_seconds"] for r in own),
        )
        print(f"{title}: {verdicts}, median ratio {ratio:.2f}, longest {longest * 1e3:.2f} ms")
    for row in (row for row in rows if row["verdict"] != "slower"):
        times = f"{row['ratio']:.2f} of {row['base_seconds'] * 1e3:.2f} ms"
        print(f"  {row['verdict']}: {times}, every {row['period']}")


if __name__ == "__main__":
    main()
