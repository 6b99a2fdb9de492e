"""Commands that create and steer studies."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lawseeker_client.blocking import Client, Study
from lawseeker_client.cli.entries import pairs, typed_number
from lawseeker_client.cli.models import constant_option, model_options, typed_guesses
from lawseeker_client.cli.options import (
    EXISTING_FILE,
    Function,
    Result,
    prints_result,
    schema_of,
    target_option,
    tolerance_options,
    with_client,
    with_study,
)
from lawseeker_client.cli.ranges import format_output, format_range, parse_output, parse_range
from lawseeker_client.cli.terminal import command, counted, exact, remark, say, show_fields, show_table, warn
from lawseeker_client.files.study_file import read_study_file


def _goal(text: str) -> str | float:
    if text.lower() in ("discover", "minimize", "maximize"):
        return text.lower()
    if text[:1].isalpha():
        raise ValueError(f"{text!r} is not one of discover, minimize and maximize, nor a number to reach")
    return typed_number(text)


_STEERING: list[Callable[[Function], Function]] = [
    click.option("--variable", "variables", multiple=True, metavar="NAME=RANGE", help="An input. Repeatable."),
    click.option("--constraint", "constraints", multiple=True, help="Such as 'a + b <= 1'. Repeatable."),
    click.option("--measure", "outputs", multiple=True, metavar="NAME[:unit=UNIT]...", help="An output. Repeatable."),
    tolerance_options,
    model_options,
    click.option("--goal", type=_goal, metavar="GOAL", help="discover, minimize, maximize, or a number to reach."),
    click.option("--target", metavar="NAME", help="The output that the goal is about."),
    click.option("--limit", "limits", multiple=True, help="On an output, such as 'impurity < 0.5'. Repeatable."),
    click.option("--strategy", metavar="NAME", help="How points are chosen."),
    click.option("--budget", type=int, help="The most labels to ask for."),
    click.option("--round-seconds", type=float, help="The longest search after a label."),
    click.option("--idle-seconds", type=float, help="How long the search goes on while no label arrives."),
]


def _steering(function: Function) -> Function:
    for option in reversed(_STEERING):
        function = option(function)
    return function


@click.command()
@click.argument("source", metavar="NAME|FILE.toml")
@_steering
@click.option("--seed", type=int, help="For the choice of points and the search.")
@click.option("--name", help="In place of the name in the file.")
@prints_result
@with_client
def create(client: Client, source: str, variables: tuple[str, ...], outputs: tuple[str, ...], **flags: Any) -> Result:
    """Create a study from flags or a TOML file.

    A RANGE is LOW:HIGH or a list such as 1,2,5 or water,ethanol, followed by any of :log, :integer, :step=NUMBER,
    :unit=UNIT and :observed (recorded but not set). An output takes :unit=, :low=, :high=, :tolerance=,
    :absolute_tolerance=, :noise=, :rises_with= and :falls_with=. Flags override the file. Repeating the command is
    safe.

    \b
    Examples:
      lawseeker create kinetics --variable T=300:400:unit=K --variable c=0.01:2:log --measure rate
      lawseeker create examples/reactor.toml
    """
    from_file = source.lower().endswith(".toml") or (not variables and Path(source).is_file())
    definition: dict[str, Any] = {"name": source, "variables": {}}
    if from_file:
        definition = read_study_file(EXISTING_FILE(source))
    definition |= flags.pop("models") | _given(flags | {"outputs": dict(map(parse_output, outputs))})
    definition["variables"] |= {name: parse_range(text) for name, text in pairs(variables).items()}
    if not definition["variables"]:
        raise click.UsageError("give the study its inputs, as in --variable T=300:400, or name a TOML file")
    study = client.create_study(definition.pop("name"), definition.pop("variables"), **definition)
    labels = study.status(wait=False).labels

    def show_ready() -> None:
        say(f"Study {study.name} is ready, with {counted(labels, 'label')}.")
        _show_definition(study)
        remark(f"Next: {command('label', study.name)}")

    return Result(_described(study), show_ready)


@click.command()
@click.option("--archived", is_flag=True, help="Include archived studies.")
@prints_result
@with_client
def list_studies(client: Client, archived: bool) -> Result:
    """List the studies.

    Example: lawseeker list --archived
    """
    studies = client.studies(archived=archived)
    if not studies:
        return Result.saying(studies, "No studies yet. `lawseeker create --help` shows how to make one.")
    rows = [
        (s.study, s.state, s.labels, s.pending, s.verdict.replace("_", " "), next(iter(s.outputs.values())).best)
        for s in studies
    ]
    return Result(studies, lambda: show_table(("study", "state", "labels", "pending", "verdict", "formula"), rows))


@click.command()
@prints_result
@with_study
def show(study: Study) -> Result:
    """Show a study's variables and options.

    Example: lawseeker show kinetics
    """
    return Result(_described(study), lambda: _show_definition(study))


@click.command()
@prints_result
@with_study
@_steering
@click.option("--no-constraints", is_flag=True, help="Remove every constraint.")
@click.option("--no-limits", is_flag=True, help="Remove every limit.")
@click.option("--no-budget", is_flag=True, help="Remove the budget.")
@click.option("--no-tolerance", is_flag=True, help="Remove the study's tolerance.")
def update(study: Study, variables: tuple[str, ...], outputs: tuple[str, ...], **flags: Any) -> Result:
    """Change the bounds, constraints, tolerance, goal, strategy or budget.

    A variable or an output keeps what you leave out. --constraint, --limit, --guess and --function replace all
    of the old ones.

    Example: lawseeker update kinetics --variable T=320:380 --budget 40
    """
    ranges = {name: parse_range(text) for name, text in pairs(variables).items()}
    removed = [option for option in ("constraints", "limits", "budget", "tolerance") if flags.pop(f"no_{option}")]
    changes = dict.fromkeys(removed + ["absolute_tolerance"] * ("tolerance" in removed))
    changes |= flags.pop("models") | _given(flags | {"variables": ranges, "outputs": dict(map(parse_output, outputs))})
    if not changes:
        raise click.UsageError("say what to change, as in --budget 40")
    study.update(**changes)
    return Result(_described(study), lambda: _show_definition(study))


@click.command(context_settings={"ignore_unknown_options": True})
@prints_result
@with_study
@click.argument("formula", metavar="[NAME=]FORMULA")
@constant_option
@target_option
def guess(study: Study, formula: str, constants: tuple[str, ...], target: str | None) -> Result:
    """Add a model of your own, to be fitted and compared.

    Each name in it that is no variable is one constant, however often it appears.

    Example: lawseeker guess kinetics 'A*c*exp(-E/T)'
    """
    study.guess(typed_guesses([formula], constants)[0], target)
    known = {name.casefold(): name for name in schema_of(study).variables}
    for word in dict.fromkeys(re.findall(r"\b[^\W\d]\w*", formula.rpartition("=")[2])):
        if word.casefold() in known and word not in study.definition["variables"]:
            warn(f"{word} is read as a constant, not as the variable {known[word.casefold()]}.")
    return Result.saying(_described(study), f"{formula} now competes with the other formulas.")


@click.command()
@prints_result
@with_study
def pause(study: Study) -> Result:
    """Stop asking and searching. Labels are still accepted.

    Example: lawseeker pause kinetics
    """
    study.pause()
    return _state(study)


@click.command()
@prints_result
@with_study
def resume(study: Study) -> Result:
    """Go on with a paused or archived study.

    Example: lawseeker resume kinetics
    """
    study.resume()
    return _state(study)


@click.command()
@prints_result
@with_study
def archive(study: Study) -> Result:
    """Put a study away. Nothing is deleted.

    Example: lawseeker archive kinetics
    """
    study.archive()
    return _state(study)


def _state(study: Study) -> Result:
    status = study.status(wait=False)
    return Result.saying(status, f"Study {study.name} is {status.state}.")


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, (), {})}


def _described(study: Study) -> dict[str, Any]:
    return {"study": study.name, **study.definition}


def _guess(output: str, guess: str | dict[str, Any]) -> str:
    if isinstance(guess, str):
        return f"{output} = {guess}"
    ranges = {name: each if isinstance(each, list) else [each] for name, each in guess.get("constants", {}).items()}
    bounds = [f"{name}={':'.join('' if end is None else exact(end) for end in ends)}" for name, ends in ranges.items()]
    return "  ".join([f"{output} = {guess['formula']}", *[f"[{guess.get('name')}]"] * ("name" in guess), *bounds])


def _show_definition(study: Study) -> None:
    schema, definition = schema_of(study), study.definition
    variables = [f"{name}={format_range(variable)}" for name, variable in schema.variables.items()]
    show_fields(
        {
            "variables": variables,
            "outputs": [format_output(name, output) for name, output in definition["outputs"].items()],
            "constraints": definition["constraints"],
            "guesses": [_guess(output, each) for output, guesses in definition["guesses"].items() for each in guesses],
            "functions": [f"{signature} = {text}" for signature, text in definition["functions"].items()],
            "standards": [f"{each['name']} = {each['formula']}" for each in definition["standards"]],
            "search": "only the guesses"
            if not definition["proposers"]
            else None
            if definition["catalogue"]
            else "no catalogue",
        }
        | {key: definition[key] for key in ("tolerance", "absolute_tolerance", "goal", "target", "limits")}
        | {key: definition[key] for key in ("strategy", "budget", "seed", "round_seconds", "idle_seconds")}
    )
