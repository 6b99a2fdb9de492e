"""The keys of this user's daemons, and of the clients that they admit."""

import contextlib
import dataclasses
import json
import os
import time
from pathlib import Path
from typing import NamedTuple

import zmq
from zmq.utils import z85

from lawseeker.server.config import SetupError
from lawseeker.server.folders import setup_errors, write_private
from lawseeker_client.keys import OWN_KEY_FILE, Key, key_folder


class Entry(NamedTuple):
    name: str
    public_key: str
    added_at: float


class Identity(NamedTuple):
    server_secret: str
    own: Key  # of the user who runs the daemon


class Keyring:
    """Each admitted key is a file named for it, so a running daemon sees an addition or a revocation at once."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or key_folder()
        self._admitted = self.folder / "admitted"

    def identity(self) -> Identity:
        """The daemon's keys and its user's, which are made on first use."""
        server_file, own_file = self.folder / "server.key", self.folder / OWN_KEY_FILE
        with setup_errors(f"use the key folder {self.folder}"):
            self._admitted.mkdir(0o700, parents=True, exist_ok=True)
            self.folder.chmod(0o700)
            _write_once(server_file, zmq.curve_keypair()[1].decode())
            secret = server_file.read_bytes().strip()
            try:
                server_key = zmq.curve_public(secret).decode()
            except ValueError, zmq.ZMQError:
                raise SetupError(f"{server_file} is damaged: delete it and {OWN_KEY_FILE} to get new keys") from None
            _write_once(own_file, _key_text(_new_key(server_key)))
        own = Key.read(own_file)
        if own.server_key != server_key:
            raise SetupError(f"{own_file} is a key to another daemon: move it, and name it in LAWSEEKER_KEY_FILE")
        return Identity(secret.decode(), own)

    def add(self, name: str, file: Path, address: str | None = None) -> None:
        """Admit a new key, and write all that its client needs to `file`."""
        if not name.strip() or not name.isprintable():
            raise SetupError(f"{name!r} cannot name a key: use printable text")
        if any(entry.name == name for entry in self.entries()):
            raise SetupError(f"there is already a key named {name!r}: revoke it, or choose another name")
        if file.exists():
            raise SetupError(f"{file} already exists: choose another file")
        key = _new_key(self.identity().own.server_key, address)
        with setup_errors(f"write the key file {file}"):
            with open(file, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
                stream.write(_key_text(key))
            write_private(self._file(key.public_key), json.dumps(Entry(name, key.public_key, time.time())._asdict()))

    def entries(self) -> list[Entry]:
        with setup_errors(f"read the keys in {self._admitted}"):
            entries = [Entry(**json.loads(path.read_bytes())) for path in self._admitted.glob("*.json")]
        return sorted(entries, key=lambda entry: entry.added_at)

    def revoke(self, name: str) -> None:
        keys = {entry.name: entry.public_key for entry in self.entries()}
        if name not in keys:
            raise SetupError(f"there is no key named {name!r}: the keys are {', '.join(keys) or 'none'}")
        with setup_errors(f"revoke the key {name!r}"):
            self._file(keys[name]).unlink()

    def admits(self, public_key: str) -> bool:
        return os.path.exists(self._file(public_key))

    def _file(self, public_key: str) -> Path:
        return self._admitted / f"{z85.decode(public_key.encode()).hex()}.json"


def _new_key(server_key: str, address: str | None = None) -> Key:
    public, secret = zmq.curve_keypair()
    return Key(server_key, public.decode(), secret.decode(), address)


def _key_text(key: Key) -> str:
    return json.dumps(dataclasses.asdict(key), indent=2) + "\n"


def _write_once(path: Path, text: str) -> None:
    if not path.exists():
        with contextlib.suppress(FileExistsError):  # another daemon is starting too
            write_private(path, text)
