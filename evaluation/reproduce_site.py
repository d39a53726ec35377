"""Runs the command that the site shows for its ten largest regressions, and for ten at random.

Run it in a published workspace, on the idle machine that recorded the results.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

from tests.support.browsing import chromium, drawn, visit

ROW = """rows => rows.map(row => ({
    shown: row.querySelector('.size').textContent,
    name: row.querySelector('.subject').innerText.replaceAll('\\n', ' '),
    command: row.querySelector('[data-command]')?.dataset.command,
}))"""


def listed_regressions(html_dir):
    """All of them, largest first, as a visitor pages through them."""
    with chromium() as browser:
        page = visit(browser.new_page(), html_dir, "#/changes?view=ranked")
        rows = page.eval_on_selector_all(".step", ROW)
        while (following := page.locator(".pager a", has_text="Next")).count():
            following.click()
            rows += drawn(page).eval_on_selector_all(".step", ROW)
    return rows


def reproduces(row):
    if not row.get("command"):
        print(f"NO   {row['name']}: the site shows no command")
        return False
    done = subprocess.run(
        f"{row['command']} --format json", shell=True, capture_output=True, text=True
    )
    if done.returncode:
        print(f"NO   {row['command']}\n{done.stderr}")
        return False
    results = json.loads(done.stdout)["results"]
    confirmed = [result["verdict"] for result in results] == ["slower"]
    found = ", ".join(f"{result['verdict']} {result['ratio'] or 0:.3g}" for result in results)
    print(
        f"{'yes' if confirmed else 'NO':4} {row['name']}: {row['shown']}; now {found}", flush=True
    )
    if not confirmed:
        print(f"     {row['command']}")
    return confirmed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--html-dir", type=Path, default=Path("html"))
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rows = listed_regressions(arguments.html_dir.resolve())
    largest, rest = rows[: arguments.count], rows[arguments.count :]
    picked = random.Random(arguments.seed).sample(rest, min(arguments.count, len(rest)))
    tallies = [sum(map(reproduces, group)) for group in (largest, picked)]
    print(
        f"Of the site's {len(rows)} regressions, {tallies[0]} of the {len(largest)} largest and "
        f"{tallies[1]} of {len(picked)} picked at random reproduce."
    )
    return 0 if rows and sum(tallies) == len(largest) + len(picked) else 1


if __name__ == "__main__":
    sys.exit(main())
