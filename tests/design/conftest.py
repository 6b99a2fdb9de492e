from collections.abc import Callable, Sequence

import numpy as np
import pytest

from lawseeker.design.situation import Output, Situation
from lawseeker.design.space import Space
from lawseeker.design.variable import Variable
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise
from lawseeker.formula.parser import parse
from lawseeker.search.population import Population


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def box() -> Callable[..., Space]:
    """A space of variables that each run from 0 to 1, named by letters."""

    def build(names: str, *constraints: str, **options) -> Space:
        return Space([Variable.of(name, 0, 1, **options) for name in names], constraints)

    return build


@pytest.fixture(scope="session")
def output() -> Callable[..., Output]:
    """Labels with equally supported rivals. Each `k` in a rival is a constant of 1 with the given standard error."""

    def build(space: Space, inputs=(), labels=None, rivals: Sequence[str] = (), *, error=0.0, exact=False) -> Output:
        inputs = np.reshape(np.array(inputs, float), (-1, len(space)))
        formulas = tuple(parse(text, space.names, free_constants=True) for text in rivals)
        if labels is None:
            labels = formulas[0].evaluate(inputs) if formulas else np.zeros(len(inputs))
        noise = 1e-16 if exact else 0.01
        models = tuple(
            Model(
                formula,
                description_length=0.0,
                noise=Noise(noise, 0.0),
                covariance=tuple(map(tuple, error**2 * np.eye(len(formula.constants)))),
                freedom=len(inputs) - len(formula.constants),
                exact=exact,
                suspects=(),
                rmse=noise,
                r_squared=1.0,
                support=1 / len(formulas),
                complexity=2.0 * formula.size,
            )
            for formula in formulas
        )
        population = Population(models=models, formulas=formulas) if rivals else None
        return Output(Data.of(inputs, labels), population)

    return build


@pytest.fixture(scope="session")
def situation(output) -> Callable[..., Situation]:
    def build(space: Space, *args, pending=(), infeasible=(), goal="discover", **options) -> Situation:
        return Situation(space, [output(space, *args, **options)], pending, infeasible, goal)

    return build
