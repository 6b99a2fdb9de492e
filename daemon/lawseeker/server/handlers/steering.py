"""Creating a study and changing its course."""

from collections.abc import Callable
from typing import Any

import msgspec

from lawseeker.formula import catalogue
from lawseeker.formula.catalogue import Text
from lawseeker.server.changes import Ticket
from lawseeker.server.handlers.arguments import OnStudy
from lawseeker.server.service import Service
from lawseeker.study.checking import Name
from lawseeker.study.definition import Definition, changes_findings, define, differences, revise, unpack
from lawseeker.study.ledger import Ledger
from lawseeker.study.store import Header
from lawseeker.study.study import Study
from lawseeker_client.errors import BadRequest, Conflict, LimitExceeded
from lawseeker_client.protocol import MAX_STUDIES
from lawseeker_client.results import StudyState


class CreateStudy(OnStudy, frozen=True, kw_only=True):
    definition: msgspec.Raw


class UpdateStudy(OnStudy, frozen=True, kw_only=True):
    changes: msgspec.Raw


class Guess(OnStudy, frozen=True, kw_only=True):
    formula: Text | catalogue.Guess
    output: Name | None = None


class SetState(OnStudy, frozen=True, kw_only=True):
    state: StudyState


async def create_study(service: Service, ticket: Ticket, request: CreateStudy) -> dict[str, Definition]:
    """A script that created a study still resumes it after someone has changed it."""
    name, definition = request.study, define(unpack(request.definition))
    if name != name.strip() or not name.isprintable():
        raise BadRequest(f"{name!r} cannot name a study: use printable text with no space at either end")
    if name not in service.studies:
        await _create(service, name, definition)
    header = service.study(name).header
    if definition not in (header.original, header.definition):
        found = min(differences(header.definition, definition), differences(header.original, definition), key=len)
        raise Conflict(
            f"the study {name!r} already exists with another definition: {'; '.join(found[:10])}. "
            "Open it as it is, update it, or choose another name"
        )
    return {"definition": header.definition}


async def open_study(service: Service, ticket: Ticket, request: OnStudy) -> dict[str, Definition]:
    return {"definition": service.study(request.study).header.definition}


async def update_study(service: Service, ticket: Ticket, request: UpdateStudy) -> dict[str, Definition]:
    changes = unpack(request.changes)
    return await _redefine(service, ticket, service.study(request.study), lambda _: changes)


async def guess(service: Service, ticket: Ticket, request: Guess) -> dict[str, Definition]:
    def with_guess(definition: Definition) -> dict[str, Any]:
        output = definition.output(request.output)
        by_name = {_name_of(each): each for each in (*definition.guesses.get(output, ()), request.formula)}
        return {"guesses": msgspec.to_builtins(definition.guesses | {output: list(by_name.values())})}

    return await _redefine(service, ticket, service.study(request.study), with_guess)


async def set_state(service: Service, ticket: Ticket, request: SetState) -> None:
    study = service.study(request.study)
    async with service.turns[study]:
        await _save_header(service, ticket, study, lambda header: header._replace(state=request.state))


def _name_of(guess: str | catalogue.Guess) -> str:
    return guess if isinstance(guess, str) else guess.name or guess.formula


async def _create(service: Service, name: str, definition: Definition) -> None:
    async with service.creating:
        if name in service.studies:
            return
        if len(service.studies) >= MAX_STUDIES:
            raise LimitExceeded(f"a daemon holds at most {MAX_STUDIES:,} studies: serve another data folder")
        await service.query("setup:check", definition)
        header = await service.writer.write(lambda: service.store.add_study(name, definition))
        service.add(Study(service.store, header))


async def _redefine(
    service: Service, ticket: Ticket, study: Study, changes: Callable[[Definition], dict[str, Any]]
) -> dict[str, Definition]:
    async with service.turns[study]:
        if not await service.changes.earlier_outcome(ticket):
            old = study.header.definition
            new = revise(old, changes(old))
            await service.query("setup:check", new)
            await _save_header(service, ticket, study, lambda header: header.redefined(new))
    return {"definition": study.header.definition}


async def _save_header(service: Service, ticket: Ticket, study: Study, change: Callable[[Header], Header]) -> None:
    def apply(ledger: Ledger) -> list[int]:
        header = change(ledger.header)
        if changes_findings(ledger.header.definition, header.definition):
            header = header._replace(stamp=ledger.store.stamp())
        ledger.new_header = header
        return []

    await service.changes.make(study, ticket, apply)
