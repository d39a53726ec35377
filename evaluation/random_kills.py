"""Kills `asv run` and `mxbench run` at random moments, and checks that nothing is lost.

After each kill, every stored file must be readable, every earlier value intact, and no process
left. The same command then resumes, and must end with exactly the cases of an undisturbed run.
Run it from a clone: `python -m evaluation.random_kills [--kills 20] [--seed 0]`.
"""

from __future__ import annotations

import argparse
import itertools
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from mxbench.errors import MxbenchError
from mxbench.history.asv_format import load_results
from mxbench.history.reader import load_notes
from mxbench.workspace import Workspace
from tests.support.faults import heed_ctrl_c, keep_only, processes_with, stored_values, wait_for

SUITE = """
from .core import Case, Category, Operator, Tensor

CASES = [Case(Tensor(64, 64)), Case(Tensor(128, 128)), Case(Tensor(256, 256))]


class Earlier(Category):
    abs = Operator(nd="abs", cases=CASES[:1])


class Later(Category):
    relu = Operator(nd="relu", cases=CASES)
    sum = Operator(nd="sum", cases=CASES)
"""
RELEASES = ("1.4.0", "1.4.1", "1.5.0")
RANGE = "1.3.1..1.5.0"
COMMANDS = {
    "asv": ("asv", "run", RANGE),
    # Two groups, the second anchored on the first.
    "mxbench": ("mxbench", "run", RANGE, "--max-builds", "4"),
}
MARK = "RANDOM_KILLS"
GRACE_SECONDS = 5


def start(folder: Path, way: str, category: str) -> subprocess.Popen[bytes]:
    with (folder / "log").open("w") as log:
        return subprocess.Popen(
            [sys.executable, "-m", *COMMANDS[way], "-b", category],
            cwd=folder,
            env=os.environ | {MARK: str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            # As a shell starts a job in the foreground.
            process_group=0,
            preexec_fn=heed_ctrl_c,
        )


def finish(folder: Path, process: subprocess.Popen[bytes]) -> None:
    if process.wait():
        sys.exit(f"A run that was not killed failed:\n{(folder / 'log').read_text()}")


def kill(folder: Path, process: subprocess.Popen[bytes], how: signal.Signals) -> list[str]:
    """Ctrl-C reaches the whole job; kill -9 only the command, which can then tell nobody."""
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    gone = wait_for(lambda: not processes_with(MARK, folder), GRACE_SECONDS)
    for left in processes_with(MARK, folder):
        os.kill(left, signal.SIGKILL)
    process.wait()
    return [] if gone else ["process left"]


def look_over(folder: Path, earlier: dict) -> list[str]:
    try:
        for pattern, load in (("*-*.json", load_results), ("*.notes", load_notes)):
            for path in folder.glob(f"results/*/{pattern}"):
                load(path)
    except MxbenchError:
        return ["file unreadable"]
    faults = ["file unreadable"] if any(folder.glob("results/*/*.damaged")) else []
    return faults + ([] if earlier.items() <= stored_values(folder).items() else ["value lost"])


class Trials:
    """One way to run. Each trial adds the later cases to a copy of the earlier results."""

    def __init__(self, root: Path, way: str) -> None:
        self.way, self.folder = way, root / way
        workspace = Workspace.create(self.folder)
        keep_only(self.folder, SUITE)
        for release in RELEASES:
            workspace.build(release)
        finish(self.folder, start(self.folder, way, "Earlier"))
        self.earlier = {path: path.read_bytes() for path in self.folder.glob("results/*/*")}
        began = time.monotonic()
        finish(self.folder, start(self.folder, way, "Later"))
        self.seconds = time.monotonic() - began
        self.complete = set(stored_values(self.folder))

    def run(self, signals: list[signal.Signals], moments: random.Random) -> Counter[str]:
        """Kill and resume until the run ends. Takes from `signals` those that it sends."""
        folder, tally = self.folder, Counter[str]()
        for path, content in self.earlier.items():
            path.write_bytes(content)
        while True:
            earlier, process = stored_values(folder), start(folder, self.way, "Later")
            moment = moments.uniform(0, self.seconds) if signals else None
            try:
                process.wait(moment)
                break
            except subprocess.TimeoutExpired:
                how = signals.pop()
            faults = kill(folder, process, how) + look_over(folder, earlier)
            tally.update(["kill", *faults])
            values = len(stored_values(folder))
            print(f"{self.way}: {how.name} at {moment:.2f} s, {values} values: {faults or 'sound'}")
            if self._had_ended():
                return tally
        finish(folder, process)
        values = stored_values(folder)
        whole = set(values) == self.complete and not {"None", "nan"} & set(values.values())
        tally.update([*look_over(folder, earlier), *([] if whole else ["run incomplete"])])
        tally["resumed run"] += bool(tally["kill"])
        return tally

    def _had_ended(self) -> bool:
        """Killed on its way out: the same command is then a new run, which replaces values."""
        journals = any(self.folder.glob(".asv/journals/*"))
        return not journals and set(stored_values(self.folder)) == self.complete


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    moments, tally = random.Random(options.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for position, way in enumerate(COMMANDS):
            trials = Trials(Path(scratch), way)
            print(f"{way}: an undisturbed run takes {trials.seconds:.1f} s")
            count = len(range(position, options.kills, len(COMMANDS)))
            signals = [*itertools.islice(itertools.cycle([signal.SIGINT, signal.SIGKILL]), count)]
            while signals:
                tally += trials.run(signals, moments)
    faults = ("file unreadable", "value lost", "process left", "run incomplete")
    print(f"{tally['kill']} kills in {tally['resumed run']} runs that were resumed to their end")
    print(", ".join(f"{fault}: {tally[fault]}" for fault in faults))
    sys.exit(any(tally[fault] for fault in faults))


if __name__ == "__main__":
    main()
