"""Tells a group of steps as an incident. One case leads: its title, figure and commands."""

from __future__ import annotations

import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..bisect.proofs import Proof, read_proofs
from ..defaults import DEFAULT_THRESHOLD
from ..explain.stored import EXPLANATIONS
from ..history.migrations import without_share
from ..history.scope import scope_of, settings_options
from ..suspects.stored import SUSPECTS
from ..workspace import Workspace
from . import ledger
from .case_info import CaseInfo, Catalogue
from .gathering import Gathered, Gatherer, Known
from .incident import Elsewhere, Incident, IncidentCase, OnBranch, State, size
from .proof_matching import matching_proofs, speaks_for
from .proof_wording import proof_row
from .stored_series import StoredSeries
from .tips import Tips
from .wording import title, today

# In harm, a model counts as much as this many incidents of one operator each.
_MODEL_WEIGHT = 4


def assemblers(
    stored: Sequence[StoredSeries], catalogue: Catalogue, workspace: Workspace
) -> dict[str, Assembler]:
    """By each series' name."""
    results_dir = workspace.results_dir
    # A ranking of commits is no measurement, so any machine's will do.
    suspects = SUSPECTS.read(results_dir)
    versions = {own.benchmark: own.version for own in catalogue.workloads.values()}
    tips = Tips(workspace.root, versions)

    def known(series: StoredSeries) -> Known:
        scope = scope_of(series.timelines.settings)
        explanations = EXPLANATIONS.read(results_dir, series.owner)
        entries, proofs = ledger.entries(results_dir, scope), read_proofs(results_dir, scope)
        return Known(explanations, suspects, entries, proofs, tips.of(series))

    everyone = [Gatherer(series, catalogue, known(series)) for series in stored]
    return {own.series.name: Assembler(own, everyone) for own in everyone}


def harm_of(operators: Mapping[str, float], models: Mapping[str, float]) -> float:
    """From the slowdown that is left of each. Breadth counts, but ever less."""
    doublings = sorted((math.log2(ratio) for ratio in operators.values()), reverse=True)
    in_operators = sum(value / place for place, value in enumerate(doublings, 1))
    return in_operators + _MODEL_WEIGHT * sum(math.log2(ratio) for ratio in models.values())


def _state(one: Gathered) -> State:
    stored = one.entry.state if one.entry else "open"
    if one.direction == "slower" and one.undone is not None:
        return "fixed"
    if one.entry and stored == "accepted" and one.commits[1] != one.entry.commits[1]:
        # To accept a creep is not to accept all that it goes on to add.
        grown = size(one.cases[0].ratio) / size(one.entry.ratio) > 1 + DEFAULT_THRESHOLD
        return "open" if grown and one.kind == "creep" else stored
    return stored


