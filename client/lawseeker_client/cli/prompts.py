"""The dialogue about one trial in `lawseeker label`."""

import contextlib
import math
import re
import sys
from dataclasses import dataclass, field
from typing import Any, Literal

import click

from lawseeker_client.cli.entries import named_cells, pairs, typed_number
from lawseeker_client.cli.terminal import DIGITS, exact, printable, say, warn, with_unit
from lawseeker_client.files.schema import Schema
from lawseeker_client.results import Point, Trial

Order = Literal["skip", "infeasible", "undo", "quit"]

HINT = "Type each value, or s to skip, u to undo, q to quit, ? for more."
_HELP = """\
  3.14           the measured value
  3.14 +- 0.02   with its standard deviation
  3.14 # text    with a note
  NAME=350       an input was not as shown; then type the value
  -              this output was not measured (where there are several)
  s, skip        this trial failed, and may be asked for again
  i, infeasible  this point cannot be measured: avoid its region
  u, undo        take back the last answer
  q, quit        stop; this trial will be waiting next time"""
_ORDERS: tuple[Order, ...] = ("skip", "infeasible", "undo", "quit")


@dataclass
class Answer:
    """What was typed about a trial, up to its last value or to an order."""

    point: Point
    value: dict[str, float] = field(default_factory=dict)
    sigma: dict[str, float] = field(default_factory=dict)
    note: str = ""
    order: Order | None = None


def enable_line_editing() -> None:
    with contextlib.suppress(ImportError):  # Windows has its own
        import readline  # noqa: F401


def read_line(prompt: str) -> str:
    """The end of input and Ctrl-C both mean quit."""
    try:
        line = input(printable(prompt))
    except EOFError, KeyboardInterrupt:
        say("")
        return "quit"
    if not sys.stdin.isatty():
        say(line)
    return line.strip()


def question(trial: Trial, schema: Schema) -> Answer:
    # The person sets what is on the screen, so that is the point to record.
    answer = Answer({name: _settable(trial.point[name], schema.variables[name]) for name in schema.controlled})
    say(f"\nTrial {trial.id}", bold=True)
    _show_inputs(answer.point, schema)
    while not answer.value:
        for name in [name for name in schema.units if name not in answer.point]:
            answer.order = _fill(answer, name, schema)
            if answer.order:
                return answer
    return answer


def _fill(answer: Answer, name: str, schema: Schema) -> Order | None:
    while True:
        line = read_line(f"{schema.header(name)}: ")
        if line in schema.levels.get(name, ()):  # even one that is called s or q
            answer.point[name] = line
            return None
        if order := next((order for order in _ORDERS if line.lower() in (order, order[0])), None):
            return order
        if line.lower() in ("", "?", "h", "help"):
            say(_HELP if line else HINT)
        elif line == "-" and name in schema.outputs and len(schema.outputs) > 1:
            return None
        else:
            try:
                if _take(answer, name, line, schema):
                    return None
            except click.UsageError as error:
                warn(f"{error.message}. Type ? for help.")


def _take(answer: Answer, name: str, line: str, schema: Schema) -> bool:
    """Whether the line gave the value of `name`, rather than inputs."""
    text, _, note = line.partition("#")
    text = re.sub(rf"^{re.escape(name)}\s*=", "", text).strip()
    if "=" in text:
        _take_inputs(answer, text, schema)
    else:
        _take_value(answer, name, text, schema)
    answer.note = "; ".join(filter(None, [answer.note, note.strip()]))
    return "=" not in text


def _take_inputs(answer: Answer, text: str, schema: Schema) -> None:
    given = pairs(re.split(r"[,;]?\s+(?=\w+\s*=)", text))
    bare = [f"{name}={_without_unit(amount, schema.units.get(name))}" for name, amount in given.items()]
    answer.point |= named_cells(bare, schema)
    _show_inputs(answer.point, schema)


def _take_value(answer: Answer, name: str, text: str, schema: Schema) -> None:
    if name in schema.levels:
        answer.point |= named_cells([f"{name}={text}"], schema)
        return
    amounts = re.split(r"±|\+/?-", text, maxsplit=1)
    value, *sigma = (typed_number(_without_unit(amount, schema.units[name])) for amount in amounts)
    if sigma and (sigma[0] <= 0 or name in schema.variables):
        raise click.UsageError("a standard deviation is above zero, and only an output has one")
    (answer.point if name in schema.variables else answer.value)[name] = value
    answer.sigma |= {name: sigma[0]} if sigma else {}


def _without_unit(amount: str, unit: str | None) -> str:
    return re.sub(rf"(?<=[0-9.])\s*{re.escape(unit)}\s*$", "", amount) if unit else amount


def _show_inputs(point: dict[str, float], schema: Schema) -> None:
    width = max(map(len, point), default=0)
    for name, value in point.items():
        say(f"  {name:{width}} = {with_unit(exact(value), schema.units[name])}")


def _settable(value: float, variable: dict[str, Any]) -> float:
    """Rounded to six digits, and to more in a range that is narrow for its size."""
    if variable["values"] or variable["step"] or variable["integer"] or not value:
        return value
    digits = DIGITS + max(0, math.floor(math.log10(abs(value) / (variable["high"] - variable["low"]))) - 1)
    return float(min(max(float(f"{value:.{digits}g}"), variable["low"]), variable["high"]))
