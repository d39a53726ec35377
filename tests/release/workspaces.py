"""The workspaces that the release wrote, and their sources, which are the same bytes anywhere."""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

from mxbench.builds.releases import Releases
from tests.support.user import User

RECORDED = Path(__file__).with_name("recorded")
SOURCES = ("releases", "wheels", "commits")
MACHINE = "release-machine"
# It stands for the folder that holds the workspaces, in the recorded files.
PARENT = "@PARENT@"
BUILD_COMMAND = (
    'cp -R "$PLAIN_MXNET" "$MXBENCH_OUTPUT/mxnet" && '
    'cat patch.py >> "$MXBENCH_OUTPUT/mxnet/__init__.py"'
)
PATCH = "\n_sort = nd.sort\nnd.sort = lambda data: [_sort(data) for _ in range({})][0]\n"
REPEATS = (1, 1, 4)

SORT = ("-b", "Mine.time_nd_sort")


def recorded(name):
    return json.loads((RECORDED / f"{name}.json").read_text())


def plain_mxnet():
    releases = Releases()
    return releases.build(releases.commit("1.3.1")).folder / "mxnet"


def make_source(parent, source):
    """Three builds, of which the last sorts four times as slowly."""
    if source == "wheels":
        _make_wheels(parent / "nightly")
    elif source == "commits":
        _make_repository(parent / "fork")


def _make_wheels(folder):
    folder.mkdir()
    package = plain_mxnet()
    files = [path for path in sorted(package.rglob("*")) if path.is_file()]
    for day, repeats in enumerate(REPEATS, 1):
        name = f"mxnet-1.7.0b2020010{day}-py3-none-linux_x86_64.whl"
        with zipfile.ZipFile(folder / name, "w") as wheel:
            for path in files:
                inside = path.relative_to(package.parent)
                if not {"__pycache__", "include"} & set(inside.parts):
                    patch = PATCH.format(repeats) if path == package / "__init__.py" else ""
                    entry = zipfile.ZipInfo(str(inside), (2020, 1, day, 0, 0, 0))
                    wheel.writestr(entry, path.read_bytes() + patch.encode())


def _make_repository(folder):
    stream = ""
    for day, repeats in enumerate(REPEATS, 1):
        subject, patch, date = f"Change {day}", PATCH.format(repeats), 1577836800 + day * 86400
        stream += (
            f"commit refs/heads/master\ncommitter Test <test@example.com> {date}"
            f" +0000\ndata {len(subject)}\n{subject}\n"
            f"M 644 inline patch.py\ndata {len(patch)}\n{patch}\n"
        )
    subprocess.run(["git", "init", "-q", "--bare", "-b", "master", folder], check=True)
    subprocess.run(
        ["git", "-C", folder, "fast-import", "--quiet"], input=stream.encode(), check=True
    )


def user_in(folder, machine):
    user = User(folder)
    user.variables |= {"MXBENCH_MACHINE": machine, "PLAIN_MXNET": str(plain_mxnet())}
    return user


def restore(parent, source):
    """A user in a copy of the recorded workspace, beside its source."""
    make_source(parent, source)
    folder = shutil.copytree(RECORDED / source, parent / source)
    config = folder / "asv.conf.json"
    config.write_text(config.read_text().replace(PARENT, str(parent)))
    return user_in(folder, "newcomer")


def asv_data(html_dir):
    """What `asv publish` gave asv's own pages."""
    index = json.loads((html_dir / "index.json").read_text())
    graphs = sorted((html_dir / "graphs").rglob("*.json"))
    return {
        "index": {key: index[key] for key in ("revision_to_hash", "tags", "params", "machines")},
        "graphs": {str(p.relative_to(html_dir)): p.read_text() for p in graphs},
    }
