"""A line that shows that a long wait is alive. It appears only on a terminal, and leaves no trace."""

import itertools
import os
import sys
import threading
import time
from typing import Self

import click

from lawseeker_client.cli.terminal import clear_line, remark

WAITING = "Waiting for the daemon"
SEARCHING = "Searching for formulas"
COMPILING = "The first search on a machine compiles its code, which takes about a minute."

_BAR_WIDTH = 24
_QUIET_SECONDS = 0.5
_FRAME_SECONDS = 0.1
_EXCUSE_SECONDS = 6.0


class Progress:
    """Turns into a bar once `advance` is called. An `excuse` is printed, even into a pipe, if the wait drags on."""

    def __init__(self, message: str, excuse: str = "") -> None:
        self._message = message
        self._excuse = excuse
        self._share: float | None = None
        self._done = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def advance(self, share: float) -> None:
        self._share = min(max(share, 0.0), 1.0)

    def __enter__(self) -> Self:
        self._painter.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._painter.join()

    def _paint(self) -> None:
        start = time.monotonic()
        if self._done.wait(_QUIET_SECONDS):
            return
        for spinner in itertools.cycle("|/-\\"):
            elapsed = time.monotonic() - start
            if self._excuse and elapsed > _EXCUSE_SECONDS:
                remark(self._excuse)
                self._excuse = ""
            if sys.stderr.isatty():
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                line = f"{self._gauge(spinner)} {elapsed:.0f} s  {self._message}"
                click.echo(f"\r{line[: width - 1]}\x1b[K", err=True, nl=False)
            if self._done.wait(_FRAME_SECONDS):
                clear_line()
                return

    def _gauge(self, spinner: str) -> str:
        if self._share is None:
            return spinner
        return f"[{'#' * round(self._share * _BAR_WIDTH):-<{_BAR_WIDTH}}] {self._share:4.0%}"
