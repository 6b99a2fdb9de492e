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
from lawseeker_client.cli.terminal import command, counted, remark, warn
from lawseeker_client.errors import LawseekerError
from lawseeker_client.files.measurements import Measurements, read_measurements
from lawseeker_client.files.problems import name_rows, refuse_if_any
from lawseeker_client.files.repeats import Doubts, Rows, doubts, recognised
from lawseeker_client.files.worklist import trial_rows
from lawseeker_client.files.writer import check_writable, write_separated, write_table
from lawseeker_client.results import Told


@click.command()
@prints_result
@with_study
@click.argument("file", type=EXISTING_FILE)
@tag_option
@click.option("--ignore-trials", is_flag=True, help="The file's trial numbers are not this study's.")
@click.option("--restore", is_flag=True, help="Bring back the file's rows that were retracted.")
@click.option("--again", is_flag=True, help="Add rows even if the study has the same numbers.")
@reads_tables
def import_table(
    study: Study, file: Path, tags: tuple[str, ...], ignore_trials: bool, restore: bool, again: bool, read: Read
) -> Result:
    """Add the labels in a CSV, TSV or xlsx file.

    The file is old data with a column for each input and output, or a worklist from `ask --output`, in which a
    value may also be 'failed' or 'infeasible'. If any row is wrong nothing is added. Importing twice is safe.

    Example: lawseeker import kinetics plate1.xlsx --tag plate1
    """
    table, schema = read(file), schema_of(study)
    revision = study.status(wait=False).revision
    before = {trial.id: trial for trial in study.trials()}
    found = read_measurements(table, schema, None if ignore_trials else before)
    rows = {number: row | {"tags": [*row["tags"], *tags]} for number, row in found.rows.items()}
    told = _tell(study, table.source, _unkeyed(rows) if again else recognised(rows, before.values()))
    unsettled = doubts(rows, told.ids, before, before | {trial.id: trial for trial in study.trials(since=revision)})
    added = told.added
    if restore:
        withdrawn = {number: rows[number] | {"trial": trial} for number, trial in unsettled.retracted.items()}
        added += _tell(study, table.source, _unkeyed(withdrawn)).added
        unsettled.retracted.clear()
    known = len(rows) - added
    _remark_on(found, known - len(unsettled.retracted) - len(unsettled.differing), again)
    _warn_of(unsettled, study.name)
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


def _tell(study: Study, source: str, rows: Rows) -> Told:
    """The daemon counts rows from 0, and the user as their spreadsheet does."""
    try:
        return study.tell_many(rows.values()) if rows else Told([], 0)
    except LawseekerError as error:
        file_rows = list(rows)
        refuse_if_any(source, [f"row {file_rows[index]}: {message}" for index, message in error.rows.items()])
        raise


def _unkeyed(rows: Rows) -> Rows:
    return {number: row | {"key": None} for number, row in rows.items()}


def _remark_on(found: Measurements, known: int, again: bool) -> None:
    if found.unused_columns:
        remark(f"Left out the columns that the study does not have: {', '.join(found.unused_columns)}.")
    if found.unmeasured:
        remark(f"Left out {name_rows(found.unmeasured)}: no value.")
    if known > 0:
        advice = " For a file of new replicates with the same numbers, give --again." * (not again)
        remark(f"Left out {counted(known, 'row')} that the study already had.{advice}")


def _warn_of(unsettled: Doubts, study: str) -> None:
    if rows := unsettled.retracted:
        warn(f"Left out {name_rows(list(rows))}: imported before and since retracted. To undo that, give --restore.")
    if rows := unsettled.differing:
        row, trial = next(iter(rows.items()))
        warn(
            f"Left out {name_rows(list(rows))}: imported before, and the study has other numbers. "
            f"If the file is right about row {row}: {command('amend', study, trial, 'NAME=NUMBER')}"
        )
    if rows := unsettled.replacing:
        row, trial = next(iter(rows.items()))
        warn(
            f"Added {name_rows(list(rows))} beside an earlier label with the same inputs, which the file lacks. "
            f"If row {row} is a correction: {command('retract', study, trial)}"
        )
