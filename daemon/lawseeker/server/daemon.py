"""Starts a daemon's parts, and stops them in the opposite order."""

import asyncio
import contextlib
import logging
import os
import signal
from collections.abc import Callable

import zmq.asyncio

from lawseeker.server.config import Config, SetupError, default_workers
from lawseeker.server.dispatcher import Dispatcher
from lawseeker.server.folders import claim
from lawseeker.server.gate import Gate
from lawseeker.server.keyring import Keyring
from lawseeker.server.local_worker import LocalWorker
from lawseeker.server.logs import json_logs
from lawseeker.server.scheduler import Scheduler
from lawseeker.server.service import Service
from lawseeker.server.tasks import Tasks
from lawseeker.server.worker import QUERY_WARM_UP, SEARCH_WARM_UP, Worker
from lawseeker.study.database import storage_errors
from lawseeker.study.store import Store
from lawseeker_client.errors import WorkerFailed

log = logging.getLogger(__name__)

_TIDY_SECONDS = 0.5


def serve(config: Config, on_ready: Callable[[str], None]) -> None:
    """Serve until SIGINT or SIGTERM. `on_ready` gets the address once requests are answered."""
    if config.workers is not None and config.workers < 1:
        raise SetupError(f"a daemon needs at least one worker, not {config.workers}")
    with json_logs(), claim(config.data), asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(_serve(config, on_ready))


async def _serve(config: Config, on_ready: Callable[[str], None]) -> None:
    loop, tasks = asyncio.get_running_loop(), Tasks()
    async with contextlib.AsyncExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            before = signal.signal(number, lambda *_: loop.call_soon_threadsafe(tasks.stopping.set))
            stack.callback(signal.signal, number, before)
        context = zmq.asyncio.Context()
        stack.callback(context.destroy, linger=0)
        gate = stack.enter_context(contextlib.closing(Gate(context, config, Keyring())))
        searchers = _search_workers(config, stack)
        queriers: list[Worker] = [LocalWorker(QUERY_WARM_UP, config.worker_timeout) for _ in searchers[::2]]
        for worker in (*searchers, *queriers):
            stack.callback(worker.close)
        with storage_errors(f"read the store in {config.data}", "Restore it from a backup."):
            store = stack.enter_context(contextlib.closing(Store(config.data)))
            service = Service(store, Scheduler(searchers, tasks), queriers, tasks)
        stack.push_async_callback(tasks.end)
        stack.push_async_callback(service.tidy)
        for worker in (*searchers, queriers[0]):
            tasks.start(_warm_up(worker))
        for duty in (gate.authenticate(), gate.listen(Dispatcher(gate, service, tasks).accept), _keep_tidy(service)):
            tasks.start(duty)
        on_ready(gate.address)
        log.info("started", extra={"address": gate.address, "data": config.data, "pid": os.getpid()})
        await tasks.stopping.wait()
    log.info("stopped")
    if tasks.fault:
        raise tasks.fault


def _search_workers(config: Config, stack: contextlib.AsyncExitStack) -> list[Worker]:
    if config.scheduler:
        from lawseeker.server.cluster import cluster_workers  # Dask is an extra

        return stack.enter_context(cluster_workers(config.scheduler, config.workers, config.worker_timeout))
    return [LocalWorker(SEARCH_WARM_UP, config.worker_timeout) for _ in range(config.workers or default_workers())]


async def _warm_up(worker: Worker) -> None:
    with contextlib.suppress(WorkerFailed):  # the log has it, and so will the first caller that needs this worker
        await worker.run()


async def _keep_tidy(service: Service) -> None:
    while True:
        await asyncio.sleep(_TIDY_SECONDS)
        await service.tidy()
