"""A daemon of one's own in a subprocess, for demonstrations, benchmarks and tests."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, Self

from lawseeker.server.config import Config, SetupError
from lawseeker_client import Client, LawseekerError
from lawseeker_client.keys import NO_KEY, OWN_KEY_FILE


class PrivateDaemon:
    """Keeps its data, keys and log in `folder`, by default a temporary one. It ends when its parent does.

    `options` are fields of `Config`. It has one worker and a free port unless they say otherwise.
    """

    def __init__(self, folder: Path | None = None, **options: Any) -> None:
        self._temporary = None if folder else tempfile.TemporaryDirectory(prefix="lawseeker-")
        self.folder = Path(self._temporary.name if self._temporary else str(folder))
        self.data, self.keys, self.log = self.folder / "data", self.folder / "keys", self.folder / "daemon.log"
        self.address: str = options.pop("bind", "tcp://127.0.0.1:*")
        self._options = {"workers": 1, **options}
        self._key_file = NO_KEY if options.get("open") else str(self.keys / OWN_KEY_FILE)
        self._process: subprocess.Popen[str] | None = None

    @property
    def pid(self) -> int:
        assert self._process, "the daemon is not running"
        return self._process.pid

    @property
    def environment(self) -> dict[str, str]:
        """The variables that lead another process's client here."""
        return {"LAWSEEKER_ADDRESS": self.address, "LAWSEEKER_KEYS": str(self.keys), "LAWSEEKER_KEY_FILE": ""}

    def client(self, **options: Any) -> Client:
        return Client(self.address, key_file=self._key_file, **options)

    def start(self) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        options = json.dumps({**self._options, "bind": self.address})
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(self.data), options],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | self.environment,
                text=True,
                start_new_session=True,
            )
        assert self._process.stdout
        if not (address := self._process.stdout.readline().strip()):
            self.kill()
            raise SetupError(f"the daemon did not start: {self.log.read_text()[-1000:].strip()}")
        self.address = address

    def stop(self, signal_number: int = signal.SIGTERM) -> int | None:
        """Returns the exit code, if it was running."""
        process, self._process = self._process, None
        if process is None:
            return None
        with process:
            process.send_signal(signal_number)
            return process.wait()

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def restart(self) -> None:
        self.stop()
        self.start()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        if self._temporary:
            self._temporary.cleanup()


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _main(data: str, options: str) -> None:
    from lawseeker.server.daemon import serve

    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        serve(Config(Path(data), **json.loads(options)), lambda address: print(address, flush=True))
    except LawseekerError as error:
        sys.exit(error.message)


if __name__ == "__main__":
    _main(*sys.argv[1:])
