"""From a formula to a model: fitted constants, their errors, the noise and the suspect labels."""

import numpy as np

from lawseeker.fitting.model import Model, Noise
from lawseeker.fitting.scatter import ADDITIVE, RELATIVE
from lawseeker.fitting.score import Score, Scorer, appraise, weigh
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.program import Program

THOROUGH_STEPS = 40
_ROUNDING_SLACK = 2.0
_LARGEST_ROUNDING = 1e-4  # labels coarser than this cannot show that a formula is exact


def fit_and_score(formula: Formula, scorer: Scorer, steps: int = THOROUGH_STEPS) -> tuple[Program, Score]:
    """The better of two fits: one starts from additive noise and one from relative noise."""
    fits = []
    for kind in (ADDITIVE, RELATIVE):
        program = formula.to_program()
        weigh(program, scorer, kind, np.inf)
        fits.append((program, appraise(program, scorer, steps, np.inf)))
    return min(fits, key=lambda fit: fit[1].length)


def assess(formula: Formula, scorer: Scorer, steps: int = THOROUGH_STEPS) -> Model | None:
    """The formula fitted to the scorer's data, or None where it is undefined at a labelled point."""
    program, score = fit_and_score(formula, scorer, steps)
    weigh(program, scorer, score.kind, score.cutoff)
    score = appraise(program, scorer, steps, np.inf)
    problem, scatter = scorer.problem, scorer.scatter
    fitted = Formula.from_program(program)
    if score.length == np.inf or np.isnan(fitted.evaluate(problem.columns[:, : problem.rows].T)).any():
        return None
    count = len(fitted.constants)
    trusted = problem.weights[0, : problem.rows] > 0
    labels = problem.labels[0, : problem.rows][trusted]
    unit = scatter.shapes[ADDITIVE, 0]  # keeps squares of huge and tiny labels in range
    residuals = problem.lines[0, : problem.rows][trusted] / problem.weights[0, : problem.rows][trusted]
    error, variance = float(np.mean((residuals / unit) ** 2)), float(np.var(labels / unit))
    rounding = _ROUNDING_SLACK * scatter.floors[score.kind]
    return Model(
        formula=fitted,
        description_length=score.length,
        noise=Noise(*(score.scale * scatter.shapes[score.kind]).tolist()),
        covariance=tuple(map(tuple, _covariance(scorer.normal.curvature[:count, :count], score.scale).tolist())),
        freedom=len(labels) - count,
        exact=bool(len(labels) > count and score.scale <= min(rounding, _LARGEST_ROUNDING)),
        suspects=tuple(np.flatnonzero(~trusted).tolist()),
        rmse=float(unit * error**0.5),
        r_squared=1 - error / variance if np.ptp(labels) and variance else float(error < 1e-24),
    )


def _covariance(lower_curvature: Floats, scale: float) -> Floats:
    curvature = np.tril(lower_curvature) + np.tril(lower_curvature, -1).T
    norms = np.sqrt(np.diag(curvature)).clip(min=1e-150)
    # The ridge gives a constant that the labels do not fix a huge error, where a pseudo-inverse would give none.
    inverse = np.linalg.inv(curvature / np.outer(norms, norms) + 1e-13 * np.eye(len(norms)))
    with np.errstate(over="ignore"):
        return np.nan_to_num(inverse * np.outer(scale / norms, scale / norms))
