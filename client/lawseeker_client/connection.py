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
_HANDSHAKES = 4  # failures that, from a daemon that has never answered, mean a wrong key
_PAUSE_MILLISECONDS = 50
_SLOWEST_BYTES_A_SECOND = 1e6


class Connection:
    """Safe to share between threads and between tasks: calls that overlap get a link each."""

    def __init__(self, destination: Destination, poll: Poll, timeout: float, retry_seconds: float) -> None:
        self.destination = destination
        self.poll = poll
        self.timeout, self.retry_seconds = timeout, retry_seconds
        self.has_answered = False
        self._spare: list[Link] = []
        self._closed = False

    async def call(self, operation: str, **arguments: Any) -> Any:
        call = _Call(self, operation, arguments)
        while True:
            link = self._take_link()
            try:
                reply = await call.reply_on(link)
            except BaseException as error:
                link.close()  # so that a request that was given up is not delivered later
                if isinstance(error, Dropped):
                    continue
                raise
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
        self._failed_handshakes = 0

    async def reply_on(self, link: Link) -> dict[str, Any]:
        self._check_silence()
        try:
            return await self._exchange(link)
        except HandshakeFailed:
            self._failed_handshakes += 1
            if self._failed_handshakes == _HANDSHAKES and not self._connection.has_answered:
                raise self._connection.destination.refusal() from None
            await self._connection.poll(link.sockets[:1], _PAUSE_MILLISECONDS)
            raise

    async def _exchange(self, link: Link) -> dict[str, Any]:
        """Wait for as long as the daemon says that it is working on the request."""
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
            self._connection.has_answered = True
            if reply.get("id") in (self._id, None):
                return reply
            if reply["id"] == ping_id:
                ping_id = None
                if not reply.get("result", {}).get("working"):
                    link.send(self._message)

    def _check_silence(self) -> None:
        connection, silence = self._connection, time.monotonic() - self._heard_at
        allowed = connection.retry_seconds if connection.has_answered else connection.timeout
        if silence > allowed + len(self._message) / _SLOWEST_BYTES_A_SECOND:
            raise Unreachable(
                f"no daemon answered at {connection.destination.address} for {silence:.0f} s. "
                "Start one with `lawseeker serve`, or set LAWSEEKER_ADDRESS to where yours runs."
            )
