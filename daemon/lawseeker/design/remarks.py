"""Where the labels contradict what the user said of an output. They are kept all the same."""

from collections.abc import Iterator

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.noise import Noise


def remarks(data: Data, noise: Noise | None) -> Iterator[str]:
    """`noise` is that which repeated measurements or sigmas have shown, if any."""
    wanted, labels = data.specification, data.labels
    low, high = wanted.bounds
    for outside, bound in ((labels[labels < low], f"low of {low:g}"), (labels[labels > high], f"high of {high:g}")):
        if len(outside):
            which = f"The label {outside[-1]:g} is" if len(outside) == 1 else f"{len(outside)} labels are"
            yield f"{which} beyond the output's {bound}: unless that is noise, amend the label or change the bound."
    if wanted.has_tolerance and labels.any() and not wanted.can_be_met(labels):
        yield f"The output passes through zero, where no error is within {wanted} of it: give an absolute_tolerance."
    elif wanted.has_tolerance and noise and np.median(noise.deviation(labels) - wanted.allowed(labels)) > 0:
        yield f"The tolerance of {wanted} is below the noise, {noise}, so no label can confirm it."
