"""Handing out trials."""

import time
from collections.abc import Awaitable, Callable
from typing import Annotated

import msgspec
from msgspec import Meta

from lawseeker.server.changes import Ticket
from lawseeker.server.handlers.arguments import AfterRound
from lawseeker.server.service import Service
from lawseeker.study.checking import Cells, Name, all_inputs, some_inputs
from lawseeker.study.record import Planned
from lawseeker.study.study import Study
from lawseeker_client.errors import BudgetSpent, SpaceExhausted, StudyClosed
from lawseeker_client.protocol import MAX_BATCH, MAX_VARIABLES
from lawseeker_client.results import Trial

Count = Annotated[int, Meta(ge=1, le=MAX_BATCH)]
_SECONDS_A_POINT = 1.0  # the slowest strategies run an optimiser for each


class Asking(AfterRound, frozen=True, kw_only=True):
    owner: Name | None = None
    lease: Annotated[float, Meta(gt=0, le=1e9)] | None = None


class Ask(Asking, frozen=True, kw_only=True):
    count: Count = 1
    replicates: Count = 1
    shared: Annotated[tuple[Name, ...], Meta(max_length=MAX_VARIABLES)] = ()
    fixed: Cells = msgspec.field(default_factory=dict)


class AskFrom(Asking, frozen=True, kw_only=True):
    pool: msgspec.Raw
    count: Count = 1


class Offer(Asking, frozen=True, kw_only=True):
    point: Cells


async def ask(service: Service, ticket: Ticket, request: Ask) -> list[Trial]:
    study, count = service.study(request.study), request.count
    fixed = some_inputs(request.fixed, study.header.definition.levels)

    async def choose() -> list[Planned]:
        if fixed or request.shared or request.replicates > 1:
            return _exactly(count, await _batch(service, study, count, fixed, request.shared, request.replicates))
        prefetch = 0 if request.wait else _hurried_asks(service, study)
        if len(study.plan) >= count:
            return study.plan[:count]
        findings, epoch = study.findings, study.plan_epoch
        plan = await _batch(service, study, max(count, prefetch), {}, (), 1)
        if study.findings is findings and study.plan_epoch == epoch:
            study.plan = plan
        return _exactly(count, plan)

    return await _hand_out(service, ticket, request, count, choose)


async def ask_from(service: Service, ticket: Ticket, request: AskFrom) -> list[Trial]:
    study, count = service.study(request.study), request.count

    async def choose() -> list[Planned]:
        arguments = study.snapshot(), count, bytes(request.pool)
        return _exactly(count, await service.query("points:from_pool", *arguments, seconds=count * _SECONDS_A_POINT))

    return await _hand_out(service, ticket, request, count, choose)


async def offer(service: Service, ticket: Ticket, request: Offer) -> list[Trial]:
    study = service.study(request.study)
    point = all_inputs(request.point, study.header.definition.levels)
    return await _hand_out(
        service, ticket, request, 1, lambda: service.query("points:if_worthwhile", study.snapshot(), point)
    )


async def _hand_out(
    service: Service, ticket: Ticket, request: Asking, count: int, choose: Callable[[], Awaitable[list[Planned]]]
) -> list[Trial]:
    """Asks take turns, so that each one's choice knows of the trials of all before it."""
    study, owner, lease = service.study(request.study), request.owner, request.lease
    if earlier := await service.changes.earlier_outcome(ticket):
        return await service.trials(study, earlier.ids)

    def unfinished() -> list[int]:
        if owner is None or isinstance(request, Offer):
            return []
        return [trial for trial, record in study.pending.items() if record.owner == owner][:count]

    if not unfinished():
        _check_allowed(study, count)
        await service.searched(request.study, request.wait)
    async with service.turns[study]:
        if own := unfinished():
            outcome = await service.changes.make(
                study, ticket, lambda ledger: [ledger.renew(each, lease) for each in own]
            )
        else:
            _check_allowed(study, count)
            plan = await choose()
            outcome = await service.changes.make(
                study, ticket, lambda ledger: [ledger.issue(each, owner, lease) for each in plan], bulk=count > 100
            )
    return await service.trials(study, outcome.ids)


async def _batch(service: Service, study: Study, count: int, *options: object) -> list[Planned]:
    seconds = count * _SECONDS_A_POINT
    plan: list[Planned] = await service.query("points:batch", study.snapshot(), count, *options, seconds=seconds)
    return plan


def _hurried_asks(service: Service, study: Study) -> int:
    """Count this ask, and return how many did not wait in the last second: that many are worth planning ahead."""
    times, now = service.hurried_asks[study], time.monotonic()
    times.append(now)
    while times[0] < now - 1:
        times.popleft()
    return len(times)


def _exactly(count: int, plan: list[Planned]) -> list[Planned]:
    if len(plan) < count:
        raise SpaceExhausted(f"only {len(plan)} of the {count} points that were asked for are left: ask for fewer")
    return plan[:count]


def _check_allowed(study: Study, count: int) -> None:
    header, labels, pending = study.header, study.table.states["labelled"], len(study.pending)
    if header.state != "active":
        raise StudyClosed(f"the study {header.name!r} is {header.state}: resume it to ask for points")
    budget = header.definition.budget
    if budget is not None and labels + pending + count > budget:
        raise BudgetSpent(
            f"the budget of {budget} labels has room for {max(budget - labels - pending, 0)} more, with {labels} "
            f"labelled and {pending} pending: raise the budget, or fail the trials that will not be measured"
        )
