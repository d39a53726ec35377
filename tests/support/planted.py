"""Wheels and git repositories of a real MXNet, with changes of speed planted in them."""

import os
import shlex
import subprocess
import zipfile

from mxbench.builds.cache import cache_dir
from mxbench.builds.commits import Commits
from mxbench.builds.interpreter import mxnet_python
from mxbench.builds.releases import Releases
from mxbench.config import SourceOptions

# It imports fastest.
RELEASE = "1.3.1"
# Every build gets the wrapper, so that builds differ in nothing but the factor.
# It goes by CPU time, or a busy machine would raise the factor.
PATCH = """

def _plant(factor, plain=nd.sort):
    from time import process_time

    def sort(*args, **kwargs):
        start = process_time()
        result = plain(*args, **kwargs)
        result.wait_to_read()
        end = start + (process_time() - start) * factor
        while process_time() < end:
            pass
        return result

    nd.sort = sort if factor else None


_plant({factor})
"""
MODULE = """
from .core import Case, Category, Operator, Tensor


class Planted(Category):
    sort = Operator(nd="sort", cases=[Case(Tensor(64, 64))])
"""
BENCHMARK = "planted.Planted.time_nd_sort"
# In place of a factor: the build lacks the operator, or the commit does not build.
LACKING, BROKEN = 0, None


def cases(count=1):
    return [
        {"name": f"sort {number}", "operator": "nd.sort", "inputs": {"data": [64, 64 + number]}}
        for number in range(count)
    ]


def package(release=RELEASE):
    releases = Releases()
    return releases.build(releases.commit(release)).folder / "mxnet"


def private_cache(folder, releases=()):
    """A cache with only these releases and MXNet's environment, which is slow to make."""
    mxnet_python()
    folder.mkdir(parents=True)
    (folder / "environments").symlink_to(cache_dir() / "environments")
    for release in releases:
        unpacked = package(release).parent
        (folder / "wheels").mkdir(exist_ok=True)
        (folder / "wheels" / unpacked.name).symlink_to(unpacked)
    return folder


def patched_wheel(path, patch, release=RELEASE):
    """A copy of a real wheel with some Python added to its `__init__.py`."""
    original = package(release)
    with zipfile.ZipFile(path, "w") as wheel:
        for file in original.rglob("*"):
            name = file.relative_to(original.parent)
            if file == original / "__init__.py":
                wheel.writestr(str(name), file.read_text() + patch)
            elif file.is_file() and not {"__pycache__", "include"} & set(name.parts):
                wheel.write(file, name)
    return path


def make_wheel(folder, version, factor):
    folder.mkdir(exist_ok=True)
    path = folder / f"mxnet-{version}-py3-none-linux_x86_64.whl"
    return patched_wheel(path, PATCH.format(factor=factor))


class Repository:
    """Its build command lays out the real package, and appends the commit's `patch.py` to it."""

    def __init__(self, folder):
        self.folder = folder
        self._tally = folder.with_name(f"{folder.name}.builds")
        folder.mkdir()
        self.git("init", "--initial-branch=master")

    @property
    def build_command(self):
        original, tally = shlex.quote(str(package())), shlex.quote(str(self._tally))
        return (
            f'set -e; echo "$MXBENCH_COMMIT" >> {tally}; out="$MXBENCH_OUTPUT/mxnet"; '
            "test -f patch.py || { echo 'error: no patch.py' >&2; exit 2; }; "
            f'cp -al {original} "$out" || {{ rm -rf "$out"; cp -a {original} "$out"; }}; '
            # A hard link: writing to it would change the cached release.
            'rm -r "$out/__init__.py" "$out/include"; '
            f'cat {original}/__init__.py patch.py > "$out/__init__.py"'
        )

    @property
    def builds(self):
        """The commit of each run of the build command."""
        return self._tally.read_text().split() if self._tally.exists() else []

    def source(self, command, seconds=300):
        options = SourceOptions(url=str(self.folder), build_command=command, build_timeout=seconds)
        return Commits(options, ["master"], self.folder.parent, self.folder.parent / "results")

    def commit(self, factor=1, subject="A change"):
        patch = self.folder / "patch.py"
        if factor is BROKEN:
            patch.unlink(missing_ok=True)
        else:
            patch.write_text(PATCH.format(factor=factor))
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def commits(self, factors):
        return [self.commit(factor, f"Change {number}") for number, factor in enumerate(factors)]

    def git(self, *arguments):
        settings = ("user.name=Test", "user.email=test@example.com", "protocol.file.allow=always")
        return subprocess.run(
            ["git", *(word for setting in settings for word in ("-c", setting)), *arguments],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"},
            capture_output=True,
            text=True,
            check=True,
        ).stdout.strip()
