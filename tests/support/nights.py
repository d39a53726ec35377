"""A repository of real MXNet builds that gains commits from night to night, and its workspace."""

import json
import subprocess

from tests.support import planted
from tests.support.faults import keep_only
from tests.support.user import User

# In place of a factor.
FAILS, LEAKS, OTHER_OUTPUT = "fails", "leaks", "other output"
# It burns CPU time, which other work on the machine does not stretch.
_PATCH = """

def _plant(name, factor, kept=[]):
    from time import process_time

    plain = getattr(nd, name)

    def planted(*args, **kwargs):
        if factor == "fails":
            raise RuntimeError("planted")
        start = process_time()
        result = plain(*args, **kwargs)
        result.wait_to_read()
        end = start + (process_time() - start) * (1 if isinstance(factor, str) else factor)
        while process_time() < end:
            pass
        if factor == "leaks":
            kept.append(result)
        return result.reshape((-1,)) if factor == "other output" else result

    setattr(nd, name, planted)


for _name, _factor in {factors}.items():
    _plant(_name, _factor)
"""


class Nights:
    def __init__(self, folder, operators, branches=("master",), as_case_file=False):
        self.repository = planted.Repository(folder / "origin")
        self.factors = dict.fromkeys(operators, 1)
        self.first = self.commit()
        for branch in branches[1:]:
            self.repository.git("branch", branch)
        self.user = User(folder)
        self.user.variables["MXBENCH_CACHE"] = str(planted.private_cache(folder / "cache"))
        source = "--repo", self.repository.folder, "--build-command", self.repository.build_command
        self.user.mxbench("init", "work", *source)
        self.user.folder = self.folder = folder / "work"
        lines = (f"    {n} = Operator(nd={n!r}, cases=[Case(Tensor(128, 128))])" for n in operators)
        head = "from .core import Case, Category, Operator, Tensor\nclass Planted(Category):"
        keep_only(self.folder, "\n".join([head, *lines]))
        self.command = ["mxbench", "track", "--format", "json", "-b", "time_nd_[a-z]+\\("]
        if as_case_file:
            cases = [{"operator": f"nd.{n}", "inputs": {"data": [128, 128]}} for n in operators]
            self.command[-2:] = "--cases", str(self.user.write("cases.json", cases))

    def commit(self, broken=False, subject="A change", **changes):
        self.factors |= changes
        patch = self.repository.folder / "patch.py"
        patch.write_text(_PATCH.format(factors=self.factors))
        if broken:
            patch.unlink()
        self.repository.git("add", "--all")
        self.repository.git("commit", "--allow-empty", "--message", subject)
        return self.repository.git("rev-parse", "HEAD")

    def merge(self, **changes):
        """Merges a branch of three commits. Gives the second, which makes the changes."""
        self.repository.git("switch", "--force-create", "topic")
        culprit = [self.commit(), self.commit(**changes), self.commit()][1]
        self.repository.git("switch", "master")
        self.repository.git("merge", "--no-ff", "--no-edit", "topic")
        return culprit

    def track(self, *options, kill_after=None, **variables):
        """What it reported, or None if it was killed before that."""
        with subprocess.Popen(
            [*self.command, *options],
            cwd=self.folder,
            env=self.user.variables | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                report, self.log = process.communicate(timeout=kill_after)
            except subprocess.TimeoutExpired:
                process.kill()
                report, self.log = process.communicate()
                return json.loads(report)["results"] if report else None
        assert report and "Traceback" not in self.log, self.log
        news = json.loads(report)["results"]
        opened = any((one["direction"], one["state"]) == ("slower", "open") for one in news)
        assert process.returncode == opened, self.log
        return news


def told(news):
    """Each incident's operators, what happened to them, its commit, its state and its fix."""

    def in_short(one):
        what = one["fault"] or f"{one['direction']} {one['kind']}"
        return (
            " ".join(sorted(one["operators"])),
            what,
            one["commit"],
            one["state"],
            one["fixed_by"],
        )

    return sorted(map(in_short, news), key=str)
