"""Maximises a function over rounded, constrained points with clouds that shrink about the best so far."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from lawseeker.design.space import Space
from lawseeker.formula.arrays import Floats

_CLOUD = 160
_LEADERS = 4


def climb(
    space: Space, height: Callable[[Floats], Floats], points: Floats, rng: Generator, rounds: int
) -> tuple[Floats, Floats]:
    """The allowed `points` and those tried from them, highest first, with their heights."""
    heights = height(points)
    for radius in np.geomspace(0.2, 0.2 * 0.6**rounds, rounds):
        leaders = space.to_unit(points[np.argsort(-heights)[:_LEADERS]])
        strides = rng.normal(size=(_CLOUD, len(space))) * radius * np.exp(rng.normal(size=(_CLOUD, 1)))
        strides *= rng.random(strides.shape) < rng.choice([0.4, 1.0], (_CLOUD, 1))
        cloud = space.from_unit((rng.choice(leaders, _CLOUD) + strides).clip(0, 1))
        cloud = cloud[space.meets_constraints(cloud)]
        points, heights = np.vstack([points, cloud]), np.concatenate([heights, height(cloud)])
    order = np.argsort(-heights)
    return points[order], heights[order]
