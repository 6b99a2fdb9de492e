"""Which of the points that would settle a doubt about the labels can be asked for."""

import numpy as np

from lawseeker.design.sampling import unseen
from lawseeker.design.situation import Output, Situation
from lawseeker.formula.arrays import Floats


def errands(situation: Situation, *, suspects_only: bool = False) -> Floats:
    """The checks of all outputs that are allowed and not under way, most wanted first."""
    space = situation.space
    points = np.vstack([_wanted(situation, output, suspects_only) for output in situation.outputs])
    busy = np.vstack([situation.pending, situation.infeasible])
    return points[space.allows(points) & unseen(points[:, space.controlled], busy[:, space.controlled])]


def _wanted(situation: Situation, output: Output, suspects_only: bool) -> Floats:
    """A check needs its label at exactly its point. Where that fails, asking on and on would only waste labels."""
    space, data = situation.space, output.data
    if output.population is None or not output.models or not output.is_searched:
        return data.inputs[:0]
    from lawseeker.design.checks import checks  # loads numba

    points = checks(data, output.population, space)
    if not len(points):
        return points
    settings = space.controlled
    missed = situation.answered[unseen(situation.answered, data.inputs)]
    if suspects_only or not settings.all() or len(missed) > len(data) / 2:
        points = points[~unseen(points, data.inputs[list(output.suspects)])]
    # A point with more answers than labels has been missed before.
    asked = (situation.answered[:, None, settings] == points[:, settings]).all(axis=2).sum(axis=0)
    labelled = (data.inputs[:, None] == points).all(axis=2).sum(axis=0)
    return points[asked <= labelled]
