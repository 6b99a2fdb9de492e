"""The proposers of a contest, taking turns. A turn is one step: a fixed amount of work, some tens of milliseconds."""

import itertools
from typing import Protocol

import numpy as np

from lawseeker.fitting.problem import new_problem
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.search.contest import Contest
from lawseeker.search.edits.proposer import Edits
from lawseeker.search.evolution.runs import Evolution
from lawseeker.search.matching.proposer import Matching
from lawseeker.search.settings import Proposer as Name

_TURNS: tuple[Name, ...] = (*("matching", "edits") * 5, "evolution")
_NOISY_TURNS: tuple[Name, ...] = (*("edits", "matching", "edits", "edits") * 3, "evolution")
_EVOLUTION_SEEDS = 30


class Proposer(Protocol):
    @property
    def candidates(self) -> int: ...

    def step(self) -> list[Formula]: ...


class Proposers:
    """Each is built at its first turn, so that an easy problem never pays for the later ones."""

    def __init__(self, contest: Contest, rng: np.random.Generator, depth: int = 0, is_noisy: bool = False) -> None:
        self._contest, self._rng, self._first_depth = contest, rng, depth
        enabled = contest.settings.proposers
        self._turns = itertools.cycle(name for name in (_NOISY_TURNS if is_noisy else _TURNS) if name in enabled)
        self._started: dict[Name, Proposer] = {}
        self._evolved: set[Formula] = set()

    @property
    def candidates(self) -> int:
        return sum(proposer.candidates for proposer in self._started.values())

    @property
    def depth(self) -> int:
        matching = self._started.get("matching")
        return matching.depth if isinstance(matching, Matching) else self._first_depth

    def step(self) -> None:
        name = next(self._turns)
        if name not in self._started:
            self._started[name] = self._start(name)
        formulas = self._started[name].step()
        if name == "evolution":
            new = [formula for formula in formulas if formula not in self._evolved]
            self._evolved.update(new)
            formulas = list(map(simplified, new))
        self._contest.offer(formulas)
        self._contest.update_leader()

    def _start(self, name: Name) -> Proposer:
        contest, data = self._contest, self._contest.data
        if name == "edits":
            return Edits(contest.archive, contest.assessor, contest.settings, self._rng)
        if name == "matching":
            return Matching(data, contest.leader, contest.settings, self._rng, self._first_depth)
        errors = contest.leader.noise.deviation(data.labels).clip(min=1e-300)
        problem = new_problem(data.inputs, data.labels, 1 / (errors / errors.max()).clip(min=1e-6))
        return Evolution(problem, contest.formulas(_EVOLUTION_SEEDS), contest.settings, self._rng)
