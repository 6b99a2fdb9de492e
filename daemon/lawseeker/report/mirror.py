"""Follows a study through the client, with calls that only read and never wait for a round."""

import dataclasses
import math
import time
from collections.abc import Iterable, Iterator

import msgspec

from lawseeker.fitting.misfit import Misfit
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise
from lawseeker.fitting.specification import Specification
from lawseeker.report.quantity import Quantity
from lawseeker.report.subject import Result, Subject
from lawseeker.report.trials import Trials
from lawseeker.study.jobs.models import accuracy_of, formula_of
from lawseeker_client import Client, results
from lawseeker_client.files.schema import Schema
from lawseeker_client.files.worklist import trial_rows


class Mirror:
    """After the first look, only the trials that changed are fetched. One thread may use it at a time."""

    def __init__(self, client: Client, name: str) -> None:
        self._client, self._name = client, name
        self._trials = Trials([], [])
        self._surprising: set[int] = set()  # suspect when told, and not yet seen by a round
        self._revision = 0
        self._looked_at = float("-inf")

    def look(self, outputs: Iterable[str | None] | None = None) -> Subject:
        """The study now, with the results of `outputs`, by default all. It is valid until the next look."""
        now = time.monotonic()
        study = self._client.study(self._name)
        schema = Schema(study.name, study.definition)
        variables = [_variable(name, schema) for name in schema.variables]
        if self._client.health().uptime_seconds < now - self._looked_at:  # it may have restarted on other data
            self._trials, self._revision = Trials(variables, schema.outputs), 0
            self._surprising.clear()
        overviews = [study.overview(output, wait=False) for output in outputs or schema.outputs]
        status = overviews[-1].status
        changed = study.trials(since=self._revision)
        self._trials.variables = variables  # a group may have gained levels
        self._trials.update(changed)
        self._revision, self._looked_at = status.revision, now
        self._surprising -= {trial.id for trial in changed}
        self._surprising |= {trial.id for trial in changed if trial.suspect} - {*status.suspects}
        if status.current:
            self._surprising.clear()
        suspects = frozenset({*status.suspects, *self._surprising})
        return Subject(
            title=study.name,
            variables=variables,
            outputs=[Quantity(name, schema.units[name]) for name in schema.outputs],
            results=[_result(overview, schema) for overview in overviews],
            trials=self._trials,
            suspects=suspects,
            settings=study.definition,
            rows=lambda: trial_rows(schema, self._marked(suspects), record=True),
            status=status,
            next_point=next(iter(overviews[-1].next_points), None),
        )

    def _marked(self, suspects: frozenset[int]) -> Iterator[results.Trial]:
        """A round changes who is suspect without changing a trial, so the marks of those fetched earlier are stale."""
        for trial in self._trials.all:
            is_suspect = trial.id in suspects
            yield trial if trial.suspect == is_suspect else dataclasses.replace(trial, suspect=is_suspect)


def _variable(name: str, schema: Schema) -> Quantity:
    if name in schema.levels:
        return Quantity(name, levels=schema.levels[name])
    fields = schema.variables[name]
    allowed = sorted(fields["values"] or [fields["low"], fields["high"]])
    return Quantity(name, fields["unit"], allowed, bool(fields["values"]), fields["scale"] == "log")


def _result(overview: results.Overview, schema: Schema) -> Result:
    name = overview.output
    status = overview.status.outputs[name]
    bounds = schema.definition["outputs"][name]
    wanted = Specification(low=bounds["low"], high=bounds["high"])
    fitted = [model for model in overview.models if math.isfinite(model.description_length)]
    models, front = ([_model(model, wanted) for model in group] for group in (fitted, overview.front))
    output, suspects = Quantity(name, schema.units[name]), frozenset(status.suspects)
    return Result(output, status.verdict, status.message, models, front, suspects, overview.models, overview.progress)


def _model(sent: results.Model, wanted: Specification) -> Model:
    """A model that can predict here, which spares the daemon's workers."""
    return Model(
        formula=formula_of(sent.program),
        description_length=sent.description_length,
        noise=msgspec.convert({"additive": sent.additive_noise, "relative": sent.relative_noise} | sent.noise, Noise),
        covariance=tuple(map(tuple, sent.covariance)),
        freedom=sent.freedom,
        exact=sent.exact,
        suspects=(),  # these are rows of the daemon's data; `Result.suspects` has the trials
        rmse=sent.rmse,
        r_squared=sent.r_squared,
        support=sent.support,
        digits=tuple(sent.digits),
        accuracy=accuracy_of(sent.accuracy) if sent.accuracy else None,
        misfit=msgspec.convert(sent.misfit, Misfit | None),
        specification=wanted,
    )
