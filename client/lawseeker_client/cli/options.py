"""Decorators that commands share. Each adds options, and hands the command what they stand for."""

import difflib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from lawseeker_client.blocking import Client, Study
from lawseeker_client.cli.entries import typed_number, typed_share
from lawseeker_client.cli.progress import WAITING, Progress
from lawseeker_client.cli.terminal import say, show_json
from lawseeker_client.files.schema import Schema

Function = Callable[..., Any]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
POSITIVE = click.FloatRange(0, 1e9, min_open=True)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
wait_option = click.option(
    "--no-wait", "wait", flag_value=False, default=True, show_default=False, help="Do not wait for the search."
)
target_option = click.option("--target", metavar="NAME", help="The output, where the study has several.")
note_option = click.option("--note", help="Text to keep with the trial.")
tag_option = click.option("--tag", "tags", multiple=True, help="A tag to find the trial by. Repeatable.")
force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")
address_option = click.option(
    "--address", metavar="ADDRESS", help="The daemon's.  [default: $LAWSEEKER_ADDRESS, else local]"
)
key_file_option = click.option(
    "--key-file", metavar="FILE", help="From `lawseeker keys add`.  [default: $LAWSEEKER_KEY_FILE]"
)


class TakesNumbers(click.Command):
    """Reads -1.5 as an argument, and still refuses an option that is misspelt."""

    ignore_unknown_options = True

    def invoke(self, ctx: click.Context) -> Any:
        for word in ctx.params["numbers"]:
            if word.startswith("--"):
                known = [name for parameter in self.get_params(ctx) for name in parameter.opts]
                name = word.partition("=")[0]
                raise click.NoSuchOption(name, possibilities=difflib.get_close_matches(name, known, n=1), ctx=ctx)
        return super().invoke(ctx)


class Result(NamedTuple):
    data: object  # for --json
    show: Callable[[], None]  # for people

    @classmethod
    def saying(cls, data: object, text: str) -> Result:
        return cls(data, lambda: say(text))


def prints_result(command: Function) -> Function:
    """Shows progress while the command works, then prints the `Result` that it returns."""

    @json_option
    @functools.wraps(command)
    def wrapper(as_json: bool, **arguments: Any) -> None:
        with Progress(WAITING):
            result = command(**arguments)
        if as_json:
            show_json(result.data)
        else:
            result.show()

    return wrapper


def with_client(command: Function) -> Function:
    @address_option
    @key_file_option
    @functools.wraps(command)
    def wrapper(address: str | None, key_file: str | None, **arguments: Any) -> Any:
        with Client(address, key_file=key_file) as client:
            return command(client=client, **arguments)

    return wrapper


def with_study(command: Function) -> Function:
    """Put it above the command's other arguments, so that STUDY comes first."""

    @click.argument("name", metavar="STUDY")
    @with_client
    @functools.wraps(command)
    def wrapper(client: Client, name: str, **arguments: Any) -> Any:
        with Progress(WAITING):
            study = client.study(name)
        return command(study=study, **arguments)

    return wrapper


def schema_of(study: Study) -> Schema:
    return Schema(study.name, study.definition)


def tolerance_options(command: Function) -> Function:
    relative = click.option(
        "--tolerance", type=typed_share, metavar="SHARE", help="An error that is good enough: 0.01 or 1%."
    )
    absolute = click.option(
        "--absolute-tolerance", type=typed_number, metavar="NUMBER", help="The same, in the output's units."
    )
    return relative(absolute(command))
