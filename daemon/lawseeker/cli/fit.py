"""`lawseeker fit`: formulas for a table, with no daemon."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from lawseeker.cli.pages import REPORT_FILE
from lawseeker.fitting.options import NoiseKind
from lawseeker.formula.operators import RESERVED_NAMES
from lawseeker_client.cli import formulas
from lawseeker_client.cli.models import model_options
from lawseeker_client.cli.options import EXISTING_FILE, POSITIVE, Result, json_option, prints_result, tolerance_options
from lawseeker_client.cli.progress import COMPILING, SEARCHING, Progress
from lawseeker_client.cli.reading import Read, reads_tables
from lawseeker_client.cli.terminal import counted, remark, say, show_json, warn
from lawseeker_client.cli.views import show_catalogue, show_leader, show_rivals
from lawseeker_client.files.headers import join_header
from lawseeker_client.files.problems import name_rows
from lawseeker_client.files.samples import Samples, choose_samples
from lawseeker_client.results import Model

if TYPE_CHECKING:
    from lawseeker.library import Fit


@dataclass(frozen=True)
class Outcome:
    """What --json prints. A model's suspects are rows of the file."""

    formula: str
    text: str
    target: str
    variables: list[str]
    rows: int
    verdict: str
    message: str
    identified: bool
    models: list[Model]


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--target", metavar="COLUMN", help="The column to explain.  [default: the last with numbers]")
@click.option(
    "--input", "inputs", multiple=True, metavar="COLUMN", help="Repeatable.  [default: all numbers and groups]"
)
@click.option("--sigma", metavar="COLUMN", help="The column of the target's standard deviations.")
@click.option("--group", "groups", multiple=True, metavar="COLUMN", help="Its numbers name levels. Repeatable.")
@model_options
@click.option("--noise", type=click.Choice(get_args(NoiseKind), case_sensitive=False), default="auto", help="Its kind.")
@click.option("--rises-with", multiple=True, metavar="NAME", help="An input that raises the target. Repeatable.")
@click.option("--falls-with", multiple=True, metavar="NAME", help="One that lowers it.")
@tolerance_options
@click.option("--low", type=float, help="The least that the target can be.")
@click.option("--high", type=float, help="The most that it can be.")
@click.option("--seconds", type=POSITIVE, default=10, help="The longest that the search may take.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the search.")
@click.option("--report", type=REPORT_FILE, metavar="FILE.html", help="Also write the plots, data and settings.")
@reads_tables
@json_option
def fit(
    file: Path,
    target: str | None,
    inputs: tuple[str, ...],
    sigma: str | None,
    groups: tuple[str, ...],
    models: dict[str, Any],
    seconds: float,
    seed: int,
    report: Path | None,
    read: Read,
    as_json: bool,
    **wanted: Any,
) -> None:
    """Find formulas for a CSV, TSV or xlsx file. Needs no daemon.

    Example: lawseeker fit orbits.csv --target period --seconds 30
    """
    samples = choose_samples(read(file), target, inputs, sigma, groups)
    names = [column.name + "_" * (column.name in RESERVED_NAMES) for column in samples.inputs]
    for note in samples.notes:
        remark(note)
    causes = ", ".join(join_header(name, column.unit) for name, column in zip(names, samples.inputs, strict=True))
    effect = join_header(samples.target.name, samples.target.unit)
    remark(f"Fitting {effect} to {causes}, on {counted(len(samples.labels), 'row')}.")
    wanted |= {"only_guesses": models.pop("proposers", None) == []} | models | {"seconds": seconds, "seed": seed}
    found = _search(samples, names, wanted)
    outcome = _outcome(samples, found)
    if suspects := outcome.models[0].suspects:
        warn(f"Far from the formula and left out of its fit: {name_rows(suspects)}.")
    if report:
        settings = {"file": file.name, "target": effect, "inputs": causes, "sigma": sigma}
        _write_report(report, file.name, samples, found, settings | wanted)
    if as_json:
        show_json(outcome)
        return
    say("")
    show_leader(outcome.models[0], bold=True)
    say(f"{outcome.message}\n")
    show_rivals(outcome.models)


@click.command(help=formulas.catalogue.help)
@prints_result
def catalogue() -> Result:
    """Unlike the client's, it needs no daemon."""
    from lawseeker.study.views import standard_models

    return Result(standard_models(), lambda: show_catalogue(standard_models()))


def _search(samples: Samples, names: list[str], wanted: dict[str, Any]) -> Fit:
    with Progress("Loading the search", excuse=COMPILING):
        import numpy as np

        from lawseeker import library
        from lawseeker.search.rounds import warm_up

        warm_up()
    try:
        with Progress(SEARCHING) as progress:
            sigmas = np.array(samples.sigmas, float)
            return library.fit(
                samples.points, samples.labels, names=names, sigmas=sigmas, progress=progress.advance, **wanted
            )
    except ValueError as error:
        raise click.ClickException(str(error)) from error


def _outcome(samples: Samples, found: Fit) -> Outcome:
    import numpy as np

    from lawseeker.study.jobs.models import describe

    target, verdict, names = samples.target.name, found.verdict, list(found.names)
    models = [describe(model, names, target, np.array(samples.row_numbers)) for model in found.population.listed]
    best = models[0]
    return Outcome(best.formula, best.text, target, names, len(samples.labels), *verdict, models)


def _write_report(path: Path, title: str, samples: Samples, found: Fit, settings: dict[str, Any]) -> None:
    with Progress("Drawing the report"):
        from lawseeker.report.document import write_report
        from lawseeker.report.table import subject_of_fit

        write_report(path, subject_of_fit(title, samples, found, settings))
    remark(f"Wrote {path}.")
