"""How the verdicts and their intervals fare on seeded normal noise: 1, 3 and 5 times the typical.

Run it as `python -m evaluation.simulated_verdicts`. It needs no wheel, and no idle machine.
"""

from __future__ import annotations

from tests.support.simulation import simulate

CASES = 2000


def main() -> None:
    print("typical  times  truth  covered  slower  same  generations")
    for typical in (0.01, 0.015, 0.02):
        for (times, ratio), found in simulate(typical, CASES, seed=0).items():
            print(
                f"{typical:7.1%}  {times:5}  {ratio:5.2f}  {found.covered:7.1%}  "
                f"{found.slower:6.1%}  {found.same:5.2%}  {found.generations:.1f}"
            )


if __name__ == "__main__":
    main()
