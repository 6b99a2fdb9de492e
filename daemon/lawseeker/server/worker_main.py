"""A worker process. Tasks come pickled on standard input from the daemon that started it, and results go back."""

import os
import pickle
import pkgutil
import queue
import sys
import threading
import traceback
from typing import Any

from lawseeker_client.errors import LawseekerError, WorkerFailed

STOP = "stop"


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
    tasks: queue.SimpleQueue[tuple[str, tuple[Any, ...]]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    while True:
        pickle.dump(perform(*tasks.get()), results)
        results.flush()


def _listen(tasks: queue.SimpleQueue[tuple[str, tuple[Any, ...]]]) -> None:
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
