"""A worker process. Tasks come pickled on standard input from the daemon that started it, and results go back."""

import contextlib
import gc
import itertools
import os
import pickle
import pkgutil
import queue
import sys
import threading
import traceback
from typing import Any

from lawseeker.server.memory import give_back
from lawseeker_client.errors import LawseekerError, WorkerFailed

STOP = "stop"
_REST_SECONDS = 0.5  # longer than the gap between rounds, which would only take the memory again

_Call = tuple[str, tuple[Any, ...]]


def perform(function: str, arguments: tuple[Any, ...]) -> tuple[Any, str | None]:
    """The function's result or the error for the client, and the traceback of a fault."""
    try:
        return pkgutil.resolve_name(f"lawseeker.study.jobs.{function}")(*arguments), None
    except LawseekerError as error:
        return error, None
    except Exception:
        message = "the computation met a fault. The labels are safe: please report it, with the daemon's log"
        return WorkerFailed(message), traceback.format_exc()


def main() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not corrupt the results
    tasks: queue.SimpleQueue[_Call] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    for done in itertools.count():
        pickle.dump(perform(*_next_task(tasks)), results)
        results.flush()
        if not done:  # what the warm-up loaded stays for good, and would make each collection slow
            gc.collect()
            gc.freeze()


def _next_task(tasks: queue.SimpleQueue[_Call]) -> _Call:
    with contextlib.suppress(queue.Empty):
        return tasks.get(timeout=_REST_SECONDS)
    gc.collect()
    give_back()
    return tasks.get()


def _listen(tasks: queue.SimpleQueue[_Call]) -> None:
    stop = threading.Event()
    try:
        while True:
            message = pickle.load(sys.stdin.buffer)
            if message == STOP:
                stop.set()
            else:
                function, arguments, stoppable = message
                stop = threading.Event()
                tasks.put((function, (*arguments, stop.is_set) if stoppable else arguments))
                del message, arguments
    finally:
        os._exit(0)  # the pipe closes however the daemon ends, and no worker may outlive it


if __name__ == "__main__":
    main()
