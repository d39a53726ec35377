"""A user at a shell, who runs the installed commands."""

import contextlib
import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

from mxbench.builds.cache import cache_dir
from mxbench.engine.setting_checks import make_settings
from mxbench.workspace import Workspace

ROOT = Path(__file__).parents[2]
MACHINE = "test-machine"
# Some hosts need variables that change speed, such as OPENBLAS_CORETYPE. Tests leave them in force,
# so they are part of every series.
HOST_VARIABLES = dict(make_settings().variables)


def series_name(**variables):
    pairs = sorted((HOST_VARIABLES | variables).items())
    return "wheel-py3.11" + "".join(f"-{name}{value}" for name, value in pairs)


class User:
    """Runs the installed commands in one folder, with no terminal."""

    def __init__(self, folder):
        self.folder = folder
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith("MXBENCH_")} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "MXBENCH_CACHE": str(cache_dir()),
            "MXBENCH_MACHINE": MACHINE,
            # Tests steer their own benchmarks, and find their processes, by these.
            "MXBENCH_PASS": "CALLS,CRASH_ON_IMPORT,FAULT,MARK",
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

    def on_terminal(self, *command, columns=80):
        """What a command shows on a terminal of that width."""
        screen, terminal = pty.openpty()
        variables = self.variables | {"COLUMNS": str(columns)}
        streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
        shown = b""
        with subprocess.Popen(command, cwd=self.folder, env=variables, **streams) as process:
            os.close(terminal)
            # Reading fails once the command has closed the terminal.
            with open(screen, "rb", buffering=0) as output, contextlib.suppress(OSError):
                while chunk := output.read(4096):
                    shown += chunk
        assert process.returncode == 0, shown
        return re.sub(r"\x1b\[[\d;]*m|\r", "", shown.decode())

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
