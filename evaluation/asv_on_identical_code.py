"""What `asv run` and `asv compare` mark on identical code, and with 25% planted in 20 operators.

The builds are a folder of wheels: 1.9.1, a repacked copy, and a copy with the slowdown. Run it as
`python -m evaluation.asv_on_identical_code [--part asv] [--tier quick] [-b PATTERN]`, on an idle
machine.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from evaluation.planted_slowdown import LEAST_SECONDS, OPERATORS, PATCH, RELEASE
from tests.support import planted
from tests.support.user import User

PATCHES = {
    "original": "",
    "identical": "\n# Repacked.\n",
    "planted": PATCH.format(share=0.25, sleeps=False, operators=OPERATORS),
}
# Each records the three builds, in a workspace of its own.
PARTS = ("asv", "mxbench")
# A run's exit status if some case failed, as those with a known fault of MXNet's do.
SOME_FAILED = 2


class Trial:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self._folder, self._tier = folder, options.tier
        self._selection = [word for pattern in options.bench for word in ("-b", pattern)]
        # The wheels do not stay in the user's cache.
        self._cache = planted.private_cache(folder / "cache")
        (folder / "wheels").mkdir()
        self._wheels = {}
        for number, (name, patch) in enumerate(PATCHES.items()):
            self._wheels[name] = f"mxnet-{RELEASE}.post{number}-py3-none-linux_x86_64.whl"
            planted.patched_wheel(folder / "wheels" / self._wheels[name], patch, RELEASE)

    def run(self, part: str) -> None:
        builds = list(self._wheels.values())
        user = self._user(part, builds)
        command = [part, "run", "ALL", *(("--tier", self._tier) if part == "mxbench" else ())]
        started = time.monotonic()
        with (user.folder / "log").open("w+") as log:
            streams = {"stdout": log, "stderr": log, "cwd": user.folder, "env": user.variables}
            status = subprocess.call([*command, *self._selection], **streams)
            log.seek(0)
            lines = log.readlines()
        if status not in (0, SOME_FAILED):
            sys.exit("".join(lines))
        seconds = time.monotonic() - started
        print(f"`{part} run` took {seconds:.0f} s and printed {len(lines)} lines")
        _report(user, builds[:2], is_planted=False)
        _report(user, builds[1:], is_planted=True)

    def _user(self, part: str, builds: list[str]) -> User:
        """In a new workspace, with the builds unpacked, so that no part's time includes that."""
        user = User(self._folder)
        user.variables |= {"MXBENCH_CACHE": str(self._cache), "MXBENCH_TIER": self._tier}
        user.mxbench("init", part, "--wheels", "wheels")
        user.folder /= part
        user.mxbench("op", "relu", "2x2", "--runs", "1", "--on", ",".join(builds))
        return user


def _report(user: User, pair: list[str], is_planted: bool) -> None:
    table = [line.split("|") for line in user.asv("compare", *pair).splitlines()]
    rows = [[cell.strip() for cell in line[1:-1]] for line in table if len(line) > 6][2:]
    # A case's name may hold bars itself.
    marks = {"|".join(row[4:]): (row[0], row[3]) for row in rows}
    touched = {
        f"{row['benchmark']}({row['case']!r})": row["seconds"] or 0
        for row in user.results("export", pair[0])
        if is_planted and row["benchmark"].rpartition(".time_nd_")[2] in OPERATORS
    }
    due = [name for name, seconds in touched.items() if seconds >= LEAST_SECONDS]
    missed = [name for name in due if marks[name][0] != "+"]
    false = [name for name, (mark, _) in marks.items() if mark and name not in touched]
    print(
        f"  `asv compare` marks {len(false)} of {len(marks) - len(touched)} untouched rows",
        flush=True,
    )
    if is_planted:
        print(f"  and {len(due) - len(missed)} of {len(due)} planted cases of 0.2 ms and up")
    for name in (*missed, *false):
        print(f"    {'missed' if name in missed else 'other'} {' '.join(marks[name])} {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="By default, all.")
    parser.add_argument("--tier", default="default")
    parser.add_argument("-b", "--bench", action="append", default=[])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), options)
        for part in options.part or PARTS:
            trial.run(part)


if __name__ == "__main__":
    main()
