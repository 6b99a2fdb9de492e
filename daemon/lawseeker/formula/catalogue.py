"""The catalogue of standard models, and a guess as the user gives it. The daemon reads both without loading numba."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Annotated, Any

import msgspec
from msgspec import Meta

_Word = Annotated[str, Meta(min_length=1, max_length=200)]
Text = Annotated[str, Meta(max_length=2000)]
Bounds = float | tuple[float | None, float | None]  # a number fixes the constant


class Guess(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    formula: Text
    name: _Word | None = None
    constants: Annotated[dict[_Word, Bounds], Meta(max_length=64)] = {}
    ascending: Annotated[tuple[_Word, ...], Meta(max_length=8)] = ()  # constants of terms that could trade places

    # The rest concerns standard models.
    variables: Annotated[tuple[_Word, ...], Meta(min_length=1, max_length=2)] = ("x",)
    peaks: Annotated[tuple[_Word, ...], Meta(max_length=8)] = ()  # places, on either side of which it needs labels
    rounded: Annotated[tuple[_Word, ...], Meta(max_length=8)] = ()  # exponents that are often whole or half
    any_origin: bool = False  # it is the same curve wherever x is counted from, so a year is counted from the first
    cost: Annotated[float, Meta(ge=0, le=100)] = 4.0
    about: Text = ""


def as_guess(given: object) -> Guess:
    """From its formula, or a map of its fields."""
    try:
        return msgspec.convert({"formula": given} if isinstance(given, str) else given, Guess)
    except msgspec.ValidationError as error:
        raise ValueError(f"a guess is a formula, or a map with formula, name and constants: {error}") from None


def as_list(given: Any) -> Any:
    """One text, or one guess, may stand for a list."""
    return (
        [given]
        if isinstance(given, str) or (isinstance(given, Mapping) and isinstance(given.get("formula"), str))
        else given
    )


@cache
def catalogue() -> tuple[Guess, ...]:
    text = resources.files("lawseeker.formula").joinpath("catalogue.toml").read_text(encoding="utf-8")
    return tuple(msgspec.convert({"name": name, **entry}, Guess) for name, entry in tomllib.loads(text).items())
