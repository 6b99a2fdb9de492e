"""The sources of a population's offspring, taking turns by what each has lately gained.

A turn is one step: a fixed amount of work, some tens of milliseconds. No clock is read, so a seed fixes the result.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from lawseeker.fitting.problem import new_problem
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.search.archive import formula_at, front_slots
from lawseeker.search.contest import Contest
from lawseeker.search.edits.proposer import Edits
from lawseeker.search.evolution import joining
from lawseeker.search.evolution.runs import Evolution
from lawseeker.search.matching.proposer import Matching
from lawseeker.search.options import Proposer
from lawseeker.search.population import NO_MEMORY, Memory
from lawseeker.search.regimes import splitting


class Source(Protocol):
    @property
    def candidates(self) -> int: ...

    def step(self) -> list[Formula]: ...


class _Entry(NamedTuple):
    proposer: Proposer  # the setting that turns it on
    share: float  # of the turns, before gains
    noisy_share: float  # where no formula can be exact
    least_rows: int = 0


_SOURCES = {
    "matching": _Entry("matching", 0.33, 0.14),
    "edits": _Entry("edits", 0.30, 0.47),
    "joining": _Entry("evolution", 0.25, 0.27, joining.LEAST_ROWS),
    "splitting": _Entry("edits", 0.09, 0.09, splitting.LEAST_ROWS),
    "stackgp": _Entry("evolution", 0.03, 0.03),
}
_FULL_GAIN = 10.0  # nats: more in one step counts no more
_FADING = 0.7  # of a source's gain, with each of its steps
_REWARD = 3.0  # times its share, for a source that gains fully at each step
_PARENTS, _FRONT = 15, 15


class Sources:
    """Each is built at its first turn, so that an easy problem never pays for the later ones."""

    def __init__(
        self, contest: Contest, rng: np.random.Generator, memory: Memory = NO_MEMORY, is_noisy: bool = False
    ) -> None:
        self._contest, self._rng, self._memory, self._is_noisy = contest, rng, memory, is_noisy
        settings = contest.settings
        entries = {
            name: entry
            for name, entry in _SOURCES.items()
            if entry.proposer in settings.proposers and len(contest.data) >= entry.least_rows
        }
        if op.PIECEWISE.isdisjoint(settings.operators):
            entries.pop("splitting", None)
        if settings.proposers == ("evolution",):  # as in Haut's paper
            entries.pop("joining", None)
        self._shares = {name: entry.noisy_share if is_noisy else entry.share for name, entry in entries.items()}
        self._credits, self._gains = ({name: dict(each).get(name, 0.0) for name in entries} for each in memory[1:3])
        self._started: dict[str, Source] = {}

    @property
    def candidates(self) -> int:
        return sum(source.candidates for source in self._started.values())

    @property
    def memory(self) -> Memory:
        memory = self._memory._replace(credits=tuple(self._credits.items()), gains=tuple(self._gains.items()))
        for source in self._started.values():
            if isinstance(source, Matching):
                memory = memory._replace(depth=source.depth)
            elif isinstance(source, splitting.Splitting):
                memory = memory._replace(pieces=tuple(source.pieces))
        return memory

    def step(self) -> None:
        contest, name = self._contest, self._next()
        if name not in self._started:
            self._started[name] = self._start(name)
        before = contest.leader.description_length
        contest.offer(self._started[name].step())
        contest.update_leader()
        gain = min((before - contest.leader.description_length) / _FULL_GAIN, 1.0)
        self._gains[name] = _FADING * self._gains[name] + (1 - _FADING) * gain

    def _next(self) -> str:
        """Each source earns credit at its own rate, and the richest pays for the turn."""
        rates = {name: share * (1 + _REWARD * self._gains[name]) for name, share in self._shares.items()}
        for name, rate in rates.items():
            self._credits[name] += rate / sum(rates.values())
        may_be_exact = not (self._started or self._is_noisy) and "matching" in rates
        name = "matching" if may_be_exact else max(rates, key=self._credits.__getitem__)
        self._credits[name] = max(self._credits[name] - 1, -1.0)
        return name

    def _start(self, name: str) -> Source:
        contest, rng = self._contest, self._rng
        match name:
            case "matching":
                return Matching(contest.data, contest.leader, contest.settings, rng, self._memory.depth)
            case "edits":
                return Edits(contest.archive, contest.assessor, contest.settings, rng)
            case "joining":
                return joining.Joining(contest, rng)
            case "splitting":
                searcher = partial(
                    _searcher, rng, self._is_noisy
                )  # a cycle would hold matching's bank until a collection
                return splitting.Splitting(contest, self._memory.pieces, searcher, rng)
        return _StackGP(contest, rng)


def _searcher(rng: np.random.Generator, is_noisy: bool, part: Contest) -> Callable[[], None]:
    return Sources(part, rng, is_noisy=is_noisy).step


class _StackGP:
    def __init__(self, contest: Contest, rng: np.random.Generator) -> None:
        errors = contest.leader.noise.deviation(contest.data.labels).clip(min=1e-300)
        problem = new_problem(contest.data.inputs, contest.data.labels, 1 / (errors / errors.max()).clip(min=1e-6))
        self._contest, self._evolution = contest, Evolution(problem, contest.settings, rng)
        self._is_fresh = True  # every other run begins from random programs alone, which escapes the population's ruts

    @property
    def candidates(self) -> int:
        return self._evolution.candidates

    def step(self) -> list[Formula]:
        archive, self._is_fresh = self._contest.archive, not self._is_fresh
        front = (formula_at(archive, slot) for slot in front_slots(archive, _FRONT))
        parents = [] if self._is_fresh else [*front, *self._contest.formulas(_PARENTS)]
        return list(map(simplified, self._evolution.step(parents)))
