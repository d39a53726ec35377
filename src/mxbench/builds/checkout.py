"""The working tree that commits are built in."""

from __future__ import annotations

import shutil
from pathlib import Path, PurePosixPath

from ..config import SourceOptions
from ..errors import BuildError
from ..util.console import notice
from ..util.files import digest
from .git import git
from .mirror import Mirror


def parts_suffix(parts: SourceOptions) -> str:
    """Sets a choice of submodules and folders apart, and is empty for the whole commit."""
    chosen = tuple(None if p is None else tuple(p) for p in (parts.submodules, parts.sparse))
    return "" if chosen == (None, None) else f"-{digest(chosen)[:8]}"


def check_out(mirror: Mirror, commit: str, parts: SourceOptions) -> Path:
    """The chosen parts of the commit and nothing else, always at the same path."""
    folder = mirror.home / f"checkout{parts_suffix(parts)}"
    if folder.exists():
        try:
            return _reset(mirror, folder, commit, parts)
        except BuildError:
            # A build that was killed may have left it in any state.
            shutil.rmtree(folder)
    clone = ("clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", "--template=")
    git(mirror.home, *clone, str(mirror.repository), str(folder))
    # Relative submodule URLs start from here.
    git(folder, "config", "remote.origin.url", mirror.url)
    return _reset(mirror, folder, commit, parts)


def _reset(mirror: Mirror, folder: Path, commit: str, parts: SourceOptions) -> Path:
    # Unless it is named, git looks for a repository further up when .git is damaged.
    options = ["--git-dir=.git", "--work-tree=."]
    # git lets no remote repository name submodules on this disk, and nor do we.
    if mirror.is_path or mirror.url.startswith("file://"):
        options += ["-c", "protocol.file.allow=always"]

    def run(*arguments: str, inside: str = ".") -> str:
        return git(folder / inside, *options, *arguments, purpose=f"check out {commit}")

    if parts.sparse:
        run("sparse-checkout", "set", "--cone", "--", *parts.sparse)
    run("checkout", "--quiet", "--force", "--detach", commit)
    run("clean", "-ffdxq")
    # git may skip a file whose content the repository lacks, and still exit as if all were well.
    if lacking := run("ls-files", "--deleted").splitlines():
        raise BuildError(
            f"Could not check out {commit}: {mirror.label} lacks the content of {lacking[0]}. "
            "If the build does not need it, list the folders that it needs in mxbench.sparse."
        )
    if not (folder / ".gitmodules").exists():
        return folder
    update = ("submodule", "--quiet", "update", "--init", "--force")
    run("submodule", "--quiet", "sync", "--recursive")
    if parts.submodules is None:
        run(*update, "--recursive")
    for path in map(PurePosixPath, parts.submodules or ()):
        # A submodule's own submodules are asked of it. Sorted, it comes before them.
        owner = next(parent for parent in path.parents if (folder / parent / ".git").exists())
        name = str(path.relative_to(owner))
        if "160000 " in run("ls-files", "--stage", "--", name, inside=str(owner)):
            run(*update, "--", name, inside=str(owner))
        else:
            notice(f"{commit[:12]} has no submodule {path}")
    run("submodule", "--quiet", "foreach", "--recursive", "git clean -ffdxq")
    return folder
