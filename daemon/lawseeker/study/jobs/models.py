"""Models for clients: described, evaluated and exported."""

import msgspec
import numpy as np

from lawseeker.design.remarks import statement
from lawseeker.fitting.estimates import estimates
from lawseeker.fitting.misfit import Accuracy
from lawseeker.fitting.model import Model
from lawseeker.fitting.prediction import predict
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Ints
from lawseeker.formula.exports import export_all
from lawseeker.formula.exports.latex import to_latex
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import symbolic
from lawseeker.formula.parameters import Parameter
from lawseeker.formula.printer import to_form, to_python
from lawseeker.search.population import Population
from lawseeker.study.checking import Levels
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
        size=model.size,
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
        program=_program(formula),
        digits=list(model.digits),
        noise=msgspec.to_builtins(model.noise),
        accuracy=accuracy and results.Accuracy(*accuracy[:4], [list(pair) for pair in accuracy.ranges]),
        misfit=msgspec.to_builtins(model.misfit),
        guess=model.guess,
        name=formula.source.name if formula.source and formula.source.kind != "search" else None,
        form=to_form(model.printed, names),
        parameters=[] if accuracy else [results.Parameter(*each) for each in estimates(model, names)],
        rejected=bool(model.judgement and model.judgement.is_rejected),
        remark=statement(model, names),
        boundaries=[results.Boundary(to_python(each.quantity, names), *each[1:4]) for each in model.boundaries],
    )


def _program(formula: Formula) -> results.Program:
    names, levels = [each.name or "" for each in formula.parameters], [each.level for each in formula.parameters]
    return results.Program(list(formula.codes), [float(value) for value in formula.values], names, levels)


def formula_of(program: results.Program) -> Formula:
    pairs = zip(program.names, program.levels, strict=True)
    return Formula(
        bytes(program.codes), tuple(program.values), tuple(Parameter(name, level=level) for name, level in pairs)
    )


def predictions(checkpoint: bytes, levels: Levels, points: bytes) -> bytes:
    """Points and predictions stay packed outside the worker, because there may be very many."""
    columns = predict(Population.from_bytes(checkpoint).models, read_rows(points, levels))
    return msgspec.msgpack.encode([results.Prediction(*row) for row in np.column_stack(columns).tolist()])


def accuracy_of(sent: results.Accuracy) -> Accuracy:
    ranges = tuple((low, high) for low, high in sent.ranges)
    return Accuracy(sent.typical, sent.high, sent.worst, sent.is_relative, ranges)


def exports(program: results.Program, levels: Levels, output: str, accuracy: results.Accuracy | None) -> dict[str, str]:
    names, groups = list(levels), [column for column, known in enumerate(levels.values()) if known]
    try:
        formula = formula_of(program)
        if max(formula.columns, default=0) >= len(names) or not np.isfinite(program.values).all():
            raise ValueError("it has a variable that the study lacks, or a number that is not finite")
        if op.EQUALS in symbolic(formula, names)[0].codes or not all(
            map(str.isprintable, filter(None, program.levels))
        ):
            raise ValueError("its constants by level are malformed")
        note = accuracy_of(accuracy).note(names) if accuracy else ()
        return export_all(formula, names, output, note, groups)
    except ValueError as error:
        raise BadRequest(f"that is not the program of one of this study's models: {error}") from None
