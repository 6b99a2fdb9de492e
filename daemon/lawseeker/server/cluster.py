"""Workers on a Dask cluster. The cluster is trusted as the daemon's own processes are."""

import asyncio
import contextlib
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lawseeker.server.config import SetupError
from lawseeker.server.worker import SEARCH_WARM_UP, Task, Worker, WorkerLost
from lawseeker.server.worker_main import perform

try:
    import distributed
except ImportError:
    raise SetupError("--scheduler needs Dask: install it with pip install 'dask[distributed]'") from None

_CONNECT_SECONDS = 10
_DISMISS_SECONDS = 1  # after this a hung worker gets no more tasks, though its nanny may take longer to kill it
_KEY_PREFIX = "lawseeker-"


class Cluster:
    """The connection to the scheduler. Dask gives one up for good after a short outage, so this makes another."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._lock = threading.Lock()

    def client(self) -> Any:
        with self._lock:
            if not self._client or self._client.status != "running":
                self.close()
                self._client = distributed.Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
            return self._client

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()


class ClusterWorker(Worker):
    """A place for one task on the cluster. Dask itself moves a task whose worker dies, but not one that hangs."""

    def __init__(self, cluster: Cluster, grace: float) -> None:
        super().__init__(SEARCH_WARM_UP, grace)
        self._cluster = cluster
        self._threads = ThreadPoolExecutor(2)  # one waits for the result, and one sends the signal to stop

    async def _attempt(self, task: Task, timeout: float) -> tuple[Any, str | None]:
        loop, key = asyncio.get_running_loop(), f"{_KEY_PREFIX}{uuid.uuid4().hex}"
        try:
            async with asyncio.timeout(timeout + 2 * _CONNECT_SECONDS):  # the scheduler may hang too
                client = await loop.run_in_executor(self._threads, self._cluster.client)
                stop = distributed.Event(key, client)
                future = client.submit(_perform, task.function, task.arguments, key if task.stop else None, key=key)
                with task.on_stop(lambda: self._threads.submit(_signal, stop, future)):
                    return await loop.run_in_executor(self._threads, _result, future, stop, timeout)
        except Exception as error:  # Dask has an exception for each way to lose a worker or the scheduler
            self._threads = ThreadPoolExecutor(2)  # the old ones may be stuck
            raise WorkerLost(f"the cluster gave no result: {error!r:.200}") from None


@contextlib.contextmanager
def cluster_workers(address: str, count: int | None, grace: float) -> Iterator[list[Worker]]:
    """`count` places, or one for each worker that the cluster has now."""
    with contextlib.closing(Cluster(address)) as cluster:
        try:
            client = cluster.client()
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        yield [ClusterWorker(cluster, grace) for _ in range(count or len(client.nthreads()) or 1)]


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
    except TimeoutError:
        _dismiss_worker_of(future)
        raise
    finally:
        future.cancel()
        stop.clear()  # the scheduler keeps an event for as long as it is set


def _dismiss_worker_of(future: Any) -> None:
    """Restart the worker, or remove it if it has no nanny. One that has other people's tasks may only be busy."""
    client = future.client
    hung = [
        address
        for address, keys in client.processing().items()
        if future.key in keys and all(str(key).startswith(_KEY_PREFIX) for key in keys)
    ]
    future.cancel()
    if hung:  # `Client.restart_workers` would refuse one that has no nanny
        options = {"timeout": _DISMISS_SECONDS, "wait_for_workers": False, "on_error": "return"}
        client.sync(client.scheduler.restart_workers, workers=hung, stimulus_id=future.key, **options)
