"""Whether the labels single out the leader's form and, if they do not, what is open."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.model import Model
from lawseeker.fitting.pieces import LEAST_LABELS_A_PIECE
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import pooled
from lawseeker.formula.normal_form import Sum, Term, normal_form
from lawseeker.formula.printer import to_python
from lawseeker.formula.spelling import spell
from lawseeker.search.population import Population

_SURE = 0.85  # support
_STEPS_FOR_OTHER_FORMS = 30  # of search that has found none better
_WORTH_NAMING, _MOST_RIVALS = 0.1, 3  # of the leader's support
_MOST_SUSPECT = 0.005  # of the labels
_SAME = 0.01  # of the noise: a guess that is nowhere further from the leader is another spelling of it
_AIMING = 2.0  # times the evidence of an even design, from points that are chosen to tell two forms apart
_MOST_LABELS = 50  # that are reasonable to ask for, or as many as there are already


class Identity(NamedTuple):
    is_identified: bool
    message: str


def identity(population: Population, labels: int, names: Sequence[str], points: Floats) -> Identity:
    """Of a leader that predicts as well as the noise allows. `points` stand for the space."""
    leader, *others = population.models
    if len(leader.suspects) >= max(LEAST_LABELS_A_PIECE, _MOST_SUSPECT * labels):
        return Identity(False, "Its form is not identified while so many labels contradict it.")
    values = leader.predict(points)
    gaps = _SAME * leader.noise.deviation(values) + 1e-9 * np.abs(values)
    twins = [each for each in others if each.guess and not (np.abs(each.predict(points) - values) > gaps).any()]
    others = [each for each in others if each not in twins]
    if sum(each.support for each in (leader, *twins)) >= _SURE:
        if not (leader.exact or population.settled or population.stale_steps >= _STEPS_FOR_OTHER_FORMS):
            return Identity(False, "The search for other forms that fit as well has not ended.")
        return Identity(True, f"The labels single out its form{' among the guesses' * population.only_guesses}.")
    rivals = [each for each in others if each.support >= _WORTH_NAMING * leader.support][:_MOST_RIVALS]
    if not rivals:
        return Identity(False, "Its form is not identified: so few or so noisy labels leave room for others.")
    shared = _shared_part([leader, *rivals], names)
    needed = max(_labels_to_separate(leader, rival, points) for rival in rivals)
    outlook = "No reasonable number of labels would tell them all apart"
    if needed <= max(_MOST_LABELS, labels):
        outlook = f"About {max(round(needed), 2)} more labels could tell them apart"
    return Identity(False, f"Several forms fit{f', which share {shared}' if shared else ''}. {outlook}.")


def _labels_to_separate(leader: Model, rival: Model, points: Floats) -> float:
    """Each label gives evidence by the gap between the two that no refit of the rival can close."""
    values = leader.predict(points)
    weights = 1 / leader.noise.deviation(values)
    gaps, slopes = (rival.predict(points) - values) * weights, rival.formula.free_gradient(points) * weights[:, None]
    rows = np.isfinite(gaps) & np.isfinite(slopes).all(axis=1)
    slopes = slopes[rows] / np.linalg.norm(slopes[rows], axis=0).clip(min=1e-300)
    rest = gaps[rows] - slopes @ np.linalg.lstsq(slopes, gaps[rows])[0]
    lacking = np.log(rival.support / (1 - _SURE) * _MOST_RIVALS / leader.support)
    return float(lacking / (_AIMING * np.mean(rest**2) / 2 + 1e-300)) if rows.any() else 0.0


def _shared_part(models: Sequence[Model], names: Sequence[str]) -> str:
    """The terms or else the factors that all have, with the first's constants."""
    with suppress(ArithmeticError, ValueError):
        sums = [normal_form(pooled(model.printed).tree) for model in models]
        is_sum = len(sums[0]) > 1
        own, *others = ({_form(part): part for part in _parts(terms, is_sum)} for terms in sums)
        if shared := [part for form, part in own.items() if all(form in other for other in others)]:
            tree = spell(tuple(shared) if is_sum else (Term(tuple(part.factors[0] for part in shared)),))
            formula = Formula.from_tree(tree)
            noun = ("term" if is_sum else "factor") + "s" * (len(shared) > 1)
            return f"the {noun} {to_python(formula.rounded([3] * formula.size), names)}"
    return ""


def _parts(terms: Sum, is_sum: bool) -> list[Term]:
    if is_sum:
        return [term for term in terms if term.factors]
    return [Term((factor,)) for factor in terms[0].factors] if len(terms) == 1 else []


def _form(part: Term) -> Formula:
    return Formula.from_tree(spell((part,))).form
