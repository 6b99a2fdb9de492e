"""One ranking for all proposers: whatever they offer is fitted, scored by description length and archived."""

from collections.abc import Callable, Iterable

import numpy as np

from lawseeker.fitting.assessment import THOROUGH_STEPS, fit_and_score
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model, Noise
from lawseeker.fitting.score import new_scorer
from lawseeker.fitting.snapping import Tidier
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import constant, number
from lawseeker.search.archive import admit, formula_at, new_archive, ranked_slots
from lawseeker.search.settings import Settings

_MOST_ROWS = 400  # a search on more would only try fewer formulas
_CONVINCING = 25.0  # nats that an exact formula must save: no search tries e**25 formulas
_CONTENDERS = 3
_WORTH_RESPELLING = 4.0
_WITHIN_REACH = 10.0  # nats that tidying may gain


class Contest:
    def __init__(self, data: Data, settings: Settings, known: Noise | None = None) -> None:
        self.data = data if len(data) <= _MOST_ROWS else data.take(_sample(data))
        self.settings = settings
        self.scorer = new_scorer(self.data, known)
        self.archive = new_archive()
        self.fit_steps = THOROUGH_STEPS if settings.tuning in ("both", "levenberg") else 0
        self._permits: Callable[[Formula], bool] = (
            bool if settings.operators == Settings().operators else settings.permits
        )
        self._offered: set[Formula] = set()
        self._tidied: dict[tuple[bytes, float], Model | None] = {}
        self._tidier = Tidier(self.scorer, self.fit_steps, self._permits)
        self.leader = self.mean = self._mean()
        self.offer([self.mean.formula])

    @property
    def is_won(self) -> bool:
        """Whether the leader is exact, and so much shorter than the labels themselves that chance is ruled out."""
        saving = self.mean.description_length - self.leader.description_length
        return self.leader.exact and (saving > _CONVINCING or not self.leader.formula.columns)

    def offer(self, formulas: Iterable[Formula]) -> None:
        for formula in formulas:
            if (needed := max(formula.codes) - op.VARIABLE + 1) > self.data.variables:  # kernels check no bounds
                raise ValueError(f"a formula reads {needed} variables, and the data have {self.data.variables}")
            if formula not in self._offered and self._permits(formula):
                self._offered.add(formula)
                admit(self.archive, *fit_and_score(formula, self.scorer, self.fit_steps))

    def update_leader(self) -> None:
        for slot in ranked_slots(self.archive)[:_CONTENDERS]:
            if self.archive.lengths[slot] < self.leader.description_length + _WITHIN_REACH:
                self.model_at(slot)

    def model_at(self, slot: int) -> Model | None:
        """The tidied model of an archived formula. Its tidy form joins the archive, and may take the lead."""
        formula, length = formula_at(self.archive, slot), self.archive.lengths[slot]
        if (key := _identity(formula, length)) not in self._tidied:
            respell = length < self.leader.description_length + _WORTH_RESPELLING
            model = self._tidied[key] = self._tidier.tidy(formula, respell)
            if model:
                self._tidied[_identity(model.formula, model.description_length)] = model
                self.offer([model.formula])
                self.leader = min(self.leader, model, key=lambda each: each.description_length)
        return self._tidied[key]

    def formulas(self, count: int) -> list[Formula]:
        return [formula_at(self.archive, slot) for slot in ranked_slots(self.archive)[:count]]

    def _mean(self) -> Model:
        """The best constant. Near the ends of the floating-point range, only a fixed number can be scored."""
        unit = float(np.abs(self.data.labels).max()) or 1.0
        mean = unit * np.mean(self.data.labels / unit)
        trees = constant(mean), number(mean), number(0)
        return next(filter(None, (self._tidier.tidy(Formula.from_tree(tree)) for tree in trees)))


def _identity(formula: Formula, length: float) -> tuple[bytes, float]:
    return formula.codes.replace(bytes([op.NUMBER]), bytes([op.CONSTANT])), round(length, 1)


def _sample(data: Data) -> Ints:
    """The first and the latest rows, where probes and contradictions are, and the same random ones between.

    Each variable's extremes come too, because that is where a formula is most likely to be undefined.
    """
    rows, ends = len(data), _MOST_ROWS // 10
    between = np.random.default_rng(0).choice(np.arange(ends, rows - ends), _MOST_ROWS - 2 * ends, replace=False)
    chosen = np.r_[between, :ends, rows - ends : rows]
    return np.r_[chosen, np.setdiff1d([data.inputs.argmin(axis=0), data.inputs.argmax(axis=0)], chosen)]
