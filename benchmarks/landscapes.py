"""Ten things to minimise, each with its optimum inside the box. The last three have no compact formula."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.integrate import odeint
from scipy.optimize import minimize

from lawseeker.formula.arrays import Floats


@dataclass(frozen=True)
class Landscape:
    name: str
    height: Callable[..., float]
    bounds: tuple[tuple[float, float], ...]
    compact: bool = True

    @cached_property
    def good_enough(self) -> float:
        """The height that is 1% of the range above the optimum."""
        lows, highs = np.transpose(self.bounds)
        points = np.random.default_rng(0).uniform(lows, highs, (1000, len(lows)))
        ranked = sorted(points, key=lambda point: self.height(*point))
        bottom = min(self._descend(start, 1) for start in ranked[:5])
        top = -min(self._descend(start, -1) for start in ranked[-5:])
        return bottom + 0.01 * (top - bottom)

    def _descend(self, start: Floats, sign: int) -> float:
        return float(minimize(lambda point: sign * self.height(*point), start, bounds=self.bounds).fun)


def _hartmann(*point: float) -> float:
    widths = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
    centres = 1e-4 * np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]])
    return float(-np.dot([1, 1.2, 3, 3.2], np.exp(-(widths * (point - centres) ** 2).sum(axis=1))))


def _reactor(jacket: float, time: float) -> float:
    """Minus the yield of B in a self-heating batch of A → B → C, where A also reacts with itself."""

    def rates(state: Floats, _: float) -> list[float]:
        a, b, temperature = state
        first, second, side = [0.5, 0.08, 0.5] * np.exp(np.array([5000, 9000, 2000]) * (1 / 340 - 1 / temperature))
        return [-first * a - side * a * a, first * a - second * b, 25 * first * a - 1.5 * (temperature - jacket)]

    return float(-odeint(rates, [1, 0, 300], [0, time], rtol=1e-11, atol=1e-12)[-1, 1])


def _terrain(*point: float) -> float:
    """Forty random ripples in a shallow bowl."""
    rng = np.random.default_rng(1)
    ripples = np.cos(rng.normal(0, 4, (40, 2)) @ point + rng.uniform(0, 2 * np.pi, 40)).sum() / np.sqrt(20)
    return float(ripples + 6 * np.sum(np.subtract(point, 0.5) ** 2))


LANDSCAPES = (
    Landscape("lennard_jones", lambda r: 4 * (r**-12 - r**-6), ((0.97, 3),)),
    Landscape("intermediate_yield", lambda t: np.exp(-0.9 * t) - np.exp(-0.2 * t), ((0, 20),)),
    Landscape("tilted_bowl", lambda a, b: (a - 1.3) ** 2 + 2 * (b + 0.6) ** 2 + a * b, ((-2, 4), (-3, 2))),
    Landscape("standing_wave", lambda a, b: np.sin(a) * np.cos(b), ((0, 4), (1, 6))),
    Landscape("beam_alignment", lambda a, b: -np.exp(-((a - 0.4) ** 2) - (b + 0.7) ** 2), ((-2, 2), (-2, 2))),
    Landscape("enzyme", lambda s, p: -s / (0.5 + s + s * s / 4) / (1 + (p - 7.2) ** 2), ((0.1, 10), (5, 9))),
    Landscape("gravel_box", lambda a, b, c: 40 / (a * b * c) + 40 * b * c + 20 * a * c + 10 * a * b, ((0.4, 3),) * 3),
    Landscape("hartmann", _hartmann, ((0, 1),) * 3, compact=False),
    Landscape("reactor", _reactor, ((300, 390), (0.2, 10)), compact=False),
    Landscape("terrain", _terrain, ((0, 1),) * 2, compact=False),
)
