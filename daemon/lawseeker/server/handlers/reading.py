"""What a study has found, and what it was told."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from lawseeker.formula.operators import MAX_GROUPED_LENGTH
from lawseeker.server.changes import Ticket
from lawseeker.server.handlers.arguments import AfterRound, OnStudy
from lawseeker.server.service import Service
from lawseeker.study import views
from lawseeker.study.checking import Cells, Name, Strict, some_inputs
from lawseeker.study.labels import TrialId
from lawseeker.study.ledger import Ledger
from lawseeker.study.store import Selection
from lawseeker.study.study import Study
from lawseeker_client import results
from lawseeker_client.errors import NoModel
from lawseeker_client.protocol import MAX_PAGE
from lawseeker_client.results import Accuracy, Change, Model, Overview, Status, TrialState


class OnOutput(AfterRound, frozen=True, kw_only=True):
    output: Name | None = None


class Predict(OnOutput, frozen=True, kw_only=True):
    points: msgspec.Raw


class FindOptimum(AfterRound, frozen=True, kw_only=True):
    fixed: Cells = msgspec.field(default_factory=dict)


class Program(Strict, frozen=True):
    codes: Annotated[list[int], Meta(max_length=MAX_GROUPED_LENGTH)]
    values: Annotated[list[float], Meta(max_length=MAX_GROUPED_LENGTH)]
    names: Annotated[list[Name], Meta(max_length=MAX_GROUPED_LENGTH)] = msgspec.field(default_factory=list)
    levels: Annotated[list[Name | None], Meta(max_length=MAX_GROUPED_LENGTH)] = msgspec.field(default_factory=list)


class Exports(OnStudy, frozen=True, kw_only=True):
    program: Program
    output: Name | None = None
    accuracy: Accuracy | None = None


class Trials(OnStudy, frozen=True, kw_only=True):
    state: TrialState | None = None
    tag: Name | None = None
    since: Annotated[int, Meta(ge=0, le=2**62)] = 0
    after: TrialId = 0
    limit: Annotated[int, Meta(ge=1, le=MAX_PAGE)] = MAX_PAGE


class History(OnStudy, frozen=True, kw_only=True):
    trial: TrialId


async def status(service: Service, ticket: Ticket, request: AfterRound) -> Status:
    return service.status(await service.searched(request.study, request.wait))


async def models(service: Service, ticket: Ticket, request: OnOutput) -> list[Model]:
    study, output = await _searched_output(service, request)
    return study.findings.outputs[output].models


async def best(service: Service, ticket: Ticket, request: OnOutput) -> Model:
    return _leader(*await _searched_output(service, request))


async def overview(service: Service, ticket: Ticket, request: OnOutput) -> Overview:
    study, output = await _searched_output(service, request)
    found, definition = study.findings.outputs[output], msgspec.to_builtins(study.header.definition)
    next_points = [planned.point for planned in study.plan]
    return Overview(output, definition, service.status(study), found.models, found.front, found.progress, next_points)


async def predict(service: Service, ticket: Ticket, request: Predict) -> msgspec.Raw:
    study, output = await _searched_output(service, request)
    _leader(study, output)
    population, levels = study.findings.populations[output], study.header.definition.levels
    return msgspec.Raw(await service.query("models:predictions", population, levels, bytes(request.points)))


async def optimum(service: Service, ticket: Ticket, request: FindOptimum) -> Any:
    fixed = some_inputs(request.fixed, service.study(request.study).header.definition.levels)
    study = await service.searched(request.study, request.wait)
    return await service.query("points:best_conditions", study.snapshot(), fixed)


async def exports(service: Service, ticket: Ticket, request: Exports) -> Any:
    definition, program = service.study(request.study).header.definition, msgspec.structs.astuple(request.program)
    output = definition.output(request.output)
    return await service.query("models:exports", results.Program(*program), definition.levels, output, request.accuracy)


async def trials(service: Service, ticket: Ticket, request: Trials) -> dict[str, Any]:
    study = service.study(request.study)
    selection = Selection(request.state, request.tag, request.since, request.after, request.limit)
    page = await service.writer.read(
        lambda: views.trials(study, service.store.records(study.header.id, selection)), heavy=len(study.table) > 200
    )
    return {"trials": page, "next": page[-1].id if len(page) == request.limit else None}


async def history(service: Service, ticket: Ticket, request: History) -> list[Change]:
    study = service.study(request.study)
    ledger = Ledger(service.store, study.header)
    steps = await service.writer.read(lambda: service.store.history(study.header.id, ledger.get(request.trial).id))
    return [Change(time, action, views.trials(study, [record])[0]) for time, action, record in steps]


async def _searched_output(service: Service, request: OnOutput) -> tuple[Study, str]:
    output = service.study(request.study).header.definition.output(request.output)
    return await service.searched(request.study, request.wait), output


def _leader(study: Study, output: str) -> Model:
    if found := study.findings.outputs[output].models:
        return found[0]
    advice = "tell it a label first" if study.current else "wait for the round"
    raise NoModel(f"the study {study.header.name!r} has no formula for {output} yet: {advice}")
