"""Settles the git conflicts in a workspace's results, by merging the two sides case by case."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..errors import UsageError
from ..history import git_conflicts, hardware
from ..util.console import notice
from ..util.files import replacing
from ..workspace import Workspace
from .cases import CaseMerger, MergeOutcome
from .side_files import merge_side_files


def settle_conflicts(workspace: Workspace, versions: Mapping[str, str]) -> list[MergeOutcome]:
    """Of two measurements of a case the later stays; git still holds the other.

    Call it under the workspace's lock. asv's list of benchmarks is left to be written anew.
    """
    outcomes = []
    for folder in (workspace.results_dir, *sorted(workspace.results_dir.glob("[!.]*/"))):
        files = [path for path in folder.glob("[!.]*") if path.is_file()]
        conflicted = [path for path in files if git_conflicts.has_markers(path)]
        conflicted = [path for path in conflicted if path.suffix != ".damaged"]
        if conflicted:
            outcomes.append(_settle(folder, files, conflicted, versions))
    return outcomes


def _settle(
    folder: Path, files: list[Path], conflicted: list[Path], versions: Mapping[str, str]
) -> MergeOutcome:
    """Works on copies, so that a refusal leaves every file as git left it."""
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = (Path(scratch, side, folder.name) for side in ("ours", "theirs"))
        for copy in (ours, theirs):
            copy.mkdir(parents=True)
            for path in files:
                (copy / path.name).write_bytes(git_conflicts.side(path, copy.parent.name))
        for path in conflicted:
            if any(git_conflicts.has_markers(copy / path.name) for copy in (ours, theirs)):
                raise UsageError(
                    f"{path} has lost some of its conflict markers. "
                    "`git checkout --merge` on that file brings them back."
                )
        outcome = MergeOutcome(theirs, folder.name)
        if (ours / hardware.MACHINE_FILE).exists():
            _merge_sides(outcome, ours, versions)
        merge_side_files(outcome, ours, newer=True)
        if outcome.problems or any(ours.glob("*.damaged")) > any(folder.glob("*.damaged")):
            problem = next(iter(outcome.problems), "our side of a file is damaged")
            told = problem.replace(str(theirs), f"their side of {folder}")
            raise UsageError(f"The conflict in {folder} was left as it is: {told}")
        for path in sorted(ours.iterdir()):
            own = folder / path.name
            if not own.exists() or own.read_bytes() != path.read_bytes():
                with replacing(own) as new:
                    new.write_bytes(path.read_bytes())
    notice(f"Settled the git conflicts in {folder}. `git add` marks them as resolved.")
    outcome.folder = folder
    return outcome


def _merge_sides(outcome: MergeOutcome, ours: Path, versions: Mapping[str, str]) -> None:
    machine = hardware.read_machine(ours)
    if unlike := hardware.differences(hardware.read_machine(outcome.folder), machine):
        outcome.problems.append(
            f"its sides come from different hardware ({unlike}). Check one of them out "
            "elsewhere, and add it under another name: `mxbench merge DIR --machine NAME`."
        )
        return
    CaseMerger(outcome, ours, machine, versions, newer=True).merge()
