"""The daemon as a whole."""

import statistics
import time
from collections.abc import Collection

from lawseeker.server.changes import Ticket
from lawseeker.server.service import Service
from lawseeker.study.checking import Name, Strict
from lawseeker.study.views import standard_models
from lawseeker_client.results import Health, StandardModel, Status


class Ping(Strict, frozen=True):
    request: Name | None = None


class Studies(Strict, frozen=True):
    archived: bool = False


async def ping(service: Service, ticket: Ticket, request: Ping) -> dict[str, bool]:
    return {"working": request.request in service.unanswered}


async def studies(service: Service, ticket: Ticket, request: Studies) -> list[Status]:
    listed = (study for study in service.studies.values() if request.archived or study.header.state != "archived")
    return [service.status(study) for study in listed]


async def catalogue(service: Service, ticket: Ticket, request: Strict) -> list[StandardModel]:
    return standard_models()


async def health(service: Service, ticket: Ticket, request: Strict) -> Health:
    scheduler = service.scheduler
    workers = [*scheduler.workers, *service.query_workers]
    return Health(
        uptime_seconds=time.monotonic() - service.started_at,
        studies=len(service.studies),
        workers=len(scheduler.workers),
        ready_workers=sum(worker.ready for worker in scheduler.workers),
        busy_workers=len(scheduler.workers) - len(scheduler.free),
        worker_pids=[worker.pid for worker in workers if worker.pid],
        worker_restarts=sum(worker.restarts for worker in workers),
        waiting_requests=len(service.unanswered) - 1,
        queued_rounds=scheduler.queued,
        rounds=scheduler.rounds,
        queue_seconds=_summary(scheduler.queue_seconds),
        round_seconds=_summary(scheduler.round_seconds),
        storage_error=service.writer.error,
    )


def _summary(seconds: Collection[float]) -> dict[str, float]:
    return {"median": statistics.median(seconds), "max": max(seconds)} if seconds else {}
