"""A variable or an output in one word, as `--variable` takes it and `show` prints it: `T=300:400:step=5:unit=K`."""

from collections.abc import Callable
from typing import Any

import click

from lawseeker_client.cli.entries import typed_number, typed_share
from lawseeker_client.cli.terminal import exact
from lawseeker_client.files.numerals import is_number

_FLAGS: dict[str, tuple[str, object]] = {
    "log": ("scale", "log"),
    "linear": ("scale", "linear"),
    "integer": ("integer", True),
    "observed": ("controlled", False),
}
_OUTPUT_OPTIONS: dict[str, Callable[[str], object]] = {
    "unit": str,
    "tolerance": typed_share,
    "absolute_tolerance": typed_number,
    "low": typed_number,
    "high": typed_number,
    "noise": str.lower,
    "rises_with": lambda text: text.split(","),
    "falls_with": lambda text: text.split(","),
}


def parse_range(text: str) -> dict[str, Any]:
    first, *rest = (part.strip() for part in text.split(":"))
    variable: dict[str, Any]
    if "," in first and 2 * sum(is_number(value.strip()) for value in first.split(",")) <= first.count(",") + 1:
        variable = {"values": [value.strip() for value in first.split(",")]}
    elif rest and not rest[0][:1].isalpha():
        variable = {"low": typed_number(first), "high": typed_number(rest.pop(0))}
    elif "," in first:
        variable = {"values": [typed_number(value) for value in first.split(",")]}
    else:
        raise click.UsageError(f"expected a range such as 300:400 or a list such as 1,2,5, not {text!r}")
    for part in rest:
        key, _, value = part.partition("=")
        if part in _FLAGS:
            variable.update([_FLAGS[part]])
        elif key in ("step", "unit") and value:
            variable[key] = typed_number(value) if key == "step" else value
        else:
            raise click.UsageError(f"expected step=NUMBER, unit=UNIT or one of {', '.join(_FLAGS)}, not {part!r}")
    return variable


def parse_output(text: str) -> tuple[str, dict[str, Any]]:
    name, *parts = text.split(":")
    options = {key.strip().replace("-", "_"): value for key, _, value in (part.partition("=") for part in parts)}
    if "=" in name or not options.keys() <= _OUTPUT_OPTIONS.keys() or not all(options.values()):
        raise click.UsageError(
            f"expected an output such as rate or rate:unit=mol/s:low=0, with any of {', '.join(_OUTPUT_OPTIONS)}, "
            f"not {text!r}"
        )
    return name, {key: _OUTPUT_OPTIONS[key](value) for key, value in options.items()}


def format_output(name: str, output: dict[str, Any]) -> str:
    given = ((key, value) for key, value in output.items() if value not in (None, "auto", []))
    return ":".join([name, *(f"{key}={','.join(e) if isinstance(e, list) else exact(e)}" for key, e in given)])


def format_range(variable: dict[str, Any]) -> str:
    listed = variable["values"]
    parts = [",".join(map(exact, listed))] if listed else [exact(variable["low"]), exact(variable["high"])]
    parts += [flag for flag, (key, value) in _FLAGS.items() if variable[key] == value != "linear"]
    parts += [f"step={exact(variable['step'])}"] if variable["step"] else []
    parts += [f"unit={variable['unit']}"] if variable["unit"] else []
    return ":".join(parts)
