"""The daemon's log: one JSON object a line on standard error."""

import contextlib
import datetime
import json
import logging
import os
import queue
import threading
from collections.abc import Iterator

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message"}
_BACKLOG = 10_000


class _JsonLines(logging.Handler):
    """Writes from its own thread and drops what it cannot write, so that an unread pipe never stops the daemon."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[bytes] = queue.Queue(_BACKLOG)
        self._thread = threading.Thread(target=self._write_lines, daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        time = datetime.datetime.fromtimestamp(record.created, datetime.UTC).isoformat(timespec="milliseconds")
        entry = {"time": time, "level": record.levelname.lower(), "event": record.getMessage()}
        entry |= {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        if record.exc_info:
            entry["traceback"] = logging.Formatter().formatException(record.exc_info)
        self._put(f"{json.dumps(entry, default=str)}\n".encode())

    def finish(self) -> None:
        self._put(b"")
        self._thread.join(timeout=1)

    def _put(self, line: bytes) -> None:
        with contextlib.suppress(queue.Full):
            self._lines.put_nowait(line)

    def _write_lines(self) -> None:
        while line := self._lines.get():
            with contextlib.suppress(OSError):
                os.write(2, line)


@contextlib.contextmanager
def json_logs() -> Iterator[None]:
    """A message is the name of an event, and `extra` holds its fields."""
    handler = _JsonLines()
    logging.getLogger().addHandler(handler)
    logging.getLogger("lawseeker").setLevel(logging.INFO)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        handler.finish()
