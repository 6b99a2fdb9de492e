"""Commands that get points to measure."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from lawseeker_client.blocking import Study
from lawseeker_client.cli.entries import named_cells
from lawseeker_client.cli.options import (
    EXISTING_FILE,
    NEW_FILE,
    Result,
    force_option,
    prints_result,
    schema_of,
    wait_option,
    with_study,
)
from lawseeker_client.cli.reading import Read, reads_tables
from lawseeker_client.cli.terminal import command, counted, exact, remark, say, show_table
from lawseeker_client.cli.views import describe
from lawseeker_client.files.points import read_points
from lawseeker_client.files.schema import Schema
from lawseeker_client.files.worklist import trial_rows
from lawseeker_client.files.writer import check_writable, write_table
from lawseeker_client.protocol import MAX_BATCH
from lawseeker_client.results import Trial

_owner_option = click.option("--owner", metavar="NAME", help="Who asks. An owner gets their pending trials back.")
_lease_option = click.option("--lease", type=float, metavar="SECONDS", help="How long a trial counts as pending.")


@click.command()
@prints_result
@with_study
@click.option(
    "--batch", type=click.IntRange(1, MAX_BATCH), metavar="N", help="Ask for N trials. The JSON is then a list."
)
@click.option("--output", type=NEW_FILE, help="Write a worklist (.csv, .tsv or .xlsx) to fill in and import.")
@force_option
@click.option("--replicates", default=1, help="How often each point appears in the batch.")
@click.option("--shared", multiple=True, metavar="NAME", help="An input with one value for the batch. Repeatable.")
@click.option("--fixed", multiple=True, metavar="NAME=NUMBER", help="An input that is given this time. Repeatable.")
@_owner_option
@_lease_option
@wait_option
@click.option("--pool", type=EXISTING_FILE, help="Choose among the rows of this table.")
@reads_tables
def ask(
    study: Study,
    batch: int | None,
    output: Path | None,
    force: bool,
    replicates: int,
    shared: tuple[str, ...],
    fixed: tuple[str, ...],
    pool: Path | None,
    read: Read,
    **terms: Any,
) -> Result:
    """Get the next point to measure, or a batch of them.

    \b
    Examples:
      lawseeker ask kinetics
      lawseeker ask kinetics --batch 96 --shared T --output plate1.xlsx
      lawseeker ask kinetics --batch 8 --pool stock.csv
    """
    schema, count = schema_of(study), 1 if batch is None else batch
    if output:
        check_writable(output, force)
    if pool and (shared or fixed or replicates != 1):
        raise click.UsageError("a pool's rows are taken as they are, without --shared, --fixed or --replicates")
    file_rows: list[int] = []
    if pool:
        table = read(pool)
        trials, file_rows = study.ask_from(read_points(table, schema), count, **terms), table.row_numbers
    else:
        given = named_cells(fixed, schema)
        trials = study.ask_batch(count, replicates=replicates, shared=shared, fixed=given, **terms)
    data = trials[0] if batch is None else trials
    if output:
        listed = [_with_origin(trial, pool, file_rows) for trial in trials] if pool else trials
        write_table(output, trial_rows(schema, listed, record=False))
        remark(f"Fill in {', '.join(schema.outputs)}, then: {command('import', study.name, output)}")
        return Result.saying(data, f"Wrote {counted(len(trials), 'trial')} to {output}.")
    return Result(data, lambda: _show_points(trials, schema, file_rows))


@click.command()
@prints_result
@with_study
@click.argument("inputs", nargs=-1, required=True, metavar="NAME=NUMBER...")
@_owner_option
@_lease_option
@wait_option
def offer(study: Study, inputs: tuple[str, ...], **terms: Any) -> Result:
    """Ask whether a point that has come along is worth measuring.

    If it is, it becomes a pending trial. If not, the JSON is null.

    Example: lawseeker offer kinetics T=352 c=0.4
    """
    schema = schema_of(study)
    trial = study.offer(named_cells(inputs, schema), **terms)
    if trial is None:
        return Result.saying(None, "Not worth measuring.")
    return Result.saying(trial, f"Worth measuring, as trial {trial.id}: {describe(trial.point, schema, exact)}")


def _with_origin(trial: Trial, pool: Path, file_rows: list[int]) -> Trial:
    """So that whoever holds the worklist can find the sample."""
    return trial if trial.row is None else replace(trial, note=f"row {file_rows[trial.row]} of {pool.name}")


def _show_points(trials: list[Trial], schema: Schema, file_rows: list[int]) -> None:
    # With every digit, because a label is recorded for the exact point.
    if len(trials) == 1 and not file_rows:
        say(f"Trial {trials[0].id}: {describe(trials[0].point, schema, exact)}")
        remark(f"Next: {command('tell', schema.study, trials[0].id, 'VALUE')}")
        return
    names = [name for name in schema.variables if all(name in trial.point for trial in trials)]
    rows: list[list[object]] = [[trial.id, *(exact(trial.point[name]) for name in names)] for trial in trials]
    if file_rows:
        for row, trial in zip(rows, trials, strict=True):
            row.append(None if trial.row is None else file_rows[trial.row])
    show_table(["trial", *map(schema.header, names), *["row in the pool"] * bool(file_rows)], rows)
