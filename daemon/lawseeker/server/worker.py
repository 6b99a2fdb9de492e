"""What the daemon needs of a worker, wherever that runs."""

import asyncio
import contextlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from lawseeker_client.errors import LawseekerError, WorkerFailed

log = logging.getLogger(__name__)

ATTEMPTS = 3
WARM_UP_SECONDS = 1200.0  # the first start compiles every kernel
SEARCH_WARM_UP = "warm_up:for_rounds"
QUERY_WARM_UP = "warm_up:for_queries"


class Task(NamedTuple):
    function: str  # "module:name" in lawseeker.study.jobs, which the daemon itself must not import
    arguments: tuple[Any, ...] = ()
    seconds: float = 0.0  # how long it may be expected to take
    stop: asyncio.Future[None] | None = None  # if given, the function's last argument tells whether this is done

    @contextlib.contextmanager
    def on_stop(self, action: Callable[[], object]) -> Iterator[None]:
        def act(_: object) -> None:
            action()

        if self.stop:
            self.stop.add_done_callback(act)
        try:
            yield
        finally:
            if self.stop:
                self.stop.remove_done_callback(act)


class WorkerLost(Exception):
    """The worker died or hung."""


class Worker(ABC):
    """Runs one task at a time. Tasks are pure, so one that is lost with its worker is simply run again."""

    def __init__(self, warm_up: str, grace: float) -> None:
        self._warm_up = Task(warm_up, seconds=WARM_UP_SECONDS)
        self._grace = grace
        self._turn = asyncio.Lock()
        self.ready = False
        self.restarts = 0
        self.pid: int | None = None

    async def run(self, task: Task | None = None) -> Any:
        """Warm up if need be, then run the task. Raises what it raises, if that is a LawseekerError."""
        async with self._turn:
            for _ in range(ATTEMPTS):
                try:
                    if not self.ready:
                        await self._result(self._warm_up)
                        self.ready = True
                    return await self._result(task) if task else None
                except WorkerLost as loss:
                    cause = str(loss)
                    log.warning("worker_lost", extra={"pid": self.pid, "cause": cause})
                    self.restarts += 1
                    self.close()
        raise WorkerFailed(
            f"{ATTEMPTS} workers in a row were lost ({cause}). The labels are safe: see the daemon's log"
        )

    def close(self) -> None:
        """End whatever it is doing. A later task starts it afresh."""
        self.ready = False

    async def _result(self, task: Task) -> Any:
        result, traceback = await self._attempt(task, task.seconds + self._grace)
        if traceback:
            log.error("task_failed", extra={"task": task.function, "traceback": traceback})
        if isinstance(result, LawseekerError):
            raise result
        return result

    @abstractmethod
    async def _attempt(self, task: Task, timeout: float) -> tuple[Any, str | None]:
        """What `worker_main.perform` returns. Raises WorkerLost."""
