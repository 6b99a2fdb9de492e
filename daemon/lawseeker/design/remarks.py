"""Where the labels contradict what the user said of an output. They are kept all the same."""

from collections.abc import Iterator, Sequence

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Miss, Model
from lawseeker.fitting.noise import Noise, percent
from lawseeker.formula.printer import shortest

_FINDINGS = {
    "untested": "Too few labels to test it.",
    "fits": "The labels do not reject it.",
    "undefined": "It cannot be fitted.",
    "outdone": "The labels reject it: another formula fits them far better.",
    "scatter": "The labels reject it: it misses by more than the measurements scatter.",
    "pattern": "The labels reject it: its errors follow a pattern, which noise does not.",
    "trend": "It is ruled out: as fitted, it does not rise or fall as the output is said to.",
}


def statement(model: Model, names: Sequence[str]) -> str:
    """What the labels say of a guess. Empty for any other model."""
    if not (judgement := model.judgement):
        return ""
    return " ".join([_FINDINGS[judgement.finding], *([_where(judgement.miss, names)] if judgement.miss else [])])


def _where(miss: Miss, names: Sequence[str]) -> str:
    place = miss.level or " to ".join(dict.fromkeys(shortest(float(f"{each:.4g}")) for each in (miss.low, miss.high)))
    size = percent(abs(miss.offset)) if miss.is_relative else f"{abs(miss.offset):.2g}"
    how = "undefined" if np.isnan(miss.offset) else f"too {'high' if miss.offset > 0 else 'low'} by {size}"
    return f"It is {how} where {names[miss.column]} is {place}."


def remarks(data: Data, names: Sequence[str], models: Sequence[Model], noise: Noise | None) -> Iterator[str]:
    """`noise` is that which repeated measurements or sigmas have shown, if any."""
    wanted, labels = data.specification, data.labels
    low, high = wanted.bounds
    for outside, bound in ((labels[labels < low], f"low of {low:g}"), (labels[labels > high], f"high of {high:g}")):
        if len(outside):
            which = f"The label {outside[-1]:g} is" if len(outside) == 1 else f"{len(outside)} labels are"
            yield f"{which} beyond the output's {bound}: unless that is noise, amend the label or change the bound."
    for column in wanted.broken_trends(models[0].predict, data.scope.points) if wanted.trends and models else ():
        way = "rise" if dict(wanted.trends)[column] > 0 else "fall"
        yield f"The formula does not {way} with {names[column]} throughout, as the output is said to."
    if wanted.has_tolerance and labels.any() and not wanted.can_be_met(labels):
        yield f"The output passes through zero, where no error is within {wanted} of it: give an absolute_tolerance."
    elif wanted.has_tolerance and noise and np.median(noise.deviation(labels) - wanted.allowed(labels)) > 0:
        yield f"The tolerance of {wanted} is below the noise, {noise}, so no label can confirm it."
