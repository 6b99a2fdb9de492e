"""Units of measurement, and the dimensionless products of variables that they imply."""

import functools
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lawseeker.design.errors import DesignError
from lawseeker.formula.arrays import Floats

if TYPE_CHECKING:
    from lawseeker.formula.formula import Formula

MAX_CHARACTERS = 80
MAX_GROUPS = 24
_MAX_FACTORS = 5
_MAX_POWER = 6
_MAX_SUBSETS = 5000

# Pint works out any arithmetic in its input, 9**9**9 included. So a number may only be the 1 of 1/s or a short
# exponent, and no exponent may follow another.
_NAME = r"(?:(?![⁰¹²³⁴-⁹])[^\W\d]|[°%‰])(?:(?![⁰¹²³⁴-⁹])\w)*+"
_NUMBER = r"[-+]?[0-9]{1,2}(?:\.[0-9]{1,3})?"
_EXPONENT = rf"(?:\s*(?:\*\*|\^)\s*(?:{_NUMBER}|\({_NUMBER}(?:/[1-9])?\))|⁻?[⁰¹²³⁴-⁹]{{1,2}})"
_FACTOR = rf"[(\s]*+(?:{_NAME}|1(?=\s*(?:/|$))){_EXPONENT}?(?:\s*\){_EXPONENT}?)*+"
_UNIT = re.compile(rf"{_FACTOR}(?:(?:\s*[*/·]|\s){_FACTOR})*+")


def dimensions(unit: str) -> dict[str, float]:
    """The power of each base dimension in a unit such as `mol/(L*s)`. Raises DesignError if it is none."""
    if len(unit) > MAX_CHARACTERS:
        raise DesignError(f"a unit has at most {MAX_CHARACTERS} characters, and this one has {len(unit)}")
    advice = "write it like 'K', 'degC', 'mol/L' or 'm/s^2'"
    if not _UNIT.fullmatch(unit.strip()):
        raise DesignError(f"cannot read the unit {unit!r}: {advice}")
    try:
        powers = _registry().parse_units(unit.strip()).dimensionality
    except Exception as error:  # Pint's parser lets through whatever its tokenizer and its arithmetic raise
        cause = f" ({error})" if type(error).__module__.startswith("pint") else ""
        raise DesignError(f"cannot read the unit {unit!r}{cause}: {advice}") from None
    return {name: float(power) for name, power in powers.items()}


def dimensionless_groups(units: Sequence[str | None]) -> tuple[Formula, ...]:
    """Products of the variables whose units cancel, simplest first, none a product of smaller ones.

    A variable without a unit joins no group. Scales need no care, since a fitted constant absorbs them.
    """
    known = {column: powers for column, unit in enumerate(units) if unit and (powers := dimensions(unit))}
    if len(known) < 2:
        return ()
    from lawseeker.formula.parser import parse  # loads numba

    bases = sorted({base for powers in known.values() for base in powers})
    table = np.array([[powers.get(base, 0.0) for powers in known.values()] for base in bases])
    names, columns = [f"x{column}" for column in range(len(units))], list(known)
    groups = sorted(_cancelling(table), key=lambda group: sum(map(abs, group.values())))[:MAX_GROUPS]
    return tuple(parse(_product({names[columns[j]]: power for j, power in g.items()}), names) for g in groups)


def _cancelling(table: Floats) -> Iterator[dict[int, int]]:
    """The smallest whole powers for each set of columns that cancels in exactly one way, using all of them."""
    sizes = range(2, _MAX_FACTORS + 1)
    subsets = itertools.chain.from_iterable(itertools.combinations(range(table.shape[1]), size) for size in sizes)
    for subset in itertools.islice(subsets, _MAX_SUBSETS):
        _, strengths, directions = np.linalg.svd(table[:, subset])
        null = directions[-1]
        if np.count_nonzero(strengths > 1e-9) != len(subset) - 1 or np.abs(null).min() < 1e-9:
            continue
        for largest in range(1, _MAX_POWER + 1):
            powers = null * math.copysign(largest, null[0]) / np.abs(null).max()
            if np.allclose(powers, np.rint(powers)):
                yield dict(zip(subset, map(round, powers), strict=True))
                break


def _product(powers: dict[str, int]) -> str:
    factors = ("*/"[power < 0] + name + f"**{abs(power)}" * (abs(power) > 1) for name, power in powers.items())
    return "".join(factors).removeprefix("*")


@functools.cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
