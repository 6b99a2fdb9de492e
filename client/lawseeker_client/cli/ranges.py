"""A variable in one word, as `--variable` takes it and `show` prints it: `T=300:400:step=5:unit=K`."""

from typing import Any

import click

from lawseeker_client.cli.entries import typed_number
from lawseeker_client.cli.terminal import exact

_FLAGS: dict[str, tuple[str, object]] = {
    "log": ("scale", "log"),
    "linear": ("scale", "linear"),
    "integer": ("integer", True),
    "observed": ("controlled", False),
}


def parse_range(text: str) -> dict[str, Any]:
    first, *rest = (part.strip() for part in text.split(":"))
    variable: dict[str, Any]
    if rest and not rest[0][:1].isalpha():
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


def parse_output(text: str) -> tuple[str, dict[str, str]]:
    name, _, unit = text.partition(":unit=")
    if ":" in name or "=" in name:
        raise click.UsageError(f"expected an output such as rate or rate:unit=mol/s, not {text!r}")
    return name, {"unit": unit} if unit else {}


def format_range(variable: dict[str, Any]) -> str:
    listed = variable["values"]
    parts = [",".join(map(exact, listed))] if listed else [exact(variable["low"]), exact(variable["high"])]
    parts += [flag for flag, (key, value) in _FLAGS.items() if variable[key] == value != "linear"]
    parts += [f"step={exact(variable['step'])}"] if variable["step"] else []
    parts += [f"unit={variable['unit']}"] if variable["unit"] else []
    return ":".join(parts)
