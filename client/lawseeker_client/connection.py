"""Carries a call to the daemon and its reply back, across silences and restarts.

The blocking and the asynchronous client share all of this, and differ only in the `poll` that they give it.
"""

import contextlib
import os
import time
from collections.abc import Awaitable, Callable
from typing import Any

from lawseeker_client.errors import BadRequest, LawseekerError, Unreachable
from lawseeker_client.keys import Destination
from lawseeker_client.link import Dropped, HandshakeFailed, Link, Sockets
from lawseeker_client.protocol import encode_request

Poll = Callable[[Sockets, int], Awaitable[Sockets]]  # the sockets that are ready within some milliseconds

_PING_SECONDS = 1.0
_HANDSHAKES = 4  # failures in a row that no restart explains
_SLOWEST_BYTES_A_SECOND = 1e6


class Connection:
    """Safe to share between threads and between tasks: calls that overlap get a link each."""

    def __init__(self, destination: Destination, poll: Poll, timeout: float, retry_seconds: float) -> None:
        self.destination = destination
        self.poll = poll
        self.allowed_silence = timeout
        self.retry_seconds = retry_seconds
        self._spare: list[Link] = []
        self._closed = False

    async def call(self, operation: str, **arguments: Any) -> Any:
        call = _Call(self, operation, arguments)
        failed_handshakes = 0
        while True:
            link = self._take_link()
            try:
                reply = await call.reply_on(link)
            except BaseException as error:
                link.close()  # so that a request that was given up is not delivered later
                if not isinstance(error, Dropped):
                    raise
                failed_handshakes = failed_handshakes + 1 if isinstance(error, HandshakeFailed) else 0
                if failed_handshakes == _HANDSHAKES:
                    raise self.destination.refusal() from None
                continue
            self._spare.append(link)
            if "error" in reply:
                raise LawseekerError.from_wire(reply["error"])
            return reply["result"]

    def close(self) -> None:
        self._closed = True
        while self._spare:
            self._spare.pop().close()

    def _take_link(self) -> Link:
        if self._closed:
            raise BadRequest("this client is closed: make the call inside its `with` block, or open another")
        with contextlib.suppress(IndexError):
            while (link := self._spare.pop()).pid != os.getpid():  # a forked child cannot use its parent's sockets
                pass
            return link
        return Link(self.destination)


class _Call:
    """One request. It keeps its id however often it is sent, so the daemon acts on it once."""

    def __init__(self, connection: Connection, operation: str, arguments: dict[str, Any]) -> None:
        self._connection = connection
        self._id = os.urandom(16).hex()
        self._message = encode_request(self._id, operation, arguments)
        self._heard_at = time.monotonic()

    async def reply_on(self, link: Link) -> dict[str, Any]:
        """Wait for as long as the daemon says that it is working on the request."""
        self._check_silence()
        link.send(self._message)
        ping_id = None
        while True:
            reply = link.receive(await self._connection.poll(link.sockets, int(1000 * _PING_SECONDS)))
            if reply is None:
                self._check_silence()
                if ping_id is None:
                    ping_id = os.urandom(16).hex()
                    link.send(encode_request(ping_id, "ping", {"request": self._id}))
                continue
            self._heard_at = time.monotonic()
            self._connection.allowed_silence = self._connection.retry_seconds
            if reply.get("id") in (self._id, None):
                return reply
            if reply["id"] == ping_id:
                ping_id = None
                if not reply.get("result", {}).get("working"):
                    link.send(self._message)

    def _check_silence(self) -> None:
        silence = time.monotonic() - self._heard_at
        if silence > self._connection.allowed_silence + len(self._message) / _SLOWEST_BYTES_A_SECOND:
            raise Unreachable(
                f"no daemon answered at {self._connection.destination.address} for {silence:.0f} s. "
                "Start one with `lawseeker serve`, or set LAWSEEKER_ADDRESS to where yours runs."
            )
