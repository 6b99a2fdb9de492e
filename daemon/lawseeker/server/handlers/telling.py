"""Recording, correcting and withdrawing labels."""

from collections.abc import Callable, Iterable
from typing import Annotated

import msgspec
from msgspec import Meta

from lawseeker.server.changes import Ticket
from lawseeker.server.handlers.arguments import OnStudy
from lawseeker.server.service import Service
from lawseeker.study import labels
from lawseeker.study.checking import Name, finite
from lawseeker.study.labels import Label, Note, TrialId
from lawseeker.study.ledger import Ledger
from lawseeker_client.protocol import MAX_ROWS
from lawseeker_client.results import Told, Trial


class Tell(Label, frozen=True, kw_only=True):
    study: Name
    wait: bool = False


class TellMany(OnStudy, frozen=True, kw_only=True):
    rows: Annotated[list[msgspec.Raw], Meta(max_length=MAX_ROWS)]


class Amend(Label, frozen=True, kw_only=True):
    study: Name
    trial: TrialId


class Retract(OnStudy, frozen=True, kw_only=True):
    trial: TrialId
    note: Note | None = None


class Fail(Retract, frozen=True, kw_only=True):
    infeasible: bool = False


class Tagged(OnStudy, frozen=True, kw_only=True):
    tag: Name
    note: Note | None = None


class AmendTagged(Tagged, frozen=True, kw_only=True):
    scale: float = 1.0
    offset: float = 0.0
    output: Name | None = None


async def tell(service: Service, ticket: Ticket, request: Tell) -> list[Trial]:
    outcome = await service.changes.make(
        service.study(request.study), ticket, lambda ledger: [labels.tell(ledger, request)]
    )
    return await service.trials(await service.searched(request.study, request.wait), outcome.ids)


async def tell_many(service: Service, ticket: Ticket, request: TellMany) -> Told:
    study, rows = service.study(request.study), request.rows
    return await service.changes.make(
        study, ticket, lambda ledger: labels.tell_many(ledger, rows), bulk=len(rows) > 100
    )


async def amend(service: Service, ticket: Ticket, request: Amend) -> list[Trial]:
    return await _changed(
        service, ticket, request, lambda ledger: [labels.amend(ledger, ledger.get(request.trial), request)]
    )


async def amend_tagged(service: Service, ticket: Ticket, request: AmendTagged) -> list[Trial]:
    output = service.study(request.study).header.definition.output(request.output)
    line = finite(request.scale, "the scale"), finite(request.offset, "the offset")
    return await _changed(
        service, ticket, request, lambda ledger: labels.rescale(ledger, request.tag, output, *line, request.note)
    )


async def retract(service: Service, ticket: Ticket, request: Retract) -> list[Trial]:
    return await _changed(
        service, ticket, request, lambda ledger: [labels.retract(ledger, ledger.get(request.trial), request.note)]
    )


async def retract_tagged(service: Service, ticket: Ticket, request: Tagged) -> list[Trial]:
    def apply(ledger: Ledger) -> Iterable[int]:
        return (labels.retract(ledger, old, request.note) for old in ledger.tagged_labels(request.tag))

    return await _changed(service, ticket, request, apply)


async def fail(service: Service, ticket: Ticket, request: Fail) -> list[Trial]:
    label = Label(trial=request.trial, note=request.note)
    return await _changed(service, ticket, request, lambda ledger: [labels.fail(ledger, label, request.infeasible)])


async def _changed(
    service: Service, ticket: Ticket, request: OnStudy | Amend, apply: Callable[[Ledger], Iterable[int]]
) -> list[Trial]:
    study = service.study(request.study)
    outcome = await service.changes.make(study, ticket, apply, bulk=isinstance(request, Tagged))
    return await service.trials(study, outcome.ids)
