"""Models for clients: described, evaluated and exported."""

import msgspec
import numpy as np

from lawseeker.fitting.misfit import Accuracy
from lawseeker.fitting.model import Model
from lawseeker.fitting.prediction import predict
from lawseeker.formula.arrays import Ints
from lawseeker.formula.exports import export_all
from lawseeker.formula.exports.latex import to_latex
from lawseeker.formula.formula import Formula
from lawseeker.formula.printer import to_python
from lawseeker.search.population import Population
from lawseeker.study.jobs.points import read_rows
from lawseeker_client import results
from lawseeker_client.errors import BadRequest


def describe(model: Model, names: list[str], output: str, trials: Ints) -> results.Model:
    """`trials` holds the trial of each row of the model's data."""
    formula, errors, accuracy = model.formula, [float(error) for error in model.errors], model.accuracy
    return results.Model(
        output=output,
        formula=to_python(formula, names),
        text=to_python(model.printed, names),
        latex=to_latex(model.printed, names),
        size=formula.size,
        constants=[float(constant) for constant in formula.constants],
        errors=errors,
        covariance=np.array(model.covariance, float).tolist(),
        additive_noise=float(model.noise.additive),
        relative_noise=float(model.noise.relative),
        support=float(model.support),
        description_length=float(model.description_length),
        rmse=float(model.rmse),
        r_squared=float(model.r_squared),
        freedom=int(model.freedom),
        exact=bool(model.exact),
        suspects=trials[list(model.suspects)].tolist(),
        program=results.Program(list(formula.codes), [float(value) for value in formula.values]),
        digits=list(model.digits),
        noise=msgspec.to_builtins(model.noise),
        accuracy=accuracy and results.Accuracy(*accuracy[:4], [list(pair) for pair in accuracy.ranges]),
        misfit=msgspec.to_builtins(model.misfit),
    )


def predictions(checkpoint: bytes, names: list[str], points: bytes) -> bytes:
    """Points and predictions stay packed outside the worker, because there may be very many."""
    columns = predict(Population.from_bytes(checkpoint).models, read_rows(points, names))
    return msgspec.msgpack.encode([results.Prediction(*row) for row in np.column_stack(columns).tolist()])


def accuracy_of(sent: results.Accuracy) -> Accuracy:
    ranges = tuple((low, high) for low, high in sent.ranges)
    return Accuracy(sent.typical, sent.high, sent.worst, sent.is_relative, ranges)


def exports(
    codes: list[int], values: list[float], names: list[str], output: str, accuracy: results.Accuracy | None
) -> dict[str, str]:
    try:
        formula = Formula(bytes(codes), tuple(values))
        if max(formula.columns, default=0) >= len(names) or not np.isfinite(values).all():
            raise ValueError("it has a variable that the study lacks, or a number that is not finite")
        note = accuracy_of(accuracy).note(names) if accuracy else ()
    except ValueError as error:
        raise BadRequest(f"that is not the program of one of this study's models: {error}") from None
    return export_all(formula, names, output, note)
