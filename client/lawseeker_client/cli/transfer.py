"""Commands that move trials between a study and a file."""

import sys
from pathlib import Path

import click

from lawseeker_client.blocking import Study
from lawseeker_client.cli.options import (
    EXISTING_FILE,
    NEW_FILE,
    Result,
    force_option,
    prints_result,
    schema_of,
    tag_option,
    with_study,
)
from lawseeker_client.cli.reading import Read, reads_tables
from lawseeker_client.cli.terminal import counted, remark
from lawseeker_client.errors import LawseekerError
from lawseeker_client.files.measurements import Measurements, read_measurements
from lawseeker_client.files.problems import name_rows, refuse_if_any
from lawseeker_client.files.worklist import trial_rows
from lawseeker_client.files.writer import check_writable, write_separated, write_table


@click.command()
@prints_result
@with_study
@click.argument("file", type=EXISTING_FILE)
@tag_option
@click.option("--ignore-trials", is_flag=True, help="The file's trial numbers are not this study's.")
@click.option("--again", is_flag=True, help="Add rows even if the same numbers were imported before.")
@reads_tables
def import_table(
    study: Study, file: Path, tags: tuple[str, ...], ignore_trials: bool, again: bool, read: Read
) -> Result:
    """Add the labels in a CSV, TSV or xlsx file.

    The file is old data with a column for each input and output, or a worklist from `ask --output`, in which a
    value may also be 'failed' or 'infeasible'. If any row is wrong nothing is added. Importing twice is safe.

    Example: lawseeker import kinetics plate1.xlsx --tag plate1
    """
    table, schema = read(file), schema_of(study)
    names_trials = not ignore_trials and table.find(schema.extra("trial"), list(schema.units))
    trials = {trial.id: trial for trial in study.trials()} if names_trials else None
    found = read_measurements(table, schema, trials)
    for row in found.rows.values():
        row["tags"] += tags
        if again:
            del row["key"]
    added = _tell(study, table.source, found)
    known = len(found.rows) - added
    _remark_on(found, known, again)
    labels = study.status(wait=False).labels
    counts = {"added": added, "known": known, "unmeasured": len(found.unmeasured), "labels": labels}
    return Result.saying(
        counts, f"Imported {counted(added, 'row')}. Study {study.name} has {counted(labels, 'label')}."
    )


@click.command()
@prints_result
@with_study
@click.option("--output", type=NEW_FILE, help="A .csv, .tsv or .xlsx file.  [default: CSV on standard output]")
@force_option
def export(study: Study, output: Path | None, force: bool) -> Result:
    """Write every trial to a CSV, TSV or xlsx file.

    For the formula as code or LaTeX, see `lawseeker formula`.

    Example: lawseeker export kinetics --output kinetics.xlsx
    """
    trials = study.trials()
    rows = trial_rows(schema_of(study), trials, record=True)
    if output is None:
        return Result(trials, lambda: write_separated(sys.stdout, rows))
    check_writable(output, force)
    write_table(output, rows)
    return Result.saying(trials, f"Wrote {counted(len(trials), 'trial')} to {output}.")


def _tell(study: Study, source: str, found: Measurements) -> int:
    """How many rows were new. The daemon counts rows from 0, and the user as their spreadsheet does."""
    try:
        return study.tell_many(found.rows.values()).added if found.rows else 0
    except LawseekerError as error:
        file_rows = list(found.rows)
        refuse_if_any(source, [f"row {file_rows[index]}: {message}" for index, message in error.rows.items()])
        raise


def _remark_on(found: Measurements, known: int, again: bool) -> None:
    if found.unused_columns:
        remark(f"Left out the columns that the study does not have: {', '.join(found.unused_columns)}.")
    if found.unmeasured:
        remark(f"Left out {name_rows(found.unmeasured)}: no value.")
    if known:
        advice = " To add them all the same, as new replicates or after a retraction, give --again." * (not again)
        remark(f"Left out {counted(known, 'row')} that the study already had.{advice}")
