"""Private folders and files, and the lock that keeps a second daemon out of a data folder."""

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lawseeker.server.config import SetupError


@contextlib.contextmanager
def setup_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"cannot {doing}: {error}") from None


def write_private(path: Path, text: str) -> None:
    """Create a file that only this user can read, whole or not at all. Raises FileExistsError if there is one."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".") as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Hold a data folder. The system frees the lock however the daemon ends."""
    with setup_errors(f"use the data folder {folder}"):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if all(path.name.startswith("lawseeker.") for path in folder.iterdir()):  # not one that has other uses
            folder.chmod(0o700)
        path = folder / "lawseeker.lock"
        path.touch(0o600)
        lock = sqlite3.connect(path, timeout=1, isolation_level=None)
    with contextlib.closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise SetupError(f"cannot lock {path}: {error}") from None
            raise SetupError(f"another daemon is using {folder}: stop it, or choose another with --data") from None
        yield
