"""The daemon's running coroutines."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

log = logging.getLogger(__name__)


class Tasks:
    """A fault that escapes a task stops the daemon, whose state it may have left wrong. A restart is always safe."""

    def __init__(self) -> None:
        self.stopping = asyncio.Event()
        self.fault: BaseException | None = None
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, coroutine: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.create_task(coroutine)
        self._running.add(task)
        task.add_done_callback(self._finished)

    async def cancel(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and task.exception():
            self.fault = task.exception()
            log.critical("fault", exc_info=self.fault)
            self.stopping.set()