class Assembler:
    def __init__(self, own: Gatherer, everyone: Sequence[Gatherer]) -> None:
        self.gatherer, self._series, self._lineage = own, own.series, own.series.lineage
        self._known = own.known
        alike = (other for other in everyone if other.series.is_like(own.series))
        self._other_machines = [other for other in alike if other is not own]

    def incidents(self, least: float = 1, branch: str | None = None) -> list[Incident]:
        """Open regressions by their harm, faults first. Then other regressions, and then gains.

        Only steps of the factor `least` count. With `branch`, only what that one holds does.
        """
        found = [
            self._incident(one, cases, branch)
            for one in self.gatherer.groups
            if branch in (None, *self._lineage.branches[one.commits[1]])
            and (cases := [case for case in one.cases if one.fault or size(case.ratio) >= least])
        ]

        def order(one: Incident) -> tuple[tuple[bool, ...], float, float, str]:
            figure = size(one.lead.left_on(branch) or one.lead.ratio)
            later = one.direction == "faster", one.state == "accepted", one.basis == "unpaired"
            return (*later, not (one.fault and one.present)), -one.harm, -figure, one.id

        return sorted(found, key=order)

    def _incident(self, one: Gathered, cases: list[IncidentCase], branch: str | None) -> Incident:
        lineage, info, (before, after) = self._lineage, self.gatherer.info, one.commits
        tried = {c.key: self._known.explanations.get((*c.key, before, after)) for c in cases}

        def is_refuted(case: IncidentCase) -> bool:
            return (row := tried[case.key]) is not None and row.verdict != one.direction

        def precedence(case: IncidentCase) -> tuple[float, ...]:
            left, lost = case.left_on(branch), info(case.key).selector is None
            doubts = lost, is_refuted(case), case.basis == "unpaired", bool(case.conflict)
            return not left, *doubts, -size(left or case.ratio)

        ordered = sorted(cases, key=precedence)
        lead = ordered[0]
        # What was found of a case that has been fixed says nothing of those that remain.
        alike = [case for case in ordered if case.left_on(branch) or not lead.left_on(branch)]
        explained = next((case for case in alike if tried[case.key]), None)
        told = tried[explained.key] if explained else None
        # Fusion cures only models, and an operator often leads.
        fusions = (
            f"For {case.operator} ({case.case}): " * (case != explained) + row.fusion
            for case in alike
            if (row := tried[case.key]) and row.fusion
        )
        ranked_for, suspects = self._ranking(one, alike)
        proofs, fixes = matching_proofs(self.gatherer, one, ordered)
        refuted = {tried.commit for proof in proofs for tried in proof.refuted}
        proven = next(
            (p.culprit.commit for p in proofs if p.culprit and speaks_for(p, ordered)), None
        )
        fix = next((f.culprit.commit for f in fixes if f.culprit and speaks_for(f, ordered)), None)
        # Where the source never had the step, later commits tell nothing of it.
        is_of_the_wheels = any(p.verdict == "unchanged" and speaks_for(p, ordered) for p in proofs)
        holding, tips = lineage.branches[after], {} if is_of_the_wheels else self._known.tips
        build, state = self.gatherer.build_label(after, one.culprit), _state(one)
        return Incident(
            id=one.id,
            aliases=one.aliases,
            title=title([info(case.key) for case in ordered], one, lineage.labels[before], build),
            direction=one.direction,
            kind=one.kind,
            fault=one.fault,
            state=state,
            reason=one.entry.reason if one.entry and state != "open" else None,
            fixed_by=fix or (self._fixed_by(one) if state == "fixed" else None),
            last_unchanged=lineage.names[before],
            first_changed=lineage.names[after],
            machine=self._series.owner[0],
            series=self._series.owner[1],
            cases=cases,
            smaller_cases=len(one.cases) - len(cases),
            lead=lead,
            models=one.models,
            branches=[self._on_branch(name, cases) for name in holding],
            today=[today(b, b in holding, lead, cases, tips.get(b)) for b in lineage.lines],
            harm=self._harm(cases, one.models, branch) if one.direction == "slower" else 0,
            commit=one.culprit if lineage.are_commits else proven,
            proofs=[self._told(proof, ordered, is_fix=False) for proof in proofs],
            fixes=[self._told(proof, ordered, is_fix=True) for proof in fixes],
            explained=explained,
            reproduced=not is_refuted(explained) if explained else None,
            causes=[
                {"cause": found.cause, "evidence": without_share(found.evidence)}
                for found in (told.causes if told else ())
            ],
            leads=told.leads if told else [],
            fusion=next(fusions, None),
            workaround=told.workaround if told else None,
            workaround_cost=told.workaround_cost if told else None,
            ranked_for=ranked_for,
            suspects=[row | {"refuted": row["commit"] in refuted} for row in suspects],
            differences=self._series.differences(before, after),
            commands=self._commands(one, info(lead.key)),
            elsewhere=[] if one.fault else list(self._elsewhere(one, ordered)),
            commits=one.commits,
        )

    def _told(self, proof: Proof, cases: Sequence[IncidentCase], is_fix: bool) -> dict[str, Any]:
        info = self.gatherer.info((proof.benchmark, proof.case))
        case = f"{info.operator} {proof.case}, {info.pass_}"
        return proof_row(proof, case, is_fix, is_partial=not speaks_for(proof, cases))

    def _fixed_by(self, one: Gathered) -> str | None:
        """The last of the builds that it took."""
        if not one.undone:
            return one.entry.fixed_by if one.entry else None
        return one.undone[max(one.undone, key=lambda undoing: self._lineage.index[undoing[1]])]

    def _on_branch(self, branch: str, cases: Sequence[IncidentCase]) -> OnBranch:
        left = [case.left[branch] for case in cases if branch in case.left]
        build = self._lineage.names.get(self.gatherer.latest[branch] or "")
        return OnBranch(branch, build, len(left), max(left, key=size, default=None))

    def _ranking(
        self, one: Gathered, cases: Sequence[IncidentCase]
    ) -> tuple[IncidentCase | None, list[dict[str, Any]]]:
        """One case's own, so that the reasons stay true: the first that agrees with most."""
        stored = ((case, self._known.suspects.get((*case.key, *one.commits))) for case in cases)
        rows = [(case, row.suspects) for case, row in stored if row]
        votes = Counter(suspects[0].commit for _, suspects in rows if suspects)

        def agreement(row: tuple[IncidentCase, Any]) -> tuple[bool, int]:
            best = row[1][0].commit if row[1] else ""
            return best == one.suspect, votes[best]

        case, suspects = max(rows, key=agreement) if rows else (None, [])
        return case, [suspect.model_dump() for suspect in suspects]

    def _harm(
        self, cases: Sequence[IncidentCase], models: Sequence[IncidentCase], branch: str | None
    ) -> float:
        if not any(case.left_on(branch) for case in cases):
            return 0
        worst: dict[bool, dict[str, float]] = defaultdict(dict)
        for case in (*cases, *(m for m in models if self.gatherer.info(m.key).kind == "model")):
            info = self.gatherer.info(case.key)
            own, name = worst[info.kind == "model"], self.gatherer.catalogue.main_path(info)
            own[name] = max(own.get(name, 1), case.left_on(branch) or 1)
        return round(harm_of(worst[False], worst[True]), 3)

    def _commands(self, one: Gathered, case: CaseInfo) -> dict[str, str]:
        if not case.selector:
            return {}
        ends = shlex.join(self._lineage.names[commit] for commit in one.commits)
        settings = self._series.timelines.settings
        options = settings_options(settings)
        # Ranking measures nothing, and takes only the type.
        dtype = f"--dtype {settings.dtype}" * (settings.dtype != type(settings).dtype)
        verbs = {"compare": options, "explain": options, "suspects": dtype, "bisect": options}
        verbs = {"compare": options} if one.fault else verbs
        commands = {
            v: f"mxbench {v} {ends} {case.selector} {more}".strip() for v, more in verbs.items()
        }
        if not (one.fault or self._lineage.are_commits):
            owner = shlex.join(["-m", self._series.owner[0], "--series", self._series.owner[1]])
            which = f"{one.id} {case.selector.removesuffix(' --tier large')} {owner}"
            commands["prove"] = f'mxbench prove {which} --build-command "$BUILD"'
        return commands

    def _elsewhere(self, one: Gathered, cases: Sequence[IncidentCase]) -> Iterator[Elsewhere]:
        """The first of `cases` is the lead."""
        keys = [case.key for case in cases]
        for other in self._other_machines:
            series = other.series
            codes = dict(zip(keys, series.verdicts(*one.commits, keys), strict=True))
            timed = [key for key in keys if codes[key] in "sf=c"]
            same = [key for key in timed if codes[key] == one.direction[0]]
            ids = Counter(filter(None, (other.ids.get((key, one.commits)) for key in same)))
            twin = max(ids, key=ids.__getitem__, default=None)
            ratio = series.rule.figure(keys[0], *one.commits).ratio if keys[0] in timed else None
            if timed:
                yield Elsewhere(series.name, series.owner[0], twin, len(same), len(timed), ratio)
