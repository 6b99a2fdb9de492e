"""Turns what a client sent into typed values, or into an error that names the cause."""

import contextlib
import math
import re
import reprlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from lawseeker_client.errors import BadRequest, LimitExceeded
from lawseeker_client.protocol import MAX_VARIABLES
from lawseeker_client.results import Point

# Every container that a request can hold has a greatest length, which msgspec checks before it allocates.
Cell = float | str | bool | None  # wider than a number, so that the complaint can name the key and the value
Cells = Annotated[dict[str, Cell], Meta(max_length=MAX_VARIABLES)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]
Levels = Mapping[str, Sequence[str]]  # of each variable: none unless it is a group

_IN_WORDS = {
    "`bool | float | str | null`": "a number",
    "`bool | float | str | object | null`": "a number, or a map from each output to one",
}


class Strict(msgspec.Struct, forbid_unknown_fields=True, frozen=True, kw_only=True):
    """A map in which a misspelt key is an error."""


@contextlib.contextmanager
def decoding(subject: str, struct: type[Strict] | None = None) -> Iterator[None]:
    """Report msgspec's complaints about `subject` in the protocol's terms, with the choices that `struct` allows."""
    try:
        yield
    except RecursionError:
        raise LimitExceeded(f"{subject} is nested too deeply") from None
    except (msgspec.DecodeError, UnicodeError, TypeError, OverflowError) as error:
        complaint, _, path = str(error).partition(" - at ")
        place = f"{subject}, {path.replace('$.', '')[:200]}" if path else subject
        if struct and complaint.startswith("Invalid enum value"):
            complaint = f"choose from {_choices(struct, path)}, not{complaint.removeprefix('Invalid enum value')}"
        for union, words in _IN_WORDS.items():
            complaint = complaint.replace(union, words)
        kind = LimitExceeded if " <= " in complaint else BadRequest
        raise kind(f"{place}: {complaint[:1].lower()}{complaint[1:200]}") from None


def _choices(struct: type[Strict], path: str) -> str:
    """The values of the literal field at `path`, or of its items."""
    name = re.findall(r"\w+", path)[0]
    described: Any = msgspec.inspect.type_info(struct)
    field = next(field.type for field in described.fields if field.name == name)
    kinds = getattr(field, "types", [getattr(field, "item_type", field)])
    return ", ".join(value for kind in kinds for value in getattr(kind, "values", ["a number"]))


def finite(cell: Cell, subject: str) -> float:
    if not isinstance(cell, float) or not math.isfinite(cell):
        raise BadRequest(f"{subject} must be a finite number, not {reprlib.repr(cell)}")
    return cell


def check_known(given: Collection[str], known: Collection[str], kind: str) -> None:
    for name in given:
        if name not in known:
            raise BadRequest(f"{reprlib.repr(name)} is not one of the {kind} ({', '.join(known)})")


def some_inputs(cells: Mapping[str, Cell], levels: Levels) -> Point:
    check_known(cells, levels, "variables")
    return {
        name: _level(cell, name, levels[name]) if levels[name] else finite(cell, name) for name, cell in cells.items()
    }


def _level(cell: Cell, name: str, known: Sequence[str]) -> str:
    """A level that is named by digits may come as a number."""
    level = repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
    check_known([level], known, f"levels of {name}")
    return level


def numbered(point: Point, levels: Levels) -> dict[str, float]:
    """With the number of each level in place of its name, as the engine has it."""
    return {name: levels[name].index(cell) if isinstance(cell, str) else cell for name, cell in point.items()}


def all_inputs(cells: Mapping[str, Cell], variables: Levels) -> Point:
    """A whole point, in the order of the variables."""
    point = some_inputs(cells, variables)
    if len(point) < len(variables):
        missing = ", ".join(name for name in variables if name not in point)
        raise BadRequest(f"the point lacks {missing}: give a value for each variable, observed ones too")
    return {name: point[name] for name in variables}


def refuse_rows(faults: dict[int, str]) -> BadRequest:
    row, fault = next(iter(faults.items()))
    others = f" ({len(faults) - 1} more rows are listed in the error's `rows`)" if len(faults) > 1 else ""
    return BadRequest(f"nothing was recorded, because of row {row}: {fault}{others}", faults)
