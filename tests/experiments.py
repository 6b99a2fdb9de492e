"""Made-up experiments for the tests of the engine. Laws are written in the variables a, b, c and so on."""

from dataclasses import replace

import numpy as np

from lawseeker.design.readiness import Readiness
from lawseeker.design.situation import Output, Situation
from lawseeker.design.space import Space
from lawseeker.design.variable import Variable
from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.data import Data
from lawseeker.fitting.digits import with_digits
from lawseeker.fitting.model import Model
from lawseeker.fitting.snapping import Tidier
from lawseeker.formula.catalogue import Guess
from lawseeker.formula.formula import Formula
from lawseeker.formula.guesses import Vocabulary
from lawseeker.formula.parser import parse
from lawseeker.formula.printer import to_python
from lawseeker.search.population import Population
from lawseeker.search.rounds import search
from lawseeker.search.settings import Budget, Settings

NAMES = "abcdfghijlmn"  # e is Euler's number, and k stands for a free constant


def formula(text: str, *constants: float) -> Formula:
    parsed = parse(text, NAMES, free_constants=True)
    return parsed.with_constants(constants) if constants else parsed


def guess(text: str, **constants) -> Formula:
    """Unlike in a formula, each other name is one constant."""
    return Vocabulary(NAMES).guess(Guess(text, constants=constants))


def text_of(model: Model) -> str:
    return to_python(model.printed, NAMES)


def measure(law: str, rows: int, *, low=1.0, high=3.0, variables=0, additive=0.0, relative=0.0, seed=0) -> Data:
    rng, truth = np.random.default_rng(seed), formula(law)
    inputs = rng.uniform(low, high, (rows, variables or max(truth.columns, default=0) + 1))
    values = truth.evaluate(inputs)
    return Data.of(inputs, values + np.hypot(additive, relative * values) * rng.normal(size=rows))


def relabelled(data: Data, row: int, label: float) -> Data:
    labels = data.labels.copy()
    labels[row] = label
    return Data.of(data.inputs, labels, data.sigmas)


def extended(data: Data, inputs, labels) -> Data:
    return Data.of(np.vstack([data.inputs, inputs]), np.r_[data.labels, labels])


def printed(data: Data, digits: int) -> Data:
    return Data.of(data.inputs, [float(f"{label:.{digits}g}") for label in data.labels])


def fitted(form: Formula, data: Data) -> Model:
    model = Assessor(data).assess(form)
    assert model
    return model


def tidied(form: Formula, data: Data) -> Model:
    return with_digits(Tidier(Assessor(data)).tidy(form), data)


def readiness(data: Data, population: Population, space: Space | None = None, **more) -> Readiness:
    """By default each variable runs from 1 to 3."""
    space = space or Space([Variable.of(name, 1, 3) for name in NAMES[: data.variables]])
    output = Output(data, replace(population, digest=data.digest))
    return Readiness(output, space.names, Situation(space, [output], **more))


def searched(data: Data, steps: int, before: Population | None = None, seed: int = 0, **settings) -> Population:
    return search(data, before, Settings(**settings), Budget(steps=steps), seed)


def assert_is_law(model: Model, law: str, *, low=1.0, high=3.0, variables=0, tolerance=1e-9) -> None:
    """The model agrees with the law at points that it has not seen."""
    fresh = measure(law, 50, low=low, high=high, variables=variables, seed=999)
    slack = tolerance * np.median(np.abs(fresh.labels))
    np.testing.assert_allclose(model.predict(fresh.inputs), fresh.labels, tolerance, slack, err_msg=text_of(model))
