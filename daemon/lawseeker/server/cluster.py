"""Workers on a Dask cluster. The cluster is trusted as the daemon's own processes are."""

import asyncio
import concurrent.futures
import contextlib
import uuid
from collections.abc import Iterator
from typing import Any

from lawseeker.server.config import SetupError
from lawseeker.server.worker import SEARCH_WARM_UP, Task, Worker, WorkerLost
from lawseeker.server.worker_main import perform

try:
    import distributed
except ImportError:
    raise SetupError("--scheduler needs Dask: install it with pip install 'dask[distributed]'") from None

_CONNECT_SECONDS = 10


class ClusterWorker(Worker):
    """A place for one task on the cluster. Dask itself moves a task whose worker dies."""

    def __init__(self, client: Any, grace: float) -> None:
        super().__init__(SEARCH_WARM_UP, grace)
        self._client = client
        self._waiter = concurrent.futures.ThreadPoolExecutor(1)

    async def _attempt(self, task: Task, timeout: float) -> tuple[Any, str | None]:
        loop, name = asyncio.get_running_loop(), f"lawseeker-{uuid.uuid4().hex}"
        stop = distributed.Event(name, self._client)
        try:
            stop_name = name if task.stop else None
            future = self._client.submit(_perform, task.function, task.arguments, stop_name, key=name)
            with task.on_stop(lambda: loop.run_in_executor(None, _signal, stop, future)):
                return await loop.run_in_executor(self._waiter, _result, future, stop, timeout)
        except Exception as error:  # Dask has an exception for each way to lose a worker or the scheduler
            raise WorkerLost(f"the cluster gave no result: {error!r:.200}") from None


@contextlib.contextmanager
def cluster_workers(address: str, count: int | None, grace: float) -> Iterator[list[Worker]]:
    """`count` places, or one for each worker that the cluster has now."""
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with contextlib.closing(client):
        yield [ClusterWorker(client, grace) for _ in range(count or len(client.nthreads()) or 1)]


def _perform(function: str, arguments: tuple[Any, ...], stop_name: str | None) -> tuple[Any, str | None]:
    """Runs on the cluster."""
    return perform(function, (*arguments, distributed.Event(stop_name).is_set) if stop_name else arguments)


def _signal(stop: Any, future: Any) -> None:
    stop.set()
    if future.done():
        stop.clear()


def _result(future: Any, stop: Any, timeout: float) -> tuple[Any, str | None]:
    try:
        outcome: tuple[Any, str | None] = future.result(timeout)
        return outcome
    finally:
        future.cancel()
        stop.clear()  # the scheduler keeps an event for as long as it is set
