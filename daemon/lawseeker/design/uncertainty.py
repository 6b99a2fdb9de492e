"""Haut's five measures of disagreement. Each takes one line for each member and one column for each point."""

from collections.abc import Callable

import numpy as np

from lawseeker.formula.arrays import Floats

Measure = Callable[[Floats], Floats]

_TRIM = 0.3


def std_over_mean(responses: Floats) -> Floats:
    """Equation 1."""
    return std(responses) / np.abs(responses).mean(axis=0)


def trimmed_std_over_trimmed_mean(responses: Floats) -> Floats:
    """Equation 2. The deviation drops the trimmed share in all, where the mean drops it from each end."""
    return std(_trimmed(responses, round(_TRIM / 2 * len(responses)))) / _trimmed_mean_size(responses)


def std_over_trimmed_mean(responses: Floats) -> Floats:
    """Equation 3."""
    return std(responses) / _trimmed_mean_size(responses)


def std(responses: Floats) -> Floats:
    """Equation 4."""
    return responses.std(axis=0)


def entropy(responses: Floats) -> Floats:
    """Equation 5: van Es's estimate of the differential entropy from the spacings of at least three members."""
    members = len(responses)
    window = min((members - 1) // 2, 3)
    ordered = np.sort(responses, axis=0)
    spacings = ordered[window:] - ordered[:-window]
    return np.log(spacings).mean(axis=0) + (1 / np.arange(window, members + 1)).sum()


def _trimmed_mean_size(responses: Floats) -> Floats:
    return _trimmed(np.abs(responses), int(_TRIM * len(responses))).mean(axis=0)


def _trimmed(values: Floats, each_end: int) -> Floats:
    return np.sort(values, axis=0)[each_end : len(values) - each_end]
