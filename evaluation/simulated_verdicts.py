"""How the verdicts and their intervals fare on seeded noise: normal, skewed and of two speeds.

Run it as `python -m evaluation.simulated_verdicts`. It needs no wheel, and no idle machine.
"""

from __future__ import annotations

import argparse
import random

from tests.support.simulation import Group, simulate

# The most cases are unchanged and of typical noise, as in a real comparison.
USUAL_CASES = 12


def coverage(cases: int, rng: random.Random) -> None:
    print("noise   typical  times  truth  covered  slower   same  generations")
    for noise in ("normal", "skewed"):
        for typical in (0.01, 0.015, 0.02):
            sizes = {
                Group(noise, times * typical, ratio): cases
                for times in (1, 3, 5)
                for ratio in (1, 1.03, 1.1)
            }
            sizes[Group(noise, typical, 1)] *= USUAL_CASES
            for group, found in simulate(sizes, rng).items():
                print(
                    f"{noise}  {typical:7.1%}  {group.spread / typical:5.0f}  {group.ratio:5.2f}  "
                    f"{found.covered:7.1%}  {found.slower:6.1%}  {found.same:6.1%}  "
                    f"{found.generations:.1f}"
                )


def false_alarms(runs: int, rng: random.Random) -> None:
    for noise, spread in (("normal", 0.05), ("skewed", 0.05), ("two speeds", 0.02)):
        for cases in (1, 5):
            outcomes = (simulate({Group(noise, spread, 1): cases}, rng) for _ in range(runs))
            alarms = sum(bool(o.slower + o.faster) for run in outcomes for o in run.values())
            print(f"{noise}, {cases} unchanged: an alarm in {alarms / runs:.2%} of comparisons")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=2000, help="Of each kind.")
    cases, rng = parser.parse_args().cases, random.Random(0)
    coverage(cases, rng)
    false_alarms(cases, rng)


if __name__ == "__main__":
    main()
