"""From a formula to a model: fitted constants, their errors, the noise and the suspect labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lawseeker.fitting.blocks import blocks_of
from lawseeker.fitting.boundaries import conditions, placed
from lawseeker.fitting.complexity import new_grammar, waived
from lawseeker.fitting.data import Data
from lawseeker.fitting.levenberg import linearise, new_normal, polish
from lawseeker.fitting.likelihood import Likelihood, Weighting, set_weights
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise, SharedError, Sharing
from lawseeker.fitting.observation import WIDEST_RANGE, arithmetic_error, kinds_of, new_observation
from lawseeker.fitting.poles import outline
from lawseeker.fitting.priors import Priors
from lawseeker.fitting.problem import LOADINGS, WEIGHTS, new_problem, with_room
from lawseeker.fitting.score import Score, Scorer, appraise, weigh
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Flags, Floats, Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.parameters import MAX_CONSTANTS
from lawseeker.formula.program import Program

THOROUGH_STEPS = 40
_NAMED_EFFORT, _NAMED_GAIN = 5, 1e-11  # the constants of a named formula are its result, and get all their digits
_ROUNDING_DEVIATIONS = 4.0
_COARSEST = 1e-4  # of the labels' range: labels written more coarsely cannot show that a formula is exact
ROWS_OF_A_KNOWN_KIND = 30_000  # beyond so many, the kind of noise is that which a sample has shown
_FEW_DIGITS, _FEW_ROWS, _BY_CHANCE = 6, 10, 40.0  # the last is in nats for each label
_PRIORS = Priors()


class Assessor:
    """Fits formulas to one set of labels, under one observation model."""

    def __init__(
        self,
        data: Data,
        known: Noise | None = None,
        *,
        sharing: Sharing | None = None,
        blocks: Ints | None = None,
        priors: Priors = _PRIORS,
        centred: int = 0,
        steps: int = THOROUGH_STEPS,
        is_plain: bool = False,
    ) -> None:
        """`known` is the noise found so far, and `blocks` are those of `sharing` if `data` cannot show them.

        The last `centred` variables are others less their origins. `is_plain` allows plain least squares alone.
        """
        self.data, self.sharing, self.steps = data, sharing, steps
        priors = _for_few_digits(priors, len(data)) if data.rounding.digits <= _FEW_DIGITS else priors
        self._kinds = kinds_of(data, priors)[: 1 if is_plain else None]
        if known and len(data) > ROWS_OF_A_KNOWN_KIND:
            self._kinds = [kind for kind in self._kinds if kind.noise.is_like(known)] or self._kinds
        blocks = blocks_of(data, sharing) if sharing and blocks is None else blocks
        self.scorer = Scorer(
            new_problem(data.inputs, data.labels, blocks=blocks),
            new_normal(),
            new_observation(data, self._kinds, priors, known, sharing),
            new_grammar(priors, data.variables, centred),
            outline(data),
        )
        has_relative = len(self._kinds) > 1 and self._kinds[1].noise == Noise(0.0, 1.0)
        self._first_weights = [self._weights_by_labels(kind) for kind in range(1 + has_relative)]
        self.named_weights = self._first_weights
        self._arithmetic_error = arithmetic_error(data.labels)
        self._range = float(np.ptp(data.labels / 2)) or np.inf

    def fit(self, formula: Formula, steps: int | None = None) -> tuple[Program, Score]:
        """The better of two fits: one starts from additive noise and one from relative noise."""
        return self._fit(formula, self.scorer_for(formula), self.steps if steps is None else steps)

    def _fit(self, formula: Formula, scorer: Scorer, steps: int) -> tuple[Program, Score]:
        fits = []
        if formula.parameters:
            formula = formula.with_constants(scorer.normal.table.admissible(formula.constants))
        ways = self.named_weights if formula.source else self._first_weights
        formula, unplaced = self._placed(formula, ways[-1]), formula
        if formula.parameters and formula != unplaced:
            formula = self._caught_up(formula, np.not_equal(formula.constants, unplaced.constants), steps)
        for weights in ways:
            program, scorer.problem.weights[:] = formula.to_program(), weights
            fits.append((program, appraise(program, scorer, steps, np.inf)))
        return min(fits, key=lambda fit: fit[1].length)

    def assess(self, formula: Formula, steps: int | None = None) -> Model | None:
        """The fitted model, or None where the formula is undefined at a labelled point."""
        scorer, steps = self.scorer_for(formula), self.steps if steps is None else steps
        program, score = self._fit(formula, scorer, steps)
        if score.length == np.inf:
            return None
        if formula.source and steps >= THOROUGH_STEPS:
            scorer = scorer._replace(normal=scorer.normal._replace(smallest_gain=_NAMED_GAIN))
            steps *= _NAMED_EFFORT
        # A lone fit has left the weights as they belong, and on many labels a second pass only takes time.
        if formula.source or len(self._first_weights) > 1 or len(self.data) <= ROWS_OF_A_KNOWN_KIND:
            weigh(program, scorer, score.likelihood.weighting)
            if op.IF in formula.codes and steps:
                program = self._placed(Formula.from_program(program, formula), scorer.problem.weights).to_program()
            score = appraise(program, scorer, steps, np.inf)
        fitted = Formula.from_program(program, formula)
        is_met = ~self._trusted()
        is_met[is_met] = self._meets(fitted, 0.0, is_met) if is_met.any() else False
        if is_met.any():
            # What floating point explains is no wild label, however large it is beside a value near zero.
            costs = np.where(is_met, np.inf, scorer.observation.wild_costs)
            scorer = scorer._replace(observation=scorer.observation._replace(wild_costs=costs))
            score = appraise(program, scorer, steps, np.inf)
            fitted = Formula.from_program(program, formula)
        values = fitted.evaluate(self.data.inputs)
        if score.length == np.inf or np.isnan(values).any():
            return None
        trusted = self._trusted()
        freedom = int(trusted.sum()) - formula.free_constants
        noise = self._noise(score.likelihood, program, scorer)
        rmse, r_squared = agreement(self.data.labels[trusted], values[trusted])
        covariance = _covariance(scorer, len(fitted.constants), score.likelihood.scale)
        weights = scorer.problem.weights[WEIGHTS, : len(self.data)]
        told = self.data.inputs, self.data.labels, weights, score.likelihood.scale
        boundaries = tuple(each.boundary(*told) for each in conditions(fitted))
        for leaf, low, high in ((e.leaf, e.low, e.high) for e in boundaries if e.leaf is not None):
            covariance[leaf, leaf] = min((high - low) / 4, 1e150) ** 2
        length = score.length + (_named_cost(fitted, covariance, scorer.grammar.priors) if fitted.source else 0.0)
        return Model(
            formula=fitted,
            description_length=length,
            noise=noise,
            covariance=tuple(map(tuple, covariance.tolist())),
            freedom=freedom,
            exact=freedom > 0 and self._is_exact(fitted, trusted, rmse),
            suspects=tuple(np.flatnonzero(~trusted).tolist()),
            rmse=rmse,
            r_squared=r_squared,
            complexity=length - score.likelihood.cost,
            scale=score.likelihood.scale,
            boundaries=boundaries,
        )

    def _caught_up(self, formula: Formula, are_moved: Flags, steps: int) -> Formula:
        """Refitted with the moved thresholds held, or one that is tied to a piece would be pulled back."""
        triples = zip(formula.parameters, formula.constants, are_moved, strict=True)
        held = tuple(replace(each, low=value, high=value) if moved else each for each, value, moved in triples)
        scorer, program = self.scorer_for(replace(formula, parameters=held)), formula.to_program()
        scorer.problem.weights[:] = self.named_weights[-1]
        polish(program, scorer.problem, scorer.normal, steps)
        return Formula.from_program(program, formula)

    def _placed(self, formula: Formula, weights: Floats) -> Formula:
        return placed(formula, self.data.inputs, self.data.labels, weights[WEIGHTS, : len(self.data)])

    def _weights_by_labels(self, kind: int) -> Floats:
        """Before there is a fit, the labels stand in for the law's values."""
        problem = self.scorer.problem
        set_weights(problem, self.scorer.observation, Weighting(kind, np.inf, 0.0), problem.labels)
        return problem.weights.copy()

    def distrust(self, rows: Sequence[int]) -> None:
        """Fits of named formulas begin without these rows, and take back those that they meet."""
        self.named_weights = [weights.copy() for weights in self._first_weights]
        for weights in self.named_weights:
            weights[:, list(rows)] = 0.0

    def scorer_for(self, formula: Formula) -> Scorer:
        """It shares its weights with `scorer`."""
        scorer, count = self.scorer, len(formula.parameters)
        if count:
            scorer = scorer._replace(normal=new_normal(parameters=formula.parameters))
        if count > MAX_CONSTANTS or formula.size > op.MAX_LENGTH:
            scorer = scorer._replace(problem=with_room(scorer.problem, max(count, MAX_CONSTANTS), formula.size))
        return scorer._replace(grammar=waived(scorer.grammar, formula.size)) if formula.source else scorer

    def _trusted(self) -> Flags:
        return self.scorer.problem.weights[WEIGHTS, : len(self.data)] > 0

    def _meets(self, formula: Formula, slack: Floats | float, rows: Flags | slice = slice(None)) -> Flags:
        """Which labels the formula meets to within `slack` and the error of its own arithmetic."""
        inputs, least = self.data.inputs[rows], WIDEST_RANGE * self.scorer.observation.unit
        allowed = self._arithmetic_error * (formula.magnification(inputs) + least) + slack
        return np.abs(self.data.labels[rows] - formula.evaluate(inputs)) <= np.minimum(
            allowed, _COARSEST * 8 * self._range
        )

    def _is_exact(self, formula: Formula, trusted: Flags, rmse: float) -> bool:
        """Each label counts on its own scale, so that one end of several decades cannot hide behind the other."""
        if self.data.has_all_sigmas or rmse > 2 * _COARSEST * self._range:
            return False
        rounding = self.data.rounding.deviation(self.data.labels)
        is_fine = rounding.max() <= 2 * _COARSEST * self._range
        return bool(self._meets(formula, _ROUNDING_DEVIATIONS * rounding * is_fine)[trusted].all())

    def _noise(self, likelihood: Likelihood, program: Program, scorer: Scorer) -> Noise:
        (kind, _, shared), scale = likelihood.weighting, likelihood.scale
        noise = self._kinds[kind].noise.scaled(scale)
        if self.data.has_all_sigmas:
            noise = replace(noise, sigma_ratio=scale)
        elif scale > scorer.observation.exact_scales[kind]:
            noise = replace(noise, rounding=self.data.rounding)
        if not (shared and self.sharing):
            return noise
        # The constants have taken up part of the blocks' errors, which are larger than they look: as in REML.
        blocks, used = _blocks_and_their_use(scorer, Formula.from_program(program))
        freedom = max(blocks - used, 0.5)
        shared *= blocks / freedom
        weigh(program, scorer, likelihood.weighting._replace(shared=shared))
        linearise(program, scorer.problem, scorer.normal)
        size = scale * shared**0.5 * (scorer.observation.offset_unit or 1.0)
        return replace(noise, shared=SharedError(self.sharing, size, blocks, round(freedom, 1)))


