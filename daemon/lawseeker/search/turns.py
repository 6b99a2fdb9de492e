"""A step of a round: a turn of the proposers, on the whole problem or a smaller one, and one of the named formulas."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from lawseeker.fitting.data import LEAST_LABELS, Data
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import pooled
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import apply, constant
from lawseeker.search.archive import formula_at, front_slots
from lawseeker.search.contest import Contest
from lawseeker.search.named.grouping import named, regroup
from lawseeker.search.named.guessing import Guessing
from lawseeker.search.named.standards import Standards, placed
from lawseeker.search.population import NO_MEMORY, Memory
from lawseeker.search.reduction import reduce_problem
from lawseeker.search.sources import Sources

_SCALING_BITS = (0.0, 6.0, np.inf)  # rounds differ in how keen they are to scale variables away
_HANDED_UP = 2
_SEEDS, _FRONT = 30, 6
_STEPS_AN_ALIGNMENT = 8
_LAST_LIFTS = 4


class Worker(Protocol):
    def step(self, number: int) -> None: ...

    def finish(self) -> None: ...


class Search:
    def __init__(
        self, contest: Contest, rng: np.random.Generator, memory: Memory = NO_MEMORY, is_noisy: bool = False
    ) -> None:
        self._guessing, self._steps, self._memory = Guessing(contest, rng), 0, memory
        self._free: _Whole | _ByLevels | None = None
        self._workers: list[Worker] = [self._guessing]
        if contest.settings.proposers and contest.data.levels:
            self._free = _ByLevels(contest, rng, memory, is_noisy)
            self._workers += [self._free] * bool(contest.whole.numeric)
        elif contest.settings.proposers:
            self._free = _Whole(contest, rng, memory, is_noisy)
            self._workers += [self._free, Standards(contest, rng)]

    @property
    def candidates(self) -> int:
        return self._guessing.candidates + (self._free.candidates if self._free else 0)

    @property
    def memory(self) -> Memory:
        return self._free.memory if self._free else self._memory

    @property
    def is_exhausted(self) -> bool:
        return not self._free and self._guessing.is_exhausted

    def step(self) -> None:
        self._steps += 1
        for worker in self._workers:
            worker.step(self._steps)

    def finish(self) -> None:
        for worker in self._workers:
            worker.finish()


class _Whole:
    """The proposers of the whole problem and, where probes have shown a smaller one, mostly of that."""

    def __init__(self, contest: Contest, rng: np.random.Generator, memory: Memory, is_noisy: bool) -> None:
        self._contest, self._whole = contest, Sources(contest, rng, memory, is_noisy)
        settings = contest.settings
        self._reduction = (
            reduce_problem(contest.sample, rng.choice(_SCALING_BITS)) if "matching" in settings.proposers else None
        )
        if self._reduction:
            self._part = Contest(self._reduction.data, settings.for_a_part())
            self._part_sources = Sources(self._part, rng)

    @property
    def candidates(self) -> int:
        return self._whole.candidates + (self._part_sources.candidates if self._reduction else 0)

    @property
    def memory(self) -> Memory:
        return self._whole.memory

    def step(self, number: int) -> None:
        if not self._reduction or number % 4 == 0:
            self._whole.step()
            return
        self._part_sources.step()
        best = self._part.outward([self._part.leader.formula, *self._part.formulas(_HANDED_UP)])
        self._contest.offer(self._reduction.expand(best))
        self._contest.update_leader()

    def finish(self) -> None:
        pass


class _ByLevels:
    """Forms are sought with the groups left out: on the labels of one level, and on all, brought to one level."""

    def __init__(self, contest: Contest, rng: np.random.Generator, memory: Memory, is_noisy: bool) -> None:
        self._contest, self._rng, self._is_noisy, self.memory = contest, rng, is_noisy, memory
        self._parts: dict[bool, tuple[Contest, Search]] = {}  # by whether it has all the labels
        self._aligned_by, self._earlier_candidates = contest.leader, 0
        self._lifted: set[Formula] = set()
        groups = list(contest.data.levels)
        cells, counts = np.unique(contest.whole.inputs[:, groups], axis=0, return_counts=True)
        self._cell = cells[(counts + rng.random(len(counts))).argmax()]
        self._rows = (contest.whole.inputs[:, groups] == self._cell).all(axis=1)
        regroup(named(Formula.from_tree(constant(contest.data.labels[0])), contest), contest)

    @property
    def candidates(self) -> int:
        return self._earlier_candidates + sum(search.candidates for _, search in self._parts.values())

    def step(self, number: int) -> None:
        leader = self._contest.leader
        if number % _STEPS_AN_ALIGNMENT == 0 and leader.formula.form != self._aligned_by.formula.form:
            self._earlier_candidates += self._parts.pop(True)[1].candidates
        part, search = self._part(number % 2 == 0 or self._rows.sum() < LEAST_LABELS)
        if not part.is_won:
            search.step()
        self._lift(part, _HANDED_UP)

    def finish(self) -> None:
        for part, search in self._parts.values():
            search.finish()
            self._lift(part, _LAST_LIFTS)

    def _part(self, has_all: bool) -> tuple[Contest, Search]:
        if has_all not in self._parts:
            contest, numeric = self._contest, self._contest.whole.numeric
            data = self._aligned() if has_all else contest.whole.take(self._rows)
            part = Contest(data.project(numeric), contest.settings.for_a_part(with_standards=True))
            places = [numeric.index(column) if column in numeric else 0 for column in range(data.variables)]
            known = (*(pooled(model.formula).anonymous for model in contest.ranked_named()), *contest.formulas(_SEEDS))
            part.offer(part.origins.inward(placed(each, places)) for each in contest.outward(known))
            part.update_leader()
            self._parts[has_all] = part, Search(part, self._rng, is_noisy=self._is_noisy)
        return self._parts[has_all]

    def _aligned(self) -> Data:
        """Each label as it would be at one level, if the leader is right about how the levels differ."""
        contest, self._aligned_by = self._contest, self._contest.leader
        data, moved = contest.sample, contest.sample.inputs.copy()
        moved[:, list(data.levels)] = self._cell
        for leader in contest.outward_models([contest.leader]):
            own, there = leader.predict(data.inputs), leader.predict(moved)
            labels = there + (data.labels - own) * leader.noise.deviation(there) / leader.noise.deviation(own)
            if op.EQUALS in leader.formula.codes and np.isfinite(labels).all():
                return replace(data, labels=labels, sigmas=np.full(len(data), np.nan))
        return data

    def _lift(self, part: Contest, most: int) -> None:
        """Try the part's best forms that have not been tried, on all levels."""
        contest = self._contest
        contest.offer(
            contest.origins.inward(placed(each, contest.whole.numeric)) for each in part.outward(part.formulas(most))
        )
        contest.update_leader()
        for ranking in (self._forms(part), (model.formula for model in part.ranked_named())):
            new = dict.fromkeys(each for each in ranking if each.form not in self._lifted)
            for formula in list(new)[:most]:
                self._lifted.add(formula.form)
                moved = placed(formula, contest.whole.numeric)
                regroup(moved if moved.source else named(moved, contest), contest)

    def _forms(self, part: Contest) -> Iterator[Formula]:
        """At one level a constant may happen to be one, or round, so each form also comes with its numbers free."""
        front = [formula_at(part.archive, slot) for slot in front_slots(part.archive, _FRONT)]
        for formula in part.outward([part.leader.formula.anonymous, *part.formulas(_HANDED_UP), *front]):
            if formula.size + 2 <= op.MAX_LENGTH:
                yield (scaled := simplified(Formula.from_tree(apply(op.MULTIPLY, constant(1), formula.tree))))
                pairs = zip(scaled.codes, scaled.codes[1:] + b"\0", strict=True)
                codes = bytes(op.CONSTANT if code == op.NUMBER and after != op.POWER else code for code, after in pairs)
                yield simplified(replace(scaled, codes=codes))
