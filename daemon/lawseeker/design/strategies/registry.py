"""The strategies by name."""

from collections.abc import Callable
from functools import partial

from numpy.random import Generator

from lawseeker.design import uncertainty
from lawseeker.design.errors import DesignError
from lawseeker.design.situation import Situation
from lawseeker.design.space import Space
from lawseeker.design.strategies.discovery import Discovery
from lawseeker.design.strategies.diverse import Correlation, Distance
from lawseeker.design.strategies.improvement import Improvement, Opening, opening_size
from lawseeker.design.strategies.pareto import Nsga2, Pareto
from lawseeker.design.strategies.passive import Normal, Uniform
from lawseeker.design.strategies.strategy import Strategy
from lawseeker.design.strategies.uncertain import Uncertainty, differential_search, local_search

DEFAULT = "auto"


def _automatic(situation: Situation, rng: Generator) -> Strategy:
    if situation.goal == "discover":
        return Discovery(situation, rng)
    is_early = len(situation.outputs[0].data) < max(opening_size(situation.space), 2)
    return (Opening if is_early else Improvement)(situation, rng)


_locally = partial(Uncertainty, optimiser=local_search)

STRATEGIES: dict[str, Callable[[Situation, Generator], Strategy]] = {
    DEFAULT: _automatic,
    "uniform": Uniform,
    "normal": Normal,
    "std_over_mean": partial(_locally, measure=uncertainty.std_over_mean),
    "trimmed_std_over_trimmed_mean": partial(_locally, measure=uncertainty.trimmed_std_over_trimmed_mean),
    "std_over_trimmed_mean": partial(_locally, measure=uncertainty.std_over_trimmed_mean),
    "std": partial(_locally, measure=uncertainty.std),
    "entropy_minimize": partial(_locally, measure=uncertainty.entropy),
    "entropy_de": partial(Uncertainty, measure=uncertainty.entropy, optimiser=differential_search),
    "distance": Distance,
    "correlation": Correlation,
    "pareto": Pareto,
    "nsga2": Nsga2,
}


def check_strategy(name: str, space: Space) -> None:
    if name not in STRATEGIES:
        raise DesignError(f"unknown strategy {name!r}: choose from {', '.join(STRATEGIES)}")
    if name == "correlation" and len(space) < 3:
        raise DesignError("the strategy 'correlation' needs at least three variables: try 'distance'")


def build_strategy(name: str, situation: Situation, rng: Generator) -> Strategy:
    check_strategy(name, situation.space)
    return STRATEGIES[name](situation, rng)