def _for_few_digits(priors: Priors, rows: int) -> Priors:
    """Short pieces can meet a few such labels exactly by chance, which would outweigh any usual cost."""
    return priors._replace(thin_piece=_BY_CHANCE, breakpoint=priors.breakpoint + _BY_CHANCE * max(_FEW_ROWS - rows, 0))


def agreement(labels: Floats, values: Floats) -> tuple[float, float]:
    """The root mean square error, and R²."""
    unit = float(np.abs(labels).max()) or 1.0  # keeps squares of huge and tiny labels in range
    with np.errstate(all="ignore"):
        error, variance = float(np.mean((labels / unit - values / unit) ** 2)), float(np.var(labels / unit))
    return unit * error**0.5, 1 - error / variance if np.ptp(labels / unit) and variance else float(error < 1e-24)


def _named_cost(formula: Formula, covariance: Floats, priors: Priors) -> float:
    """That of the form, and of how far the further levels lie from the first, to within the errors of those gaps."""
    by_level: dict[str | None, list[int]] = {}
    for leaf in formula.free_leaves:
        by_level.setdefault(formula.parameters[leaf].name, []).append(leaf)
    cost, splits = formula.source.cost if formula.source else 0.0, [e for e in by_level.values() if len(e) > 1]
    cost += priors.given_form * bool(formula.source and formula.source.kind != "search")
    if not splits:
        return cost
    unit, spreads = np.eye(len(covariance)), np.zeros(len(covariance))
    gaps = np.array([unit[leaf] - unit[first] for first, *further in splits for leaf in further])
    for leaves in splits:
        spreads[leaves] = np.var(np.take(formula.constants, leaves))
    errors, expected = gaps @ covariance @ gaps.T, gaps * spreads @ gaps.T
    sizes = np.outer(*[np.sqrt(errors.diagonal()).clip(min=1e-150)] * 2)
    floor = 1e-12 * np.eye(len(gaps))
    told = np.linalg.slogdet((errors + expected) / sizes + floor)[1] - np.linalg.slogdet(errors / sizes + floor)[1]
    cost += len(splits) * priors.split_constant + len(gaps) * priors.further_level + max(float(told), 0.0) / 2
    return cost if cost < np.inf else np.inf


