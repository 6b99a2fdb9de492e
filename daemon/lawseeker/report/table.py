"""A fitted table as the subject of a report. Its rows take the place of trials."""

import math
from typing import Any

import numpy as np

from lawseeker.library import Fit
from lawseeker.report.quantity import Quantity
from lawseeker.report.subject import Result, Subject
from lawseeker.report.trials import Trials
from lawseeker.study.jobs.models import describe
from lawseeker_client.files.samples import Samples
from lawseeker_client.files.writer import Rows
from lawseeker_client.results import Point, Trial


def subject_of_fit(title: str, samples: Samples, fit: Fit, settings: dict[str, Any]) -> Subject:
    """`settings` are those of the fit, seed included."""
    columns = enumerate(zip(fit.names, samples.inputs, strict=True))
    variables = [Quantity(name, column.unit, levels=fit.data.levels.get(at, ())) for at, (name, column) in columns]
    output = Quantity(samples.target.name, samples.target.unit)
    records = list(zip(samples.row_numbers, samples.points, samples.labels, samples.sigmas, strict=True))
    trials = Trials(variables, [output.name])
    trials.update(
        [
            _trial(row, dict(zip(fit.names, point, strict=True)), output.name, label, sigma)
            for row, point, label, sigma in records
        ]
    )
    suspects = frozenset(samples.row_numbers[row] for row in fit.best.suspects)
    population, verdict = fit.population, fit.verdict
    described = [
        describe(model, list(fit.names), output.name, np.array(samples.row_numbers)) for model in population.listed
    ]
    models = [model for model in population.listed if math.isfinite(model.description_length)]
    result = Result(output, verdict.state, verdict.message, models, population.front, suspects, described)

    def rows() -> Rows:
        width = len(variables) + 1 + any(samples.sigmas)
        yield [*(variable.header for variable in variables), output.header, f"{output.name}_sigma"][:width]
        yield from ([*point, label, sigma][:width] for _, point, label, sigma in records)

    return Subject(title, variables, [output], [result], trials, suspects, settings, rows)


def _trial(row: int, point: Point, output: str, label: float, sigma: float | None) -> Trial:
    sigmas = {output: sigma} if sigma else {}
    return Trial(
        "", row, "labelled", point, label, {output: label}, sigmas, False, [], "", None, None, None, None, None
    )
