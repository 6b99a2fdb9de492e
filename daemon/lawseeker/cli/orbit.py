"""The demo's simulator. It knows Newton's equations of motion, and no formula for what it returns."""

import numpy as np
from scipy.integrate import solve_ivp

from lawseeker.formula.arrays import Floats

GRAVITATION = 6.6743e-11  # m³/(kg s²)
_LAUNCH = 0.9  # of the speed that would keep the two bodies at one distance
_TOLERANCE = 1e-12


def orbital_period(distance: float, star: float, companion: float) -> float:
    """The seconds that two bodies, with masses in kg and at most `distance` metres apart, take to circle each other."""

    def motion(time: float, state: Floats) -> Floats:
        first, second, *velocities = state.reshape(4, 2)
        pull = GRAVITATION * (second - first) / np.linalg.norm(second - first) ** 3
        return np.concatenate([*velocities, companion * pull, -star * pull])

    def half_way_round(time: float, state: Floats) -> float:
        return float(state[3] - state[1])

    vars(half_way_round).update(terminal=True, direction=-1)
    start = np.array([0, 0, distance, 0, 0, 0, 0, 0], float)
    accelerations = motion(0, start)[4:]
    start[7] = _LAUNCH * np.sqrt(distance * (accelerations[0] - accelerations[2]))
    scales = np.repeat([distance, start[7]], 4)
    orbit = solve_ivp(
        motion, (0, np.inf), start, "DOP853", events=half_way_round, rtol=_TOLERANCE, atol=_TOLERANCE * scales
    )
    return float(2 * orbit.t[-1])
