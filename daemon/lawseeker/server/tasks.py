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
        self._running: dict[asyncio.Task[Any], bool] = {}  # and whether each may be cancelled

    def start(self, coroutine: Coroutine[Any, Any, Any], *, cancellable: bool = True) -> asyncio.Task[Any]:
        task = asyncio.create_task(coroutine)
        self._running[task] = cancellable
        task.add_done_callback(self._finished)
        return task

    async def end(self) -> None:
        self.stopping.set()
        while self._running:
            for task, cancellable in self._running.items():
                if cancellable:
                    task.cancel()
            await asyncio.wait(list(self._running))

    def _finished(self, task: asyncio.Task[Any]) -> None:
        del self._running[task]
        if not task.cancelled() and task.exception():
            self.fault = task.exception()
            log.critical("fault", exc_info=self.fault)
            self.stopping.set()
