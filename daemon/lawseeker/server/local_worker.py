"""A worker in a process of its own on this machine."""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from lawseeker.server import worker_main
from lawseeker.server.worker import Task, Worker, WorkerLost

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


class _Process:
    """One thread for each pipe, so that messages stay in order and the socket's thread never waits on them."""

    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", worker_main.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            start_new_session=True,  # Ctrl-C is for the daemon, which then stops its workers
        )
        assert self._child.stdin and self._child.stdout
        self._tasks: IO[bytes] = self._child.stdin
        self._results: IO[bytes] = self._child.stdout
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self.pid = self._child.pid

    def send(self, message: object) -> None:
        with contextlib.suppress(RuntimeError):  # it has been killed
            self._sender.submit(self._write, message)

    def receive(self) -> asyncio.Future[Any]:
        return asyncio.wrap_future(self._receiver.submit(pickle.load, self._results))

    def kill(self) -> None:
        self._child.kill()
        self._sender.submit(self._tasks.close)
        self._receiver.submit(self._results.close)
        self._receiver.submit(self._child.wait)
        self._sender.shutdown(wait=False)
        self._receiver.shutdown(wait=False)

    def _write(self, message: object) -> None:
        pickle.dump(message, self._tasks)
        self._tasks.flush()


class LocalWorker(Worker):
    _process: _Process | None = None

    async def _attempt(self, task: Task, timeout: float) -> tuple[Any, str | None]:
        try:
            process = self._process = self._process or _Process()
            self.pid = process.pid
            process.send((task.function, task.arguments, task.stop is not None))
            with task.on_stop(lambda: process.send(worker_main.STOP)):
                outcome: tuple[Any, str | None] = await asyncio.wait_for(process.receive(), timeout)
        except TimeoutError:
            raise WorkerLost(f"no result within {timeout:.0f} s") from None
        except EOFError, OSError, pickle.UnpicklingError:
            raise WorkerLost("its process ended, perhaps for lack of memory") from None
        return outcome

    def close(self) -> None:
        super().close()
        if self._process:
            self._process.kill()
        self._process = self.pid = None
