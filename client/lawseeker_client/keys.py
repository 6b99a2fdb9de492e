"""Where a client finds its daemon and the key that lets it in."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from zmq.utils import z85

from lawseeker_client.errors import BadRequest, KeyRefused
from lawseeker_client.protocol import DEFAULT_ADDRESS

NO_KEY = "none"  # in place of a key file, for another user's open daemon
OWN_KEY_FILE = "client.key"


def key_folder() -> Path:
    """The private folder where this user's daemons keep their keys."""
    configuration = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return Path(os.environ.get("LAWSEEKER_KEYS") or configuration / "lawseeker")


def open_marker(folder: Path, address: str) -> Path:
    """The file by which this user's daemon says that it serves a local address with no authentication.

    A client never drops its key because a peer asks it to: that peer could be a stranger.
    """
    return folder / f"open-{address.replace('localhost', '127.0.0.1').encode().hex()}"


@dataclass(frozen=True)
class Key:
    """The contents of a key file. Keys are CURVE keys in Z85."""

    server_key: str
    public_key: str
    secret_key: str = field(repr=False)
    address: str | None = None

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            key = cls(**json.loads(path.read_bytes()))
            if any(len(z85.decode(part.encode())) != 32 for part in (key.server_key, key.public_key, key.secret_key)):
                raise ValueError("a key has 40 characters")
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise KeyRefused(f"cannot use the key file {path} ({error}): make one with `lawseeker keys add`") from None
        return key


class Destination:
    """An address and a key, each taken from the argument, else the environment, else the default."""

    def __init__(self, address: str | None, key_file: str | os.PathLike[str] | None) -> None:
        self._key_file = key_file or os.environ.get("LAWSEEKER_KEY_FILE")
        given = self.key() if self._key_file else None
        self.address = address or os.environ.get("LAWSEEKER_ADDRESS") or (given and given.address) or DEFAULT_ADDRESS
        if not self.address.startswith(("tcp://", "ipc://")):
            raise BadRequest(f"{self.address!r} is not an address: write it like {DEFAULT_ADDRESS}")

    def key(self) -> Key | None:
        """Read afresh for each connection, because a daemon makes its keys when it first starts."""
        if self._key_file:
            return None if self._key_file == NO_KEY else Key.read(Path(self._key_file))
        own = key_folder() / OWN_KEY_FILE
        return Key.read(own) if own.exists() and not open_marker(own.parent, self.address).exists() else None

    def refusal(self) -> KeyRefused:
        path = self._key_file or key_folder() / OWN_KEY_FILE
        cause = f"does not accept the key in {path}" if self.key() else "wants a key, and this client has none"
        return KeyRefused(
            f"the daemon at {self.address} {cause}. Run `lawseeker keys add NAME` where the daemon runs, and set "
            f"LAWSEEKER_KEY_FILE here to the file that it writes (or to {NO_KEY}, if the daemon runs with --open)."
        )
