"""The listening socket, and who may pass."""

import asyncio
import errno
import ipaddress
import logging
import socket
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import zmq
import zmq.asyncio
from zmq.utils import z85

from lawseeker.server.config import Config, SetupError
from lawseeker.server.keyring import Keyring
from lawseeker_client.keys import open_marker
from lawseeker_client.protocol import DEFAULT_ADDRESS, MAX_MESSAGE_BYTES, MAX_WAITING

log = logging.getLogger(__name__)

_BURST = 50  # requests taken in before their handlers get a turn
_POLLIN = int(zmq.POLLIN)


class Message(NamedTuple):
    route: list[bytes]  # every frame before the body, which the reply echoes
    body: bytes
    admitted: bool  # false once its sender's key is revoked


class Gate:
    """A ROUTER behind CURVE. With no answer from `authenticate` it admits nobody."""

    def __init__(self, context: zmq.asyncio.Context, config: Config, keyring: Keyring) -> None:
        self._keyring, self._open = keyring, config.open
        identity = keyring.identity()
        self._own_key = identity.own.public_key
        self._authenticator = context.socket(zmq.REP)
        self._authenticator.bind("inproc://zeromq.zap.01")
        router: zmq.Socket[bytes] = context.socket(zmq.ROUTER, socket_class=zmq.Socket)  # type: ignore
        self._router, self._readable = router, asyncio.Event()
        router.maxmsgsize = 2 * MAX_MESSAGE_BYTES  # past this the link drops; short of it the sender hears why
        router.sndhwm = 4 * MAX_WAITING
        router.tcp_keepalive = 1
        if not config.open:
            router.curve_server = True
            router.curve_secretkey = identity.server_secret.encode()
            router.zap_domain = b"lawseeker"
            router.setsockopt(zmq.ZAP_ENFORCE_DOMAIN, 1)
        self.address = self._bind(config.bind.replace("//localhost:", "//127.0.0.1:"))
        self._marker = open_marker(keyring.folder, self.address)
        if config.open:
            self._marker.touch(0o600)
        else:
            self._marker.unlink(missing_ok=True)

    def send(self, route: list[bytes], body: bytes) -> None:
        for frame in route:
            self._router.send(frame, zmq.SNDMORE)
        self._router.send(body)  # a ROUTER never waits
        self._readable.set()  # sending may have used up the signal of a message that came meanwhile

    async def listen(self, accept: Callable[[Message], None]) -> None:
        """Pass on each message. This watches the socket itself, which costs less than zmq.asyncio does."""
        loop, descriptor = asyncio.get_running_loop(), self._router.fileno()
        loop.add_reader(descriptor, self._readable.set)
        try:
            while True:
                self._readable.clear()
                for _ in range(_BURST):
                    if not int(self._router.get(zmq.EVENTS)) & _POLLIN:
                        await self._readable.wait()
                        break
                    accept(self._receive())
                else:
                    await asyncio.sleep(0)
        finally:
            loop.remove_reader(descriptor)

    async def authenticate(self) -> None:
        """Answer ZeroMQ's questions about new connections (ZAP, its RFC 27)."""
        while True:
            version, request, _, peer, _, mechanism, *credentials = await self._authenticator.recv_multipart()
            key = z85.encode(credentials[0]) if mechanism == b"CURVE" else b""
            admitted = bool(key) and self._admits(key.decode())
            if not admitted:
                log.warning("key_refused", extra={"peer": peer.decode(), "key": key.decode()})
            await self._authenticator.send_multipart([version, request, b"200" if admitted else b"400", b"", key, b""])

    def close(self) -> None:
        self._marker.unlink(missing_ok=True)
        self._router.close(linger=200)

    def _receive(self) -> Message:
        frames = [self._router.recv(copy=False)]
        while frames[-1].more:
            frames.append(self._router.recv(copy=False))
        *route, body = frames
        admitted = self._open or self._admits(str(body.get("User-Id")))
        return Message([frame.bytes for frame in route], body.bytes, admitted)

    def _admits(self, key: str) -> bool:
        return key == self._own_key or self._keyring.admits(key)

    def _bind(self, address: str) -> str:
        """Returns the address with its real port."""
        scheme, _, place = address.partition("://")
        if scheme == "ipc":
            _check_vacant(Path(place))
        elif scheme != "tcp":
            raise SetupError(f"{address!r} is not an address: write it like {DEFAULT_ADDRESS}")
        elif self._open and not _is_loopback(place.rpartition(":")[0]):
            raise SetupError(f"--open would let anyone who can reach {address} in: bind to 127.0.0.1, or use keys")
        self._router.ipv6 = "[" in address
        try:
            self._router.bind(address)
        except zmq.ZMQError as error:
            advice = "stop the daemon that is there, or choose" if error.errno == errno.EADDRINUSE else "choose"
            raise SetupError(f"cannot listen at {address}: {error}; {advice} another address with --bind") from None
        return self._router.getsockopt_string(zmq.LAST_ENDPOINT)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def _check_vacant(path: Path) -> None:
    """ZeroMQ would delete whatever is at the path."""
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)) == 0:
                raise SetupError(f"another daemon is listening at {path}: stop it, or choose another with --bind")
    elif path.exists():
        raise SetupError(f"{path} exists and is no socket: choose another address with --bind")
