"""What is open in a study that only compares guesses: which of them is right, and then what its constants are."""

from collections.abc import Iterator, Sequence

import numpy as np

from lawseeker.fitting.estimates import estimates
from lawseeker.fitting.model import Model
from lawseeker.formula.arrays import Floats

SURE = 0.95  # support
_TELLING = 0.5  # of the noise: guesses that differ by less everywhere would take dozens of labels to tell apart
_PINNED = 0.05  # a constant's relative error
_LABELS_A_CONSTANT = 12  # by then, halving an error would take three times as many more


def contender(models: Sequence[Model], points: Floats) -> Model | None:
    """The likeliest guess that may still beat the leader, and that labels can tell from it."""
    values = models[0].predict(points)
    gaps = (np.abs(model.predict(points) - values) / models[0].noise.deviation(values) for model in models[1:])
    rivals = [model for model, gap in zip(models[1:], gaps, strict=True) if (gap > _TELLING).any()]
    return rivals[0] if sum(model.support for model in rivals) > 1 - SURE else None


def loose_constants(leader: Model, names: Sequence[str]) -> Iterator[str]:
    """Those that more labels are likely to pin down."""
    if not leader.exact and leader.freedom < (_LABELS_A_CONSTANT - 1) * leader.formula.free_constants:
        for each in estimates(leader, names):
            if not each.remark.startswith("determined only") and each.error > _PINNED * abs(each.value):
                yield f"{each.name}{f' for {each.level}' if each.level else ''} is known only to ±{each.error:.2g}"
