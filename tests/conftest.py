import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from mxbench.builds.cache import cache_dir
from mxbench.workspace import Workspace

from . import browsing, planted

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
MACHINE = "test-machine"


class User:
    """Runs the installed commands in one folder, with no terminal."""

    def __init__(self, folder):
        self.folder = folder
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith("MXBENCH_")} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "MXBENCH_CACHE": str(cache_dir()),
            "MXBENCH_MACHINE": MACHINE,
        }

    def run(self, *command, status=0, **variables):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env=self.variables | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        if command[0] == "mxbench":
            assert "Traceback" not in done.stderr
        return done

    def asv(self, *arguments, **options):
        return self.run("asv", *arguments, **options).stdout

    def mxbench(self, *arguments, **options):
        return self.run("mxbench", *arguments, **options)

    def results(self, *arguments, **options):
        return json.loads(self.mxbench(*arguments, "--format", "json", **options).stdout)["results"]

    def error(self, *arguments, status=2, **options):
        done = self.mxbench(*arguments, status=status, **options)
        assert done.stdout == ""
        return done.stderr

    def write(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path


def new_user(folder):
    Workspace.create(folder)
    return User(folder)


@pytest.fixture
def user(tmp_path):
    """A user in a new workspace on the releases."""
    return new_user(tmp_path / "wörk space")


@pytest.fixture(scope="session")
def repository():
    return Workspace.open(ROOT)


@pytest.fixture
def patched_wheel(tmp_path, user):
    """Makes a copy of the real 1.4.1 wheel with some Python added to its `__init__.py`."""
    # A cache of its own keeps these wheels out of the user's.
    user.variables["MXBENCH_CACHE"] = str(planted.private_cache(tmp_path / "cache", ["1.4.1"]))

    def make(patch, name="mxnet-1.4.1+patched-py3-none-any.whl"):
        return planted.patched_wheel(tmp_path / name, patch, "1.4.1")

    return make


@pytest.fixture(scope="module")
def browser():
    if not browsing.CHROMIUM:
        pytest.skip("needs Chromium: apt install chromium")
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, troubles = context.new_page(), []
    page.set_default_timeout(15_000)
    page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    context.route(
        re.compile(r"^https?://(?!127\.0\.0\.1:)"),
        lambda route: (troubles.append(route.request.url), route.abort()),
    )
    yield page
    context.close()
    assert troubles == []
