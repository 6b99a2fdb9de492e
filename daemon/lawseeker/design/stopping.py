"""Whether there is any reason to measure more."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from lawseeker.design.goal import losses
from lawseeker.design.readiness import Readiness
from lawseeker.design.situation import Situation
from lawseeker.design.strategies.improvement import Improvement
from lawseeker.formula.arrays import Flags

_SMALL_GAIN = 1e-3  # of the labels' range
_LEAST_PATIENCE, _PATIENCE_A_VARIABLE, _MOST_PATIENCE = 8, 2, 100  # labels
_NOISE_SHARE = 0.2  # a gain of this much of the noise would take dozens of labels to see


def reason_to_stop(situation: Situation, outputs: Sequence[Readiness], rng: Generator) -> str:
    """Empty if there is none, or if the verdicts say it all. `outputs` are those whose verdicts are open."""
    if situation.goal != "discover":
        return _goal_reached(situation, rng) if outputs and len(situation.outputs[0].data) else ""
    if outputs and all(output.rejects_all_guesses for output in outputs):
        return "the labels reject every guess"
    labels = min((output.unhelpful_labels for output in outputs), default=0)
    return f"the last {labels} labels have not helped" if labels else ""


def _goal_reached(situation: Situation, rng: Generator) -> str:
    data, goal = situation.outputs[0].data, situation.goal
    own = np.where(_meet_limits(situation), losses(goal, data.labels), np.inf)
    small = _SMALL_GAIN * float(np.ptp(data.labels))
    if not isinstance(goal, str):
        wanted = data.specification
        close = float(wanted.allowed(np.array(goal))) or min(small, _SMALL_GAIN * abs(goal) or small)
        if own.min() <= close:
            return f"the label {data.labels[own.argmin()]:g} meets the set point"
    idle = len(own) - 1 - int((own <= own.min() + small).argmax())
    if idle < _LEAST_PATIENCE + _PATIENCE_A_VARIABLE * len(situation.space.free):
        return ""
    # Old labels may have been chosen for another goal, so the surrogate must see nothing to gain either.
    if min(idle, len(situation.answered)) < _MOST_PATIENCE and _may_gain(situation, rng):
        return ""
    if own.min() == np.inf:
        return f"none of {len(own)} labels meets the limits"
    return f"the last {idle} labels have not improved on {data.labels[own.argmin()]:g}"


def _meet_limits(situation: Situation) -> Flags:
    """Which labels of the first output are at allowed points, with no other label there beyond a limit."""
    data = situation.outputs[0].data
    meets = situation.space.allows(data.inputs, on_grid=False)
    for index, low, high in situation.limits:
        other = situation.outputs[index].data
        meets &= np.isin(data.point_keys, other.point_keys[(low <= other.labels) & (other.labels <= high)])
    return meets


def _may_gain(situation: Situation, rng: Generator) -> bool:
    strategy = Improvement(replace(situation, pending=situation.pending[:0]).pin({}), rng)
    surrogate, peaks = strategy.outlook.surrogate, strategy.peaks(1)[:1]
    least = max(_SMALL_GAIN * surrogate.spread, _NOISE_SHARE * surrogate.scale * surrogate.process.noise)
    return bool(len(peaks) and strategy.score(peaks)[0] > least)
