"""The engine's space and settings for a definition."""

import contextlib
from collections.abc import Iterator

import msgspec
import numpy as np

from lawseeker.design.errors import DesignError, ExhaustedSpace, ImpossibleSpace
from lawseeker.design.sampling import sample
from lawseeker.design.space import Space
from lawseeker.design.strategies.registry import check_strategy
from lawseeker.design.units import dimensionless_groups, dimensions
from lawseeker.design.variable import Variable
from lawseeker.fitting.specification import Specification, trends_of
from lawseeker.formula.catalogue import Guess
from lawseeker.formula.guesses import Vocabulary
from lawseeker.formula.levels import Levels
from lawseeker.formula.operators import operator_codes
from lawseeker.search.settings import Settings
from lawseeker.study.definition import Definition
from lawseeker_client.errors import BadRequest, SpaceExhausted


@contextlib.contextmanager
def design_errors() -> Iterator[None]:
    """Give the protocol's codes to what the choice of points refuses."""
    try:
        yield
    except (ExhaustedSpace, ImpossibleSpace) as error:
        raise SpaceExhausted(str(error)) from None
    except DesignError as error:
        raise BadRequest(str(error)) from None


@design_errors()
def check(definition: Definition) -> None:
    """Raise the error that a round or an ask would meet with this definition."""
    space = space_of(definition)
    check_strategy(definition.strategy, space)
    sample(space, 1, np.random.default_rng(definition.seed))
    units = [each.unit for each in definition.variables.values()] + [each.unit for each in definition.outputs.values()]
    for unit in filter(None, units):
        dimensions(unit)
    try:
        for output in definition.outputs:
            settings_of(definition, output)
            specification_of(definition, output)
        Specification(definition.tolerance, definition.absolute_tolerance)
    except ValueError as error:
        raise BadRequest(str(error)) from None


def space_of(definition: Definition) -> Space:
    variables = []
    for name, variable in definition.variables.items():
        fields = msgspec.structs.asdict(variable)
        del fields["unit"]
        variables.append(Variable.of(name, **fields))
    return Space(variables, definition.constraints)


def settings_of(definition: Definition, output: str) -> Settings:
    names = list(definition.variables)
    if not (definition.proposers or definition.guesses.get(output)):
        raise ValueError(f"with no proposers only the guesses are fitted, and {output} has none: give it one")
    vocabulary = Vocabulary(names, groups_of(definition), definition.functions, definition.standards)
    guesses = (Guess(each) if isinstance(each, str) else each for each in definition.guesses.get(output, ()))
    return Settings(
        operators=operator_codes(definition.operators),
        proposers=tuple(dict.fromkeys(definition.proposers)),
        tuning=definition.tuning,
        inheritance=definition.inheritance,
        guesses=tuple(map(vocabulary.guess, guesses)),
        catalogue=definition.catalogue,
        standards=vocabulary.additions(),
        groups=dimensionless_groups([variable.unit for variable in definition.variables.values()]),
    ).for_variables(names)


def specification_of(definition: Definition, output: str) -> Specification:
    own = definition.outputs[output]
    source = definition if own.tolerance is None and own.absolute_tolerance is None else own
    trends = trends_of(list(definition.variables), groups_of(definition), own.rises_with, own.falls_with)
    return Specification(source.tolerance, source.absolute_tolerance, own.low, own.high, own.noise, trends)


def groups_of(definition: Definition) -> Levels:
    return {column: tuple(levels) for column, levels in enumerate(definition.levels.values()) if levels}
