"""Commands that record and correct labels."""

from typing import Any

import click

from lawseeker_client.blocking import Study
from lawseeker_client.cli.entries import parse_entry, parse_values
from lawseeker_client.cli.options import (
    Result,
    TakesNumbers,
    note_option,
    prints_result,
    schema_of,
    tag_option,
    target_option,
    with_study,
)
from lawseeker_client.cli.terminal import command, counted, exact, warn
from lawseeker_client.cli.views import describe
from lawseeker_client.results import Trial

_numbers_argument = click.argument("numbers", nargs=-1, required=True, metavar="[NAME=]NUMBER...")
_sigma_option = click.option(
    "--sigma", "sigmas", multiple=True, metavar="[NAME=]NUMBER", help="The value's standard deviation."
)
_tagged_option = click.option("--tagged", metavar="TAG", help="Every label with this tag, in place of TRIAL.")


@click.command(cls=TakesNumbers)
@prints_result
@with_study
@click.argument("trial", type=int)
@_numbers_argument
@_sigma_option
@tag_option
@note_option
def tell(study: Study, trial: int, numbers: tuple[str, ...], sigmas: tuple[str, ...], **remarks: Any) -> Result:
    """Record the value that was measured for a trial.

    Name the outputs if there are several, and any input that was not as asked.

    \b
    Examples:
      lawseeker tell kinetics 7 0.0314
      lawseeker tell kinetics 8 rate=0.052 purity=97 T=351.2 --tag plate1
    """
    return _recorded(study, study.tell(trial, **_label(study, numbers, sigmas), **remarks))


@click.command(cls=TakesNumbers)
@prints_result
@with_study
@_numbers_argument
@_sigma_option
@tag_option
@note_option
def observe(study: Study, numbers: tuple[str, ...], sigmas: tuple[str, ...], **remarks: Any) -> Result:
    """Record a measurement that nobody asked for.

    Example: lawseeker observe kinetics T=298 c=1 rate=0.0021
    """
    return _recorded(study, study.observe(**_label(study, numbers, sigmas), **remarks))


@click.command(cls=TakesNumbers)
@prints_result
@with_study
@click.argument("trial", type=int, required=False)
@click.argument("numbers", nargs=-1, metavar="[[NAME=]NUMBER]...")
@_sigma_option
@tag_option
@note_option
@_tagged_option
@click.option("--scale", default=1.0, help="With --tagged: multiply each label by this,")
@click.option("--offset", default=0.0, help="then add this.")
@target_option
def amend(
    study: Study,
    trial: int | None,
    numbers: tuple[str, ...],
    sigmas: tuple[str, ...],
    tags: tuple[str, ...],
    note: str | None,
    tagged: str | None,
    scale: float,
    offset: float,
    target: str | None,
) -> Result:
    """Correct a label, or rescale all that have a tag.

    NAME=- withdraws one output of several.

    \b
    Examples:
      lawseeker amend kinetics 7 0.0341 --note 'digits swapped'
      lawseeker amend kinetics --tagged plate1 --scale 1000
    """
    rescaled, edited = (scale, offset) != (1, 0), numbers or sigmas or tags
    if tagged and rescaled and trial is None and not edited:
        amended = study.amend_tagged(tagged, scale=scale, offset=offset, output=target, note=note)
        return Result.saying(amended, f"Amended {counted(len(amended), 'label')}.")
    if trial is None or tagged or rescaled or target or not (edited or note):
        raise click.UsageError("give either a TRIAL and what to correct, or --tagged with --scale or --offset")
    return _recorded(study, study.amend(trial, **_label(study, numbers, sigmas), tags=tags, note=note))


@click.command()
@prints_result
@with_study
@click.argument("trial", type=int, required=False)
@_tagged_option
@note_option
def retract(study: Study, trial: int | None, tagged: str | None, note: str | None) -> Result:
    """Withdraw a label, or all that have a tag.

    The history stays, and the trial can be told again.

    Example: lawseeker retract kinetics --tagged plate1 --note 'wrong buffer'
    """
    if tagged and trial is None:
        retracted = study.retract_tagged(tagged, note=note)
        return Result.saying(retracted, f"Retracted {counted(len(retracted), 'label')}.")
    if tagged or trial is None:
        raise click.UsageError("give either a TRIAL or --tagged")
    return Result.saying(study.retract(trial, note=note), f"Retracted trial {trial}.")


@click.command()
@prints_result
@with_study
@click.argument("trial", type=int)
@click.option("--infeasible", is_flag=True, help="The point itself cannot be measured: avoid its region.")
@note_option
def fail(study: Study, trial: int, infeasible: bool, note: str | None) -> Result:
    """Give up on a trial.

    Example: lawseeker fail kinetics 9 --infeasible --note 'boils over'
    """
    outcome = "is infeasible, and its region will be avoided" if infeasible else "failed, and may be asked for again"
    return Result.saying(study.fail(trial, infeasible, note=note), f"Trial {trial} {outcome}.")


def _label(study: Study, numbers: tuple[str, ...], sigmas: tuple[str, ...]) -> dict[str, Any]:
    schema = schema_of(study)
    missing = {output: None for output in schema.outputs if f"{output}=-" in numbers}
    point, values = parse_entry([word for word in numbers if word.removesuffix("=-") not in missing], schema)
    deviations = parse_values(
        sigmas, schema, list(values) if len(values) == 1 and "=" not in "".join(sigmas) else schema.outputs
    )
    return {"value": missing | values or None, "sigma": deviations or None, "point": point or None}


def _recorded(study: Study, trial: Trial) -> Result:
    if trial.suspect:
        warn(f"This is far from what was expected. If it is a slip: {command('amend', study.name, trial.id, 'VALUE')}")
    schema = schema_of(study)
    measured = f"{describe(trial.values, schema, exact)} at {describe(trial.point, schema)}"
    return Result.saying(trial, f"Saved trial {trial.id}: {measured}")
