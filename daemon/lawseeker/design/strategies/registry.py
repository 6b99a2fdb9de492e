"""The strategies by name."""

from collections.abc import Callable

from numpy.random import Generator

from lawseeker.design.errors import DesignError
from lawseeker.design.situation import Situation
from lawseeker.design.space import Space
from lawseeker.design.strategies.discovery import Discovery
from lawseeker.design.strategies.strategy import Strategy

DEFAULT = "auto"

STRATEGIES: dict[str, Callable[[Situation, Generator], Strategy]] = {
    DEFAULT: Discovery,
}


def check_strategy(name: str, space: Space) -> None:
    if name not in STRATEGIES:
        raise DesignError(f"unknown strategy {name!r}: choose from {', '.join(STRATEGIES)}")
    if name == "correlation" and len(space) < 3:
        raise DesignError("the strategy 'correlation' needs at least three variables: try 'distance'")


def build_strategy(name: str, situation: Situation, rng: Generator) -> Strategy:
    check_strategy(name, situation.space)
    return STRATEGIES[name](situation, rng)
