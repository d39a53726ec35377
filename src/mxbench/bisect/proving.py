"""Takes a step between two wheels to the commit behind it, on builds of the user's own.

A commit is proven if, against its parent, it holds at least half of what the wheels show on this
machine. Sizes are compared as logs.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..builds.labels import label
from ..engine.comparison import Comparison, compare
from ..engine.target import TargetFactory
from ..errors import BuildError, UsageError
from ..history import hardware
from ..history.machine import current_machine
from ..history.results import Series
from ..history.scope import scope_of
from ..history.side_files import now
from ..suite.core.declare.workload import Workload
from ..suspects.git_history import GitHistory
from ..util.console import notice
from ..util.formats import significant
from ..util.progress import Progress
from ..workspace import Workspace
from .findings import Finding
from .on_commits import real_commit
from .proofs import Built, Measured, Proof, check_readable, save_proofs
from .route import Route
from .session import Bisection

Ends = tuple[str, str]


@dataclass(frozen=True)
class Asked:
    case: Workload
    # The incident's other cases, each with the ratio that the commit is expected to give it.
    others: Mapping[Workload, float]
    # The commit to try first.
    suspect: str | None


class Prover:
    def __init__(self, wheels: TargetFactory, compiling: Workspace, threshold: float) -> None:
        self._wheels, self._compiled = wheels, replace(wheels, workspace=compiling)
        self._source, self._threshold = compiling.source, threshold
        self._history = GitHistory(compiling.source.repository)
        # The commits that the proof at hand has needed.
        self._used: set[str] = set()
        check_readable(wheels.workspace)

    def cause(self, ends: Ends, asked: Asked) -> None:
        """`ends` are the two wheels."""
        proof = self._begun(ends, asked.case, self._wheels_ratio(ends, asked.case))
        real = self._real(ends[0]), self._real(ends[1])
        is_found = self._is_the_suspects(proof, real, asked)
        if not is_found and _note_ends(proof, self._measure(real, asked.case)):
            self._search(proof, real, asked.case)
        self._ended(proof, asked.others)

    def fix(self, ends: Ends, branch: str, asked: Asked) -> None:
        """`ends` are the last wheel without a regression, and the last wheel of a real branch."""
        real = self._real(ends[1]), self._source.commit(branch)
        proof = self._begun(
            (ends[1], real[1]), asked.case, 1 / self._wheels_ratio(ends, asked.case)
        )
        proof.branch = branch
        # The tip comes first here: a fix that was reverted is none.
        is_fixed = _note_ends(proof, self._measure(real, asked.case))
        if is_fixed and not self._is_the_suspects(proof, real, asked):
            self._search(proof, real, asked.case)
        self._ended(proof, asked.others)

    def keep(self, ends: Ends, bisection: Bisection) -> None:
        """Store what a finished bisection says of those cases that differ between the wheels."""
        on_wheels = _compare(self._wheels, ends, list(bisection.findings), self._threshold)
        sought = {one.workload: one.ratio or 1 for one in on_wheels if _moved(one)}
        real = self._real(ends[0]), self._real(ends[1])
        for one in _compare(self._compiled, real, list(sought), self._threshold) if sought else ():
            if one.interval:
                proof = self._begun(ends, one.workload, sought[one.workload])
                self._used.update(bisection.builds)
                if _note_ends(proof, self._as_measured(real, one)):
                    self._conclude(proof, bisection.findings[one.workload])
                self._save(proof)

    def _begun(self, commits: Ends, case: Workload, sought: float) -> Proof:
        self._used = set()
        return Proof(
            benchmark=case.benchmark,
            case=case.label,
            commits=commits,
            date=now(),
            scope=scope_of(self._wheels.settings),
            sought=significant(sought),
            cpu=hardware.cpu_name(),
        )

    def _wheels_ratio(self, ends: Ends, case: Workload) -> float:
        """Without the step on this machine, a commit that lacks it would seem to be cleared."""
        (found,) = _compare(self._wheels, ends, [case], self._threshold)
        if not (found.ratio and _moved(found)):
            names = " and ".join(map(self._wheels.workspace.source.name, ends))
            raise UsageError(
                f"On this machine, {case.name} does not differ between {names} ({found.verdict}), "
                "so builds here can prove nothing. Choose another case with -b."
            )
        return found.ratio

    def _is_the_suspects(self, proof: Proof, real: Ends, asked: Asked) -> bool:
        """A suspect that does not build is stepped around. Builds that can't run the case are the
        command's fault, so no more hours are spent on it."""
        if not asked.suspect:
            return False
        commit = self._source.commit(asked.suspect)
        if [self._source.is_ancestor(commit, of=end) for end in real] != [False, True]:
            notice(f"{label(commit)} is not among the commits that {label(real[1])} adds.")
            return False
        try:
            ends = self._source.commit(f"{commit}^"), commit
            _held_in_the_cache = list(map(self._compiled.for_commit, ends))
        except (BuildError, UsageError) as error:
            notice(f"{error}\nThe suspect can't be tried. Searching without it.")
            return False
        found = self._measure(ends, asked.case)
        if _holds(found.interval, proof.sought):
            proof.verdict, proof.steps = "commit", [found]
        elif _lacks(found.interval, proof.sought):
            notice(f"{label(found.commit)} is refuted. Searching on.")
            proof.refuted = [found]
            self._save(proof)
        return proof.verdict == "commit"

    def _search(self, proof: Proof, ends: Ends, case: Workload) -> None:
        self._save(proof)
        factory = self._compiled
        series = Series(factory.workspace, current_machine(), factory.settings)
        route = Route.between(self._source, *ends)
        bisection = Bisection(series, route, self._threshold, factory.timeout)
        self._conclude(proof, bisection.run([case], save=False))
        self._used.update(bisection.builds)

    def _conclude(self, proof: Proof, findings: Sequence[Finding]) -> None:
        def share(step: Measured) -> float:
            return _share(step.ratio if step.side == "new" else 1 / step.ratio, whole)

        whole = proof.ends.ratio if proof.ends else proof.sought
        steps = filter(None, map(self._step, findings))
        proof.steps = sorted((step for step in steps if share(step) > 0), key=share, reverse=True)
        is_found = proof.steps and proof.steps[0].is_one_commit and share(proof.steps[0]) >= 0.5
        proof.verdict = "commit" if is_found else "several"
        named = {step.commit for step in proof.steps}
        proof.refuted = [one for one in proof.refuted if one.commit not in named]

    def _step(self, found: Finding) -> Measured | None:
        if not (found.commits and found.ratio and found.interval and found.seconds):
            return None
        base, commit = found.commits[0], found.first_changed or found.commits[1]
        step = self._described((base, commit), found.ratio, found.interval, found.seconds)
        step.is_one_commit, step.side = bool(found.first_changed), found.side or "new"
        return step

    def _ended(self, proof: Proof, others: Mapping[Workload, float]) -> None:
        """Once the builds are there, it costs little to ask them about the other cases too."""
        if (step := proof.culprit) and others:
            ends = (step.base, step.commit)[:: 1 if step.side == "new" else -1]
            found = _compare(self._compiled, ends, list(others), self._threshold)
            ran = [one for one in found if one.ratio]
            proof.others_tried = len(ran)
            proof.also = sorted(
                (one.workload.benchmark, one.case)
                for one in ran
                if _moved(one) and _share(one.ratio or 1, others[one.workload]) >= 0.5
            )
        self._save(proof)

    def _save(self, proof: Proof) -> None:
        shown = next(filter(None, (proof.culprit, proof.ends, *proof.refuted)))
        described = self._source.description(shown.commit)
        proof.built = Built(**{name: described.get(name) for name in Built.model_fields})
        proof.builds = len(self._used)
        save_proofs(self._wheels.workspace, [proof])

    def _measure(self, ends: Ends, case: Workload) -> Measured:
        (found,) = _compare(self._compiled, ends, [case], self._threshold)
        self._used.update(ends)
        return self._as_measured(ends, found)

    def _as_measured(self, ends: Ends, found: Comparison) -> Measured:
        if not (found.ratio and found.interval and found.base_seconds and found.new_seconds):
            raise BuildError(f"{found.workload.name} does not run on these builds. {found.detail}")
        seconds = found.base_seconds, found.new_seconds
        return self._described(ends, found.ratio, found.interval, seconds)

    def _described(
        self, ends: Ends, ratio: float, interval: Sequence[float], seconds: Sequence[float]
    ) -> Measured:
        own = [c for c in self._history.commits(f"{ends[1]}^", ends[1]) if c.hash == ends[1]]
        return Measured(
            base=ends[0],
            commit=ends[1],
            ratio=significant(ratio),
            interval=(significant(interval[0]), significant(interval[1])),
            seconds=(significant(seconds[0]), significant(seconds[1])),
            pull_request=own[0].pull_request if own else None,
        )

    def _real(self, wheel: str) -> str:
        wheels = self._wheels.workspace
        return real_commit(wheels.source.name(wheel), wheels, self._compiled.workspace)


def _note_ends(proof: Proof, ends: Measured) -> bool:
    """Whether the compiled ends may hold the change."""
    proof.ends = ends.model_copy(update={"is_one_commit": False})
    if _lacks(ends.interval, proof.sought):
        # A suspect may still be the commit that changed how the wheels are built.
        proof.verdict, proof.refuted = "unchanged", []
    return proof.verdict != "unchanged"


def _compare(
    factory: TargetFactory, ends: Sequence[str], cases: Sequence[Workload], threshold: float
) -> list[Comparison]:
    base, new = map(factory.for_commit, ends)
    notice(f"Judging {label(new.label)} against {label(base.label)}")
    with Progress() as progress:
        return compare(base, new, cases, progress, threshold)


def _moved(found: Comparison) -> bool:
    return found.verdict in ("slower", "faster")


def _share(ratio: float, whole: float) -> float:
    return math.log(ratio) / (math.log(whole) or math.inf)


def _holds(interval: tuple[float, float], whole: float) -> bool:
    return min(_share(end, whole) for end in interval) >= 0.5


def _lacks(interval: tuple[float, float], whole: float) -> bool:
    return max(_share(end, whole) for end in interval) < 0.5
