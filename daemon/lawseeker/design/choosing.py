"""What is open in a study that only compares guesses: which of them is right, and then what its constants are."""

from collections.abc import Iterator, Sequence

import numpy as np

from lawseeker.fitting.estimates import estimates
from lawseeker.fitting.model import Model
from lawseeker.formula.arrays import Floats

SURE = 0.95  # support
_TELLING = 0.5  # of the noise: guesses that differ by less everywhere would take dozens of labels to tell apart
_PINNED = 0.05  # a constant's relative error
_PART, _POINTS = 0.5, 200
_LABELS_A_CONSTANT = 12  # by then, halving an error would take three times as many more


def contender(models: Sequence[Model], points: Floats) -> Model | None:
    """The likeliest guess that may still beat the leader, and that labels can tell from it."""
    values = models[0].predict(points)
    gaps = (np.abs(model.predict(points) - values) / models[0].noise.deviation(values) for model in models[1:])
    rivals = [model for model, gap in zip(models[1:], gaps, strict=True) if (gap > _TELLING).any()]
    return rivals[0] if sum(model.support for model in rivals) > 1 - SURE else None


def sizes(model: Model, points: Floats) -> Floats:
    """What the error of each free constant is measured against: its value, unless it is a baseline near zero.

    A constant in which the formula is linear counts as at least large enough to make up part of the output's range.
    """
    formula, points = model.formula, points[:_POINTS]
    values, slopes = np.abs(formula.constants)[formula.free_leaves], formula.free_gradient(points)
    spread = _PART * float(np.ptp(np.nan_to_num(model.predict(points))))
    for place, leaf in enumerate(formula.free_leaves):
        moved = formula.with_constants(np.where(np.equal(formula.owners, leaf), 2, 1) * formula.constants)
        if np.allclose(moved.free_gradient(points)[:, place], slopes[:, place], atol=0) and slopes[:, place].any():
            values[place] = max(values[place], spread / np.abs(slopes[:, place]).max())
    return values


def loose_constants(leader: Model, names: Sequence[str], points: Floats) -> Iterator[str]:
    """Those that more labels are likely to pin down."""
    if not leader.exact and leader.freedom < (_LABELS_A_CONSTANT - 1) * leader.formula.free_constants:
        free = (each for each in estimates(leader, names) if each.remark != "fixed")
        acts = leader.formula.free_gradient(points).any(axis=0)  # not that of a level which is never asked for
        for each, size, can_be_asked in zip(free, sizes(leader, points), acts, strict=True):
            if can_be_asked and not each.remark.startswith("determined only") and each.error > _PINNED * size:
                known = f"is known only to ±{each.error:.2g}" if each.error < np.inf else "is not determined"
                yield f"{each.name}{f' for {each.level}' if each.level else ''} {known}"
