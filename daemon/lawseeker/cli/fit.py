"""`lawseeker fit`: formulas for a table, with no daemon."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lawseeker.cli.pages import REPORT_FILE
from lawseeker.formula.operators import RESERVED_NAMES
from lawseeker_client.cli.options import EXISTING_FILE, POSITIVE, json_option, tolerance_options
from lawseeker_client.cli.progress import COMPILING, SEARCHING, Progress
from lawseeker_client.cli.reading import Read, reads_tables
from lawseeker_client.cli.terminal import counted, remark, say, show_json, warn
from lawseeker_client.cli.views import show_rivals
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
    models: list[Model]


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--target", metavar="COLUMN", help="The column to explain.  [default: the last with numbers]")
@click.option("--input", "inputs", multiple=True, metavar="COLUMN", help="Repeatable.  [default: all other numbers]")
@click.option("--sigma", metavar="COLUMN", help="The column of the target's standard deviations.")
@click.option("--guess", "guesses", multiple=True, metavar="FORMULA", help="One of your own to fit. Repeatable.")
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
    guesses: tuple[str, ...],
    seconds: float,
    seed: int,
    report: Path | None,
    read: Read,
    as_json: bool,
    **wanted: float | None,
) -> None:
    """Find formulas for a CSV, TSV or xlsx file. Needs no daemon.

    Example: lawseeker fit orbits.csv --target period --seconds 30
    """
    samples = choose_samples(read(file), target, inputs, sigma)
    names = [column.name + "_" * (column.name in RESERVED_NAMES) for column in samples.inputs]
    for note in samples.notes:
        remark(note)
    causes = ", ".join(join_header(name, column.unit) for name, column in zip(names, samples.inputs, strict=True))
    effect = join_header(samples.target.name, samples.target.unit)
    remark(f"Fitting {effect} to {causes}, on {counted(len(samples.labels), 'row')}.")
    found = _search(samples, names, guesses, seconds, seed, wanted)
    outcome = _outcome(samples, found)
    if suspects := outcome.models[0].suspects:
        warn(f"Far from the formula and left out of its fit: {name_rows(suspects)}.")
    if report:
        settings = {"file": file.name, "target": effect, "inputs": causes, "sigma": sigma, "guesses": guesses}
        _write_report(report, file.name, samples, found, settings | wanted | {"seconds": seconds, "seed": seed})
    if as_json:
        show_json(outcome)
        return
    say(f"\n{outcome.target} = {outcome.text}", bold=True)
    say(f"{outcome.message}\n")
    show_rivals(outcome.models)


def _search(
    samples: Samples, names: list[str], guesses: tuple[str, ...], seconds: float, seed: int, wanted: dict[str, Any]
) -> "Fit":
    with Progress("Loading the search", excuse=COMPILING):
        import numpy as np

        from lawseeker import library
        from lawseeker.formula.parser import parse
        from lawseeker.search.rounds import warm_up
        from lawseeker.search.settings import Settings

        warm_up()
    try:
        settings = Settings(guesses=tuple(parse(guess, names, free_constants=True) for guess in guesses))
        with Progress(SEARCHING) as progress:
            return library.fit(
                samples.points,
                samples.labels,
                names=names,
                sigmas=np.array(samples.sigmas, float),
                seconds=seconds,
                seed=seed,
                settings=settings,
                progress=progress.advance,
                **wanted,
            )
    except ValueError as error:
        raise click.ClickException(str(error)) from error


def _outcome(samples: Samples, found: "Fit") -> Outcome:
    import numpy as np

    from lawseeker.study.jobs.models import describe

    target, verdict, names = samples.target.name, found.verdict, list(found.names)
    models = [describe(model, names, target, np.array(samples.row_numbers)) for model in found.population.models]
    best = models[0]
    return Outcome(best.formula, best.text, target, names, len(samples.labels), verdict.state, verdict.message, models)


def _write_report(path: Path, title: str, samples: Samples, found: "Fit", settings: dict[str, Any]) -> None:
    with Progress("Drawing the report"):
        from lawseeker.report.document import write_report
        from lawseeker.report.table import subject_of_fit

        write_report(path, subject_of_fit(title, samples, found, settings))
    remark(f"Wrote {path}.")
