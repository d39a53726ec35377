"""Runs the commands that the site shows: of its first incidents, and of regressions at random.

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
INCIDENT = """() => ({
    shown: main.querySelector('.facts b').textContent,
    name: main.querySelector('h1').textContent,
    command: main.querySelector('.commands [data-command]')?.dataset.command,
    cause: main.querySelector('.panel.experiment h2')?.textContent,
    commits: main.querySelectorAll('.panel.proof, .suspects li').length,
})"""


def all_pages(page, selector, script):
    """The rows of a list, as a visitor pages through it."""
    rows = page.eval_on_selector_all(selector, script)
    while (following := page.locator(".pager a", has_text="Next")).count():
        following.click()
        rows += drawn(page).eval_on_selector_all(selector, script)
    return rows


def read_site(html_dir, count):
    """The `count` most harmful incidents that are still present, and all regressions."""
    with chromium() as browser:
        page = visit(browser.new_page(), html_dir, "#/incidents?state=present")
        views = all_pages(page, ".incident .title", "links => links.map(link => link.hash)")
        incidents = [visit(page, html_dir, view).evaluate(INCIDENT) for view in views[:count]]
        return incidents, all_pages(visit(page, html_dir, "#/changes?view=ranked"), ".step", ROW)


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
    parser.add_argument("--incidents", type=int, default=20)
    parser.add_argument("--count", type=int, default=10, help="Of the regressions at random.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    incidents, rows = read_site(arguments.html_dir.resolve(), arguments.incidents)
    picked = random.Random(arguments.seed).sample(rows, min(arguments.count, len(rows)))
    explained = sum(one.get("cause") in ("Cause", "No cause found") for one in incidents)
    ranked = sum(one["commits"] > 0 for one in incidents)
    tallies = [sum(map(reproduces, group)) for group in (incidents, picked)]
    print(
        f"Of the first {len(incidents)} incidents still present, {ranked} have suspects or a "
        f'commit, {explained} have a cause or "no cause found", and {tallies[0]} reproduce.\n'
        f"Of the site's {len(rows)} regressions, {tallies[1]} of {len(picked)} picked at random "
        "reproduce."
    )
    complete = ranked == explained == tallies[0] == len(incidents) and tallies[1] == len(picked)
    return 0 if rows and complete else 1


if __name__ == "__main__":
    sys.exit(main())
