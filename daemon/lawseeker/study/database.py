"""The SQLite file: opening it durably, its format version, and copying it while it is in use."""

import contextlib
import sqlite3
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import msgspec

from lawseeker.study.upgrades import untied
from lawseeker_client.errors import StorageFailed

FILE_NAME = "lawseeker.sqlite"
FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"LawS")


@contextlib.contextmanager
def storage_errors(doing: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
        raise StorageFailed(f"cannot {doing}: {error}. {advice}".strip()) from None


def connect(path: Path) -> sqlite3.Connection:
    """Open, upgrade or create the store. A commit on the connection survives a loss of power."""
    with storage_errors(f"open the store {path}"), contextlib.ExitStack() as on_failure:
        path.touch(0o600)  # SQLite gives its log the same mode
        connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        on_failure.callback(connection.close)
        is_new = connection.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,)
        found = FORMAT if is_new else _format_of(connection, path)
        if connection.execute("PRAGMA journal_mode = WAL").fetchone() != ("wal",):
            raise StorageFailed(f"{path} cannot have a write-ahead log: keep the data on a local disk")
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 8000000"
        )
        scripts = ["schema.sql"] if is_new else [f"upgrade_to_{step + 1}.sql" for step in range(found, FORMAT)]
        if scripts:
            changes = "".join(resources.files("lawseeker.study").joinpath(name).read_text() for name in scripts)
            connection.create_function("untied", 1, untied)
            marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            connection.executescript(f"BEGIN; {changes} {marks} COMMIT;")
        on_failure.pop_all()
    return connection


def backup(data_folder: Path, target: Path) -> None:
    """Copy the store, as of one moment, to a new private file. A daemon may be writing to it."""
    source = data_folder / FILE_NAME
    if not source.is_file():
        raise StorageFailed(f"there is no store in {data_folder}: give the daemon's data folder")
    with storage_errors(f"back up to {target}"), contextlib.ExitStack() as on_failure:
        target.touch(0o600, exist_ok=False)
        on_failure.callback(target.unlink)
        with contextlib.closing(sqlite3.connect(source)) as live, contextlib.closing(sqlite3.connect(target)) as copy:
            live.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which opens on read-only media too
        on_failure.pop_all()


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    if connection.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
        raise StorageFailed(f"{path} is not a Lawseeker store: choose another data folder")
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise StorageFailed(f"{path} has format {found}, and this Lawseeker reads up to {FORMAT}: upgrade it")
    return int(found)
