"""Runs a user's program for one point, with no shell, and reads its answer."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from typing import IO

import click

from lawseeker_client.cli.entries import Entry, parse_entry
from lawseeker_client.cli.terminal import exact
from lawseeker_client.files.problems import quoted
from lawseeker_client.files.schema import Schema
from lawseeker_client.results import Trial

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_TAIL_BYTES = 8192
_LONGEST_REASON = 300


class RunFailed(Exception):
    """The message is the note for the failed trial."""


class Infeasible(RunFailed):
    """The program said that its point cannot be computed."""


class Simulator:
    """`measure` may be called from several threads at once."""

    def __init__(self, command: Sequence[str], schema: Schema, timeout: float | None) -> None:
        used = {name for word in command for name in _PLACEHOLDER.findall(word)}
        if missing := [f"{{{name}}}" for name in schema.controlled if name not in used]:
            raise click.UsageError(f"the command must take every input, and it has no {', '.join(missing)}")
        self._command, self._schema, self._timeout = command, schema, timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def measure(self, trial: Trial) -> Entry:
        numbers = {"trial": trial.id} | trial.point
        filled = [
            _PLACEHOLDER.sub(lambda match: exact(numbers[match[1]]) if match[1] in numbers else match[0], word)
            for word in self._command
        ]
        # Not pipes: a talkative program then fills no memory, and a child that it leaves behind blocks nothing.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            if code := self._execute(filled, output, errors):
                cause = f"exit code {code}" if code > 0 else f"killed by signal {-code}"
                reason = _last_line(errors)[:_LONGEST_REASON]
                raise RunFailed("interrupted" if self._stopped else f"{cause}: {reason}".removesuffix(": "))
            return self._parse(_last_line(output))

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._running:
                _kill(process)

    def _execute(self, arguments: list[str], output: IO[bytes], errors: IO[bytes]) -> int:
        with self._lock:
            if self._stopped:
                raise RunFailed("interrupted")
            try:
                process = subprocess.Popen(
                    arguments, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
                )
            except OSError as error:
                raise RunFailed(f"could not start: {error}") from error
            self._running.add(process)
        try:
            return process.wait(self._timeout)
        except subprocess.TimeoutExpired:
            _kill(process)
            process.wait()
            raise RunFailed(f"no result within {self._timeout:g} s") from None
        finally:
            with self._lock:
                self._running.remove(process)

    def _parse(self, line: str) -> Entry:
        if line.lower() == "infeasible":
            raise Infeasible("infeasible")
        try:
            entry = parse_entry(self._words(line), self._schema)
        except (click.UsageError, ValueError) as error:
            raise RunFailed(f"cannot read the last line printed, {quoted(line)}: {error}") from None
        if not entry.values:
            raise RunFailed(f"printed no value for {', '.join(self._schema.outputs)}")
        return entry

    def _words(self, line: str) -> list[str]:
        """An output that has no value does not take the others with it."""
        missing = {f"{output}={word}" for output in self._schema.outputs for word in ("nan", "NaN", "-nan")}
        if line.startswith("{"):
            given = json.loads(line)
            words = [f"{name}={given[name]}" for name in self._schema.units if given.get(name) is not None]
        elif re.search("[0-9],[0-9]", line):
            raise ValueError("a comma between digits may be a decimal mark or separate two numbers")
        else:
            fortran_free = re.sub(r"(?<![\w.])([0-9.]+)[dD](?=[-+]?[0-9])", r"\1e", line)
            words = re.sub(r"\s*=\s*", "=", fortran_free).replace(",", " ").split()
        return [word for word in words if word not in missing]


def _last_line(stream: IO[bytes]) -> str:
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return ["", *stream.read().decode(errors="replace").strip().splitlines()][-1].strip()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Ends whatever the program has started, too."""
    if sys.platform == "win32":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
