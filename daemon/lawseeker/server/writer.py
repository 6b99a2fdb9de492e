"""Takes turns on the store. Changes that arrive together share one commit, and so one wait for the disk."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from typing import Any, NamedTuple

from lawseeker.server.tasks import Tasks
from lawseeker.study.database import storage_errors
from lawseeker.study.store import Store
from lawseeker_client.errors import StorageFailed

log = logging.getLogger(__name__)


class _Change(NamedTuple):
    apply: Callable[[], Any]
    on_disk: Callable[[Any], None] | None
    heavy: bool
    outcome: asyncio.Future[Any]


class Writer:
    """Heavy work goes to a thread. The rest is quicker than the hand-over would be."""

    def __init__(self, store: Store, tasks: Tasks) -> None:
        self._store, self._tasks = store, tasks
        self._turn = asyncio.Lock()
        self._queue: list[_Change] = []
        self._draining: asyncio.Task[None] | None = None
        self.error: str | None = None

    async def read[Result](self, query: Callable[[], Result], *, heavy: bool = False) -> Result:
        with storage_errors("read the store"):
            return await self._in_turn(query, heavy)

    async def write[Result](
        self,
        apply: Callable[[], Result],
        on_disk: Callable[[Result], None] | None = None,
        *,
        heavy: bool = False,
    ) -> Result:
        """Do all of `apply` or none. `on_disk` follows its commit, before any later change is applied."""
        outcome: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append(_Change(apply, on_disk, heavy, outcome))
        if not self._draining or self._draining.done():
            self._draining = self._tasks.start(self._drain(), cancellable=False)
        return await outcome

    async def _in_turn[Result](self, work: Callable[[], Result], heavy: bool) -> Result:
        async with self._turn:
            if not heavy:
                return work()
            running = asyncio.ensure_future(asyncio.to_thread(work))
            try:
                return await asyncio.shield(running)
            finally:
                await asyncio.wait([running])  # a cancelled caller's thread still has the store

    async def _drain(self) -> None:
        while self._queue:
            await self._commit_queue()

    async def _commit_queue(self) -> None:
        batch, self._queue = self._queue, []
        results = await self._in_turn(lambda: self._commit(batch), any(change.heavy for change in batch))
        for change, result in zip(batch, results, strict=True):
            if change.on_disk and not isinstance(result, Exception):
                change.on_disk(result)
            if not change.outcome.cancelled():
                settle = change.outcome.set_exception if isinstance(result, Exception) else change.outcome.set_result
                settle(result)

    def _commit(self, batch: list[_Change]) -> list[Any]:
        """The result or the exception of each change."""
        writes = self._store.writes
        advice = "Nothing was changed: make room on the daemon's disk, then make the call again."
        try:
            with storage_errors("write to the store", advice), self._store.transaction():
                results = [self._attempt(change) for change in batch]
        except StorageFailed as failure:
            if self.error is None:
                log.error("storage_failed", extra={"cause": failure.message})
            self.error = failure.message
            return [StorageFailed(failure.message) for _ in batch]
        if self._store.writes > writes:  # a change that wrote nothing says nothing about the disk
            self.error = None
        return results

    def _attempt(self, change: _Change) -> Any:
        try:
            with self._store.transaction():
                return change.apply()
        except sqlite3.Error:
            raise
        except Exception as refusal:
            return refusal