def _covariance(scorer: Scorer, count: int, scale: float) -> Floats:
    """From the normal equations as they stand. Tied constants err together, and fixed ones not at all."""
    lower, table = scorer.normal.curvature[:count, :count], scorer.normal.table
    curvature = np.tril(lower) + np.tril(lower, -1).T
    norms = np.sqrt(np.diag(curvature)).clip(min=1e-150)
    # The ridge gives a constant that the labels do not fix a huge error, where a pseudo-inverse would give none.
    inverse = np.linalg.inv(curvature / np.outer(norms, norms) + 1e-13 * np.eye(count))
    errors, owners = scale / norms * (table.lows < table.highs)[:count], table.owners[:count]
    with np.errstate(over="ignore", invalid="ignore"):
        return np.nan_to_num(inverse * np.outer(errors, errors))[np.ix_(owners, owners)]


def _blocks_and_their_use(scorer: Scorer, formula: Formula) -> tuple[int, float]:
    """How many blocks there are, and the leverage that the constants have on their means."""
    problem, count = scorer.problem, len(formula.constants)
    loadings = problem.weights[LOADINGS, : problem.rows]
    norms = np.sqrt(np.bincount(problem.blocks, loadings**2))
    lines = problem.lines[1 : 1 + count, : problem.rows]
    means = np.array([np.bincount(problem.blocks, line * loadings) for line in lines]).reshape(count, len(norms))
    means = means[:, norms > 0] / norms[norms > 0]
    return means.shape[1], float(np.nan_to_num((_covariance(scorer, count, 1.0) @ means * means).sum()))
