"""Numbers as they are typed: `3.14`, or `NAME=NUMBER` for an input or an output."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import click

from lawseeker_client.files.numerals import AmbiguousNumber, to_number
from lawseeker_client.files.schema import Schema
from lawseeker_client.results import Point


class Entry(NamedTuple):
    point: Point
    values: dict[str, float]


def typed_number(text: str) -> float:
    try:
        return to_number(text.strip())
    except ValueError as error:
        advice = ": write it with a decimal point and no other mark" * isinstance(error, AmbiguousNumber)
        raise click.UsageError(f"{error}{advice}") from None


def typed_share(text: str) -> float:
    """0.01, or 1%."""
    digits, sign, rest = text.strip().rpartition("%")
    return float(f"{typed_number(digits) / 100:.15g}") if sign and not rest else typed_number(text)


def pairs(words: Iterable[str]) -> dict[str, str]:
    found = {}
    for word in words:
        name, equals, text = word.partition("=")
        if not equals:
            raise click.UsageError(f"expected a name, '=' and a value, not {word!r}")
        if name.strip() in found:
            raise click.UsageError(f"{name} is given twice")
        found[name.strip()] = text
    return found


def named_cells(words: Iterable[str], schema: Schema, names: Collection[str] | None = None) -> Point:
    """By default the names are the variables'."""
    texts, names = pairs(words), schema.variables if names is None else names
    for name in texts:
        if name not in names:
            raise click.UsageError(f"expected one of {', '.join(names)} before '=', not {name!r}")
    try:
        return {name: schema.level(name, e) if name in schema.levels else typed_number(e) for name, e in texts.items()}
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def parse_values(words: Iterable[str], schema: Schema, outputs: Sequence[str]) -> dict[str, float]:
    return named_cells([_named(word, outputs) for word in words], schema, outputs)


def parse_entry(words: Iterable[str], schema: Schema) -> Entry:
    numbers = named_cells([_named(word, schema.outputs) for word in words], schema, schema.units)
    values = {name: numbers.pop(name) for name in schema.outputs if name in numbers}
    return Entry(numbers, values)


def _named(word: str, outputs: Sequence[str]) -> str:
    """A bare number belongs to the only output."""
    if "=" in word:
        return word
    typed_number(word)
    if len(outputs) > 1:
        raise click.UsageError(f"say which output {word} belongs to, as in {outputs[0]}={word}")
    return f"{outputs[0]}={word}"
