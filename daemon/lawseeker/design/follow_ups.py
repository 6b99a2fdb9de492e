"""Follow-up points: measurements at or right beside labelled points, which settle one particular question."""

import numpy as np

from lawseeker.design.sampling import unseen
from lawseeker.design.situation import Output, Situation
from lawseeker.design.space import Space
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise
from lawseeker.fitting.repeats import LARGEST_STEP, find_probes, probe_scales, probe_step
from lawseeker.formula.arrays import Floats

_LABELS_BEFORE_PROBES = 7  # most exact laws are matched by then, and a probe adds nothing for matching
_LABELS_BEFORE_PAIR_PROBES = 13  # with two variables there is less to split
_MOST_SUSPECTS = 3


def askable(points: Floats, situation: Situation, output: Output, *, suspects_only: bool) -> Floats:
    """A follow-up needs its label at exactly its point. Where that fails, asking on and on would only waste labels."""
    space, data, settings = situation.space, output.data, situation.space.controlled
    if not len(points):
        return points
    missed = situation.answered[unseen(situation.answered, data.inputs)]
    if suspects_only or not settings.all() or len(missed) > len(data) / 2:
        points = points[~unseen(points, data.inputs[list(output.suspects)])]
    # A point with more answers than labels has been missed before.
    asked = (situation.answered[:, None, settings] == points[:, settings]).all(axis=2).sum(axis=0)
    labelled = (data.inputs[:, None] == points).all(axis=2).sum(axis=0)
    busy = np.vstack([situation.pending, situation.avoided])
    return points[(asked <= labelled) & space.allows(points) & unseen(points[:, settings], busy[:, settings])]


def second_looks(data: Data, suspects: list[int]) -> Floats:
    """The latest of the suspect rows' points that have been measured only once."""
    return data.inputs[np.setdiff1d(suspects, _repeated_rows(data)).astype(int)[-_MOST_SUSPECTS:]]


def replicate(data: Data, leader: Model, rival_noise: Noise | None, space: Space) -> Floats:
    """The point to measure again: where the leader's noise most exceeds another that the replicates still allow.

    Without one, it is where the constants are least sure, since a second label does most for the fit there.
    """
    values = leader.predict(data.inputs)
    deviations = leader.noise.deviation(values).clip(min=1e-300)
    if rival_noise:
        worth = np.nan_to_num(deviations / rival_noise.deviation(values))
    else:
        worth = np.nan_to_num(np.linalg.norm(leader.constant_errors(data.inputs), axis=0) / deviations)
    worth[[*leader.suspects, *_repeated_rows(data)]] = -1
    worth[~space.allows(data.inputs)] = -2
    return data.inputs[[worth.argmax()]]


def _repeated_rows(data: Data) -> list[int]:
    return [row for rows in data.replicates for row in rows.tolist()]


def probes(data: Data, space: Space) -> Floats:
    """Tiny steps from one labelled point. The first doubles as a replicate: if it meets noise, there are no more."""
    earliest = _LABELS_BEFORE_PROBES if data.variables > 2 else _LABELS_BEFORE_PAIR_PROBES
    known = find_probes(data)
    is_noisy = (known and known.are_noisy) or any(np.ptp(data.labels[rows]) for rows in data.replicates)
    if data.variables < 2 or not earliest <= len(data) <= 4 * earliest + data.variables or is_noisy:
        return data.inputs[:0]
    base = known.base if known else _most_central(data)
    point = data.inputs[base]
    if not data.labels[base] or (step := probe_step(data, base)) >= LARGEST_STEP:
        return data.inputs[:0]
    moves = step * probe_scales(data, point) * np.where(space.highs - point > point - space.lows, 1, -1)
    wanted = (moves != 0) & (np.isnan(known.slopes) if known else True)
    points = (point + np.diag(moves))[wanted]
    return points[space.allows(points)]


def _most_central(data: Data) -> int:
    """The row of most ordinary inputs and label, where no variable is likely to have saturated."""
    ranks = np.column_stack([data.inputs, np.abs(data.labels)]).argsort(axis=0).argsort(axis=0)
    squares = (ranks - (len(data) - 1) / 2) ** 2
    return int((squares[:, :-1].mean(axis=1) + squares[:, -1]).argmin())
