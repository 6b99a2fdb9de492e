"""One ranking for all proposers: whatever they offer is fitted, scored by description length and archived."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lawseeker.fitting.assessment import THOROUGH_STEPS, Assessor
from lawseeker.fitting.blocks import blocks_of
from lawseeker.fitting.boundaries import Boundary
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise, Sharing
from lawseeker.fitting.origins import Origins
from lawseeker.fitting.snapping import Tidier
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.parameters import Source
from lawseeker.formula.tree import constant, number
from lawseeker.search.archive import admit, evict, formula_at, new_archive, ranked_slots
from lawseeker.search.settings import Settings

MOST_ROWS = 400  # a search begins on no more, since it would only try fewer formulas
_CONVINCING = 25.0  # nats that an exact formula must save: no search tries e**25 formulas
_RETAINED, _RETAINED_NAMED = 250, 8
_CONTENDERS = 3
_FLANK = 3  # distinct labelled values
_WORTH_RESPELLING = 4.0
_TIDYING_GAIN = 10.0  # nats that tidying may gain


class Contest:
    """Its data, formulas and models have the centred variables of `origins`. `sample` has the real ones alone."""

    def __init__(
        self,
        data: Data,
        settings: Settings,
        known: Noise | None = None,
        sharing: Sharing | None = None,
        is_plain: bool = False,
        rows: Ints | None = None,
    ) -> None:
        self.rows = rows = sample_rows(data, MOST_ROWS) if rows is None else rows
        self.whole, self.sample, self.origins = data, data.take(rows), Origins(data.take(data.extremes))
        self.data, self.settings, self.sharing = self.origins.widened(self.sample), settings, sharing
        self._blocks = blocks_of(data, sharing) if sharing else None
        self.fit_steps = THOROUGH_STEPS if settings.tuning in ("both", "levenberg") else 0
        self.assessor = self.assessor_of(rows, known, self.fit_steps, is_plain)
        self.archive = new_archive()
        self.named: dict[Source, Model] = {}  # the archive holds no ties or bounds, so the best fits stay here
        self._permits = settings.permitting
        self._offered: set[Formula] = set()
        self._tidied: dict[tuple[bytes, float], Model | None] = {}
        self._against_trends: set[tuple[bytes, float]] = set()
        self._tidier = Tidier(self.assessor, self._permits, self.origins)
        self.leader = self.mean = self._mean()
        self.offer([self.mean.formula])

    def assessor_of(self, rows: Ints | slice, known: Noise | None, steps: int, is_plain: bool = False) -> Assessor:
        """For some rows of the whole data."""
        return Assessor(
            self.origins.widened(self.whole.take(rows)),
            known,
            sharing=self.sharing,
            blocks=None if self._blocks is None else self._blocks[rows],
            priors=self.settings.priors,
            centred=len(self.origins),
            steps=steps,
            is_plain=is_plain,
        )

    def outward(self, formulas: Iterable[Formula]) -> list[Formula]:
        return list(filter(None, map(self.origins.outward, formulas)))

    def outward_models(self, models: Iterable[Model]) -> list[Model]:
        pairs = ((model, self.origins.outward(model.formula)) for model in models)
        return [
            replace(model, formula=formula, boundaries=tuple(map(self._outward_boundary, model.boundaries)))
            for model, formula in pairs
            if formula
        ]

    def _outward_boundary(self, boundary: Boundary) -> Boundary:
        return boundary._replace(quantity=self.origins.outward(boundary.quantity) or boundary.quantity)

    @property
    def is_won(self) -> bool:
        """Whether the leader is exact, and so much shorter than the labels themselves that chance is ruled out."""
        saving = self.mean.description_length - self.leader.description_length
        return self.leader.exact and (saving > _CONVINCING or not self.leader.formula.columns)

    def offer(self, formulas: Iterable[Formula]) -> None:
        for formula in formulas:
            if (needed := max(formula.codes) - op.VARIABLE + 1) > self.data.variables:  # kernels check no bounds
                raise ValueError(f"a formula reads {needed} variables, and the data have {self.data.variables}")
            if formula in self._offered or not self._permits(formula):
                continue
            self._offered.add(formula)
            if formula.source:
                self.enter(self.assessor.assess(formula))
            else:
                admit(self.archive, *self.assessor.fit(formula))

    def enter(self, model: Model | None) -> None:
        """Keep the fit of a named formula if it is the best of its source."""
        if not (model and (source := model.formula.source) and self._shows_peaks(model.formula, source.peaks)):
            return
        if (kept := self.best_of(source)) is None or model.description_length < kept.description_length:
            self.named[source._replace(cost=0.0)] = model
            if self.leader is self.mean and not self.settings.proposers:
                self.leader = model
            if model.description_length < self.leader.description_length and self._keeps_trends(model):
                self.leader = model

    def best_of(self, source: Source | None) -> Model | None:
        return self.named.get(source._replace(cost=0.0)) if source else None

    def ranked_named(self) -> list[Model]:
        return sorted(self.named.values(), key=lambda model: model.description_length)

    def update_leader(self) -> None:
        for slot in ranked_slots(self.archive)[: _CONTENDERS * bool(self.settings.proposers)]:
            if self.archive.lengths[slot] < self.leader.description_length + _TIDYING_GAIN:
                self.model_at(slot)

    def model_at(self, slot: int) -> Model | None:
        """The tidied model of an archived formula. Its tidy form joins the archive, and may take the lead."""
        formula, length = formula_at(self.archive, slot), self.archive.lengths[slot]
        if (key := _identity(formula, length)) not in self._tidied:
            respell = length < self.leader.description_length + _WORTH_RESPELLING
            model = self._tidied[key] = self._tidier.tidy(formula, respell)
            if model and not self._keeps_trends(model):
                self._against_trends.add(key)
            elif model:
                self._tidied[_identity(model.formula, model.description_length)] = model
                self.offer([model.formula])
                self.leader = min(self.leader, model, key=lambda each: each.description_length)
        if key in self._against_trends:
            evict(self.archive, [slot])
            return None
        return self._tidied[key]

    def formulas(self, count: int) -> list[Formula]:
        return [formula_at(self.archive, slot) for slot in ranked_slots(self.archive)[:count]]

    def retained(self, share: float = 1.0) -> list[Formula]:
        """Those that go on to the next round, or the best share of them."""
        named = (e.formula for rank, e in enumerate(self.ranked_named()) if rank < _RETAINED_NAMED or e.guess)
        return [*named, *self.formulas(int(_RETAINED * min(share, 1.0)))]

    def _shows_peaks(self, formula: Formula, names: tuple[str, ...]) -> bool:
        """One flank of a peak can stand in for almost any rising or falling curve."""
        places = [
            value for value, each in zip(formula.constants, formula.parameters, strict=True) if each.name in names
        ]
        line = self.data.inputs[:, min(formula.columns - self.data.levels.keys(), default=0)]
        return all(min(len(set(line[line < at])), len(set(line[line > at]))) >= _FLANK for at in places)

    def _keeps_trends(self, model: Model) -> bool:
        """An exact formula overrules the user's word."""
        wanted = self.whole.specification
        if not wanted.trends or model.exact or not (formula := self.origins.outward(model.formula)):
            return True
        return not wanted.broken_trends(formula.evaluate, self.whole.scope.points)

    def _mean(self) -> Model:
        """The best constant. Near the ends of the floating-point range, only a fixed number can be scored."""
        unit = float(np.abs(self.data.labels).max()) or 1.0
        mean = unit * np.mean(self.data.labels / unit)
        trees = constant(mean), number(mean), number(0)
        return next(filter(None, (self._tidier.tidy(Formula.from_tree(tree)) for tree in trees)))


def _identity(formula: Formula, length: float) -> tuple[bytes, float]:
    return formula.codes.replace(bytes([op.NUMBER]), bytes([op.CONSTANT])), round(length, 1)


def sample_rows(data: Data, most: int) -> Ints:
    """The first and the latest rows, where probes and contradictions are, and the same random ones between.

    Each variable's extremes come too, because that is where a formula is most likely to be undefined.
    """
    rows, ends = len(data), most // 10
    if rows <= most:
        return np.arange(rows)
    between = ends + np.random.default_rng(0).choice(rows - 2 * ends, most - 2 * ends, replace=False)
    chosen = np.r_[between, :ends, rows - ends : rows]
    return np.r_[chosen, np.setdiff1d(data.extremes, chosen)]
