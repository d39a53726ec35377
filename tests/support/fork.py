"""A repository of planted commits, and a workspace on wheels that were built from some of them."""

import zipfile

import pytest

from tests.support import planted
from tests.support.planted import BENCHMARK
from tests.support.user import MACHINE, User


class Fork:
    """A repository, and a workspace on wheels that say which of its commits they are from."""

    def __init__(self, folder, factors, wheels):
        """`wheels` has, by the place of a commit, the factor that is planted in its wheel."""
        self.origin = planted.Repository(folder / "origin")
        self.commits = self.origin.commits(factors)
        for number, (place, factor) in enumerate(wheels.items()):
            path = planted.make_wheel(folder / "wheels", f"2.0.{number}", factor)
            with zipfile.ZipFile(path, "a") as wheel, pytest.warns(match="Duplicate name"):
                wheel.writestr("mxnet/COMMIT_HASH", self.commits[place])
        self.user = User(folder / "work")
        (self.user.folder / "benchmarks").mkdir(parents=True)
        self.user.variables["MXBENCH_CACHE"] = str(planted.private_cache(folder / "cache"))
        self.user.write("benchmarks/planted.py", planted.MODULE)
        self.user.mxbench("init", ".", "--wheels", folder / "wheels")
        self.user.mxbench("run", "ALL", "-b", BENCHMARK)
        self.command = f'{self.origin.build_command}; echo "-O3  -g" > "$MXBENCH_OUTPUT/flags.txt"'
        self.building = "--repo", self.origin.folder, "--build-command", self.command

    @property
    def regression(self):
        return self.user.results("incidents")[0]

    def suspect(self, place):
        one = self.regression
        row = {name: one["lead"][name] for name in ("benchmark", "case")}
        row |= {"commits": one["commits"], "date": "2026-01-01"}
        row["suspects"] = [{"commit": self.commits[place], "score": 0.9}]
        name = f"results/{MACHINE}/{one['series']}.suspects"
        self.user.write(name, {"format": 1, "rows": [row]})

    def prove(self, *options):
        (found,) = self.user.results("prove", self.regression["id"], *self.building, *options)
        return found
