"""The `lawseeker` command itself: its table of subcommands, its help, and how errors become exit codes."""

import difflib
import io
import sys
from collections.abc import Collection, Mapping
from importlib import import_module
from typing import Any

import click

from lawseeker_client.cli.terminal import printable
from lawseeker_client.errors import BudgetSpent, KeyRefused, LawseekerError, SpaceExhausted, StudyClosed, Unreachable
from lawseeker_client.files.problems import FileError

Sections = Mapping[str, Mapping[str, str]]  # heading -> command name -> "module:attribute"

NOTHING_TO_ASK = (BudgetSpent, SpaceExhausted, StudyClosed)
REFUSED, NO_DAEMON, NO_TRIAL, INTERRUPTED = 1, 3, 4, 130

_LISTED_LAST = ("as_json", "address", "key_file")  # in the help, because nearly every command has them
_HELP = "Find the formula behind an experiment in as few experiments as possible."
_EPILOG = "Each command's --help has an example."


class Failure(click.ClickException):
    def __init__(self, message: str, exit_code: int = REFUSED) -> None:
        super().__init__(printable(message))
        self.exit_code = exit_code  # type: ignore[misc]


class Commands(click.Group):
    """Imports a command only when it is called, which keeps each of them quick to start.

    `package` is the one that installs these commands, and `lacking` are those that only the full install has.
    """

    def __init__(self, sections: Sections, package: str, lacking: Collection[str] = ()) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100, "show_default": True}
        super().__init__("lawseeker", help=_HELP, epilog=_EPILOG, context_settings=settings)
        click.version_option(package_name=package, message="%(package)s %(version)s")(self)
        self._sections, self._lacking = sections, lacking
        self._places = {name: place for section in sections.values() for name, place in section.items()}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._places)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self._load(cmd_name) if cmd_name in self._places else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if not (name in self._places or ctx.resilient_parsing):
            if name in self._lacking:
                ctx.fail(f"this is the client alone. For `{name}`, run `pip install .` in a clone of Lawseeker.")
            for similar in difflib.get_close_matches(name, self._places, n=1):
                ctx.fail(f"No such command {name!r}. Did you mean {similar!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._places))
        for heading, section in self._sections.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), self._load(name).get_short_help_str(80)) for name in section])

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except (Unreachable, KeyRefused) as error:
            raise Failure(str(error), NO_DAEMON) from error
        except NOTHING_TO_ASK as error:
            raise Failure(str(error), NO_TRIAL) from error
        except BrokenPipeError:
            raise  # click ends quietly, as a command before `| head` should
        except (LawseekerError, FileError, OSError) as error:
            raise Failure(str(error)) from error
        except KeyboardInterrupt:
            raise Failure("interrupted", INTERRUPTED) from None

    def _load(self, name: str) -> click.Command:
        module, attribute = self._places[name].split(":")
        command: click.Command = getattr(import_module(module), attribute)
        command.params.sort(key=lambda parameter: parameter.name in _LISTED_LAST)
        return command
