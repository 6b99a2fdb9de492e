"""How well a population has predicted labels before it saw them."""

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.search.population import Population

_NEEDED_WHEN_EXACT = 2
_NEEDED_WITH_NOISE = 5
_NEEDED_FOR_A_CONSTANT = 10  # a flat stretch says little about the rest of the space
_NEAR = 0.05  # of the spacing of the labels: nearer to an earlier point than this, any formula predicts well
_NEIGHBOUR_ROWS = 600


def hits_needed(population: Population) -> int:
    """How long a streak confirms the leader."""
    leader = population.models[0]
    if not leader.formula.columns:
        return _NEEDED_FOR_A_CONSTANT
    return _NEEDED_WHEN_EXACT if leader.exact else _NEEDED_WITH_NOISE


def streak(data: Data, population: Population) -> int:
    """How many of the latest new labels in a row were predicted to within the noise as it is now known."""
    leader = population.models[0]
    keys = [forecast.point_key for forecast in population.forecasts]
    rows = {data.point_keys[row]: row for row in np.flatnonzero(np.isin(data.point_keys, keys)).tolist()}
    hits = 0
    for key, value in reversed(population.forecasts):
        if (row := rows.get(key)) is not None and row not in leader.suspects:
            label = data.labels[row]
            deviation = leader.noise.deviation(label) if np.isnan(data.sigmas[row]) else data.sigmas[row]
            allowed = 30 * deviation + 1e-9 * abs(label) if leader.exact else 4 * deviation
            if not abs(label - value) <= allowed:
                break
            hits += _is_new_ground(data, row)
    return hits


def _is_new_ground(data: Data, row: int) -> bool:
    """Whether the row's point lies apart from all earlier ones, replicates of itself aside."""
    point, earlier = data.inputs[row], data.inputs[:row][-_NEIGHBOUR_ROWS:]
    gaps = np.abs(earlier - point)
    reach = _NEAR / len(data) * np.minimum(np.ptp(earlier, axis=0), np.abs(point)) if row else 0.0
    return not ((gaps <= reach).all(axis=1) & gaps.any(axis=1)).any()
