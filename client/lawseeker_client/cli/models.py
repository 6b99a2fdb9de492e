"""The options by which a user brings their own models, to a study and to `fit` alike."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from lawseeker_client.cli.entries import pairs, typed_number
from lawseeker_client.cli.options import EXISTING_FILE, Function
from lawseeker_client.files.study_file import read_standards

constant_option = click.option(
    "--constant", "constants", multiple=True, metavar="NAME=LOW:HIGH", help="Bounds, or a fixed value. Repeatable."
)
_OPTIONS = [
    click.option("--guess", "guesses", multiple=True, metavar="[NAME=]FORMULA", help="A model of yours. Repeatable."),
    constant_option,
    click.option(
        "--function", "functions", multiple=True, metavar="F(X,K)=FORMULA", help="A building block. Repeatable."
    ),
    click.option("--only-guesses", is_flag=True, help="Fit and compare the guesses alone."),
    click.option("--no-catalogue", is_flag=True, help="Leave the standard models out."),
    click.option("--standards", type=EXISTING_FILE, metavar="FILE.toml", help="More standard models."),
]


def model_options(command: Function) -> Function:
    """Hands the command `models`: those of a study's options that the flags give."""

    @functools.wraps(command)
    def wrapper(
        guesses: Sequence[str],
        constants: Sequence[str],
        functions: Sequence[str],
        only_guesses: bool,
        no_catalogue: bool,
        standards: Path | None,
        **others: Any,
    ) -> Any:
        models = {
            "guesses": typed_guesses(guesses, constants),
            "functions": pairs(functions),
            "standards": standards and read_standards(standards),
        }
        switches: dict[str, Any] = {"proposers": []} if only_guesses else {}
        switches |= {"catalogue": False} if no_catalogue else {}
        return command(models={key: value for key, value in models.items() if value} | switches, **others)

    for option in reversed(_OPTIONS):
        wrapper = option(wrapper)
    return wrapper


def typed_guesses(texts: Sequence[str], constants: Sequence[str]) -> list[str | dict[str, Any]]:
    """A constant's bounds go to each guess that names it. If none does, a standard model among them may."""
    bounds = {name: _bounds(text) for name, text in pairs(constants).items()}
    if bounds and not texts:
        raise click.UsageError("--constant bounds a constant of a guess: give --guess too")
    named = [(name.strip(), formula.strip()) for name, _, formula in (text.rpartition("=") for text in texts)]
    words = [set(re.findall(r"\w+", formula)) for _, formula in named]
    guesses: list[str | dict[str, Any]] = []
    for (name, formula), own in zip(named, words, strict=True):
        mine = {key: each for key, each in bounds.items() if key in own or not any(key in other for other in words)}
        guesses.append({"formula": formula, "name": name or None, "constants": mine} if name or mine else formula)
    return guesses


def _bounds(text: str) -> float | list[float | None]:
    if text.count(":") != 1:
        return typed_number(text)
    return [typed_number(end) if end.strip() else None for end in text.split(":")]
