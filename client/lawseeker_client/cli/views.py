"""Trials and models as people read them."""

import math
from collections.abc import Callable, Mapping, Sequence

from lawseeker_client.cli.terminal import (
    command,
    counted,
    exact,
    number,
    percent,
    r_squared,
    say,
    show_table,
    with_unit,
)
from lawseeker_client.files.schema import Schema
from lawseeker_client.results import Accuracy, Model, Parameter, StandardModel, Status, Trial


def describe(numbers: Mapping[str, float], schema: Schema, write: Callable[[float], str] = number) -> str:
    """'T = 350 K, c = 0.2 mol/L', in the study's order."""
    named = [(name, unit) for name, unit in schema.units.items() if name in numbers]
    return ", ".join(f"{name} = {with_unit(write(numbers[name]), unit)}" for name, unit in named)


def leaders(status: Status) -> list[str]:
    return [f"{name} = {output.best}" for name, output in status.outputs.items() if output.best]


def standing(status: Status) -> str:
    if status.verdict == "too_few_labels":  # its message has the count
        return status.message
    return f"{counted(status.labels, 'label')}. {status.message}"


def how_to_save(study: str, trial: Trial, numbers: Mapping[str, float], sigmas: Mapping[str, float]) -> str:
    """For a measurement that the daemon could not take."""
    words = [f"{name}={exact(value)}" for name, value in numbers.items()]
    words += [f"--sigma={name}={exact(value)}" for name, value in sigmas.items()]
    return f"Trial {trial.id} is not saved. To save it later: {command('tell', study, trial.id, *words)}"


def show_trials(trials: Sequence[Trial], schema: Schema) -> None:
    show_table(["trial", *trial_headers(schema)], [[trial.id, *trial_cells(trial, schema)] for trial in trials])


def trial_headers(schema: Schema) -> list[str]:
    return [*map(schema.header, schema.units), "state", "tags", "note"]


def trial_cells(trial: Trial, schema: Schema) -> list[object]:
    state = "suspect" if trial.suspect else trial.state
    return [*map((trial.point | trial.values).get, schema.units), state, " ".join(trial.tags), trial.note]


def show_catalogue(entries: Sequence[StandardModel]) -> None:
    for entry in entries:
        say(f"{entry.name}({', '.join(entry.variables)}) = {entry.formula}", bold=True)
        say(f"    {entry.about}")


def show_leader(model: Model, *, bold: bool = False) -> None:
    """With a table of its constants, if they have names."""
    say(f"{model.output} = {_titled(model)}", bold=bold)
    if model.program.names:
        _show_parameters(model.parameters)


def show_rivals(models: Sequence[Model]) -> None:
    if models[0].accuracy:
        _show_approximations(models)
    else:
        rows = [
            (rank, percent(each.support), number(each.rmse, 3), r_squared(each.r_squared), each.size, _titled(each))
            for rank, each in enumerate(models, 1)
        ]
        show_table(("rank", "support", "RMSE", "R²", "size", f"formula for {models[0].output}"), rows, right=(1, 2, 3))
    for rank, model in enumerate(models, 1):
        if model.guess:
            say(f"\nGuess {model.guess}, rank {rank}. {model.remark}")
            if rank > 1 and model.parameters and math.isfinite(model.rmse):
                _show_parameters(model.parameters)


def _titled(model: Model) -> str:
    return f"{model.form}  [{model.name}]" if model.name and model.name != model.form else model.form or model.text


def _show_parameters(parameters: Sequence[Parameter]) -> None:
    rows = []
    for each in parameters:
        digits = each.digits
        figures = [number(each.error, 2), *(_end(end, digits) for end in (each.low, each.high))]
        name = f"{each.name}[{each.level}]" if each.level else each.name
        rows.append((f"  {name}", number(each.value, digits), *(figures if each.error else [""] * 3), each.remark))
    show_table(("  constant", "value", "error", "95% from", "to", ""), rows, right=(1, 2, 3, 4))


def _end(value: float, digits: int) -> str:
    return number(value, digits) if math.isfinite(value) else "open"


def _show_approximations(models: Sequence[Model]) -> None:
    rows = [
        (rank, *(_error(size, each) for size in (each.typical, each.high, each.worst)), model.size, model.text)
        for rank, model in enumerate(models, 1)
        if (each := model.accuracy)
    ]
    headers = "rank", "typical error", "95% within", "worst", "size", f"approximation of {models[0].output}"
    show_table(headers, rows, right=(1, 2, 3))


def _error(size: float, accuracy: Accuracy) -> str:
    return f"{number(100 * size, 2)}%" if accuracy.is_relative else number(size, 2)
