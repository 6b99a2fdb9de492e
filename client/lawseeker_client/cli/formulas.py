"""Commands that show and use the formulas of a study."""

from pathlib import Path
from typing import Any

import click

from lawseeker_client.blocking import Client, Study
from lawseeker_client.cli.entries import named_cells
from lawseeker_client.cli.options import (
    EXISTING_FILE,
    Result,
    prints_result,
    schema_of,
    target_option,
    wait_option,
    with_client,
    with_study,
)
from lawseeker_client.cli.reading import Read, reads_tables
from lawseeker_client.cli.terminal import (
    counted,
    number,
    percent,
    remark,
    show_fields,
    show_table,
    warn,
    with_unit,
)
from lawseeker_client.cli.views import describe, show_catalogue, show_leader, show_rivals
from lawseeker_client.files.points import read_points


@click.command()
@prints_result
@with_study
@target_option
@wait_option
def best(study: Study, target: str | None, wait: bool) -> Result:
    """Show the leading formula.

    It is rounded to the digits that the labels support. The JSON's "formula" has them all.

    Example: lawseeker best kinetics
    """
    model = study.best(target, wait=wait)
    verdict = study.status(wait=False).outputs[model.output].message

    def show() -> None:
        show_leader(model)
        remark(verdict)

    return Result(model, show)


@click.command()
@prints_result
@with_study
@target_option
@wait_option
def models(study: Study, target: str | None, wait: bool) -> Result:
    """Show the leading formula, its rivals, and what the labels say of each guess.

    Example: lawseeker models kinetics
    """
    rivals = study.models(target, wait=wait)
    return Result(rivals, lambda: show_rivals(rivals)) if rivals else Result.saying(rivals, "No formulas yet.")


@click.command()
@prints_result
@with_study
@click.option("--as", "language", metavar="LANGUAGE", help="python, numpy, sympy, latex, c, matlab or spreadsheet.")
@click.option("--rank", type=click.IntRange(1), default=1, help="Which of the rivals in `lawseeker models`.")
@target_option
@wait_option
def formula(study: Study, language: str | None, rank: int, target: str | None, wait: bool) -> Result:
    """Write a formula as code, as LaTeX or for a spreadsheet.

    Without --as it is a Python expression, and the JSON has every language.

    Example: lawseeker formula kinetics --as c > rate.c
    """
    rivals = study.models(target, wait=wait)
    if rank > len(rivals):
        raise click.ClickException(f"study {study.name} has {counted(len(rivals), 'formula')} so far")
    sources = {"python": rivals[rank - 1].formula} | study.exports(rivals[rank - 1])
    chosen = (language or "python").lower()
    if chosen not in sources:
        raise click.BadParameter(f"choose from {', '.join(sources)}", param_hint="--as")
    if chosen == "spreadsheet":
        remark(f"It reads {', '.join(study.definition['variables'])} from row 2, in that order from column A.")
    return Result.saying({chosen: sources[chosen]} if language else sources, sources[chosen].rstrip("\n"))


@click.command()
@prints_result
@with_study
@click.argument("inputs", nargs=-1, metavar="[NAME=NUMBER]...")
@click.option("--points", "file", type=EXISTING_FILE, help="Predict for each row of this table.")
@target_option
@wait_option
@reads_tables
def predict(
    study: Study, inputs: tuple[str, ...], file: Path | None, target: str | None, wait: bool, read: Read
) -> Result:
    """Predict a measurement, with its 95% interval.

    Example: lawseeker predict kinetics T=350 c=0.5
    """
    if bool(inputs) == bool(file):
        raise click.UsageError("give either one point, as in T=350 c=0.5, or --points FILE")
    schema = schema_of(study)
    points = read_points(read(file), schema) if file else [named_cells(inputs, schema)]
    if missing := [name for name in schema.variables if inputs and name not in points[0]]:
        raise click.UsageError(f"give {', '.join(missing)} too, as in {missing[0]}=1")
    predicted = list(zip(points, study.predict(points, target, wait=wait), strict=True))
    if outside := [
        name
        for name, variable in schema.variables.items()
        if name not in schema.levels and _leaves(points, name, variable)
    ]:
        warn(f"Outside the study's range of {', '.join(outside)}, the formula and its interval may not hold.")
    headers = [*map(schema.header, [*schema.variables, target or schema.outputs[0]]), "95% from", "to"]
    rows = [[*map(point.get, schema.variables), found.value, found.low, found.high] for point, found in predicted]
    data = [{"point": point, **vars(found)} for point, found in predicted]
    return Result(data if file else data[0], lambda: show_table(headers, rows))


@click.command()
@prints_result
@with_study
@click.option("--fixed", multiple=True, metavar="NAME=NUMBER", help="An input that is given. Repeatable.")
@wait_option
def optimum(study: Study, fixed: tuple[str, ...], wait: bool) -> Result:
    """Show the best conditions for the goal, within its limits.

    Example: lawseeker optimum kinetics --fixed c=0.5
    """
    schema = schema_of(study)
    found = study.optimum(fixed=named_cells(fixed, schema), wait=wait)
    output = study.definition["target"] or schema.outputs[0]
    fields = {
        "conditions": describe(found.point, schema),
        "predicted": describe({output: found.value}, schema),
        "95% interval": with_unit(f"{number(found.low)} to {number(found.high)}", schema.units[output]),
    }
    if study.definition["limits"]:
        fields["limits"] = f"{' and '.join(study.definition['limits'])}, with a chance of {percent(found.chance)}"
    return Result(found, lambda: show_fields(fields))


@click.command()
@prints_result
@with_client
def catalogue(client: Client) -> Result:
    """List the standard models.

    They compete with the search's formulas, and a guess may name one, as in 'dose_response(dose)'.

    Example: lawseeker catalogue
    """
    entries = client.catalogue()
    return Result(entries, lambda: show_catalogue(entries))


def _leaves(points: list[dict[str, float]], name: str, variable: dict[str, Any]) -> bool:
    allowed = variable["values"] or [variable["low"], variable["high"]]
    low, high = min(allowed), max(allowed)
    return not all(low <= point[name] <= high for point in points)
