"""One socket to the daemon, with the monitor that says what became of its connection."""

import os
from typing import Any

import msgpack
import zmq

from lawseeker_client.errors import BadRequest, Unreachable
from lawseeker_client.keys import Destination

Sockets = list[tuple[Any, int]]  # each with the events that a poll looks for or found

_HANDSHAKE_FAILED = zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL


class Dropped(Exception):
    """The connection ended, and a request on it may or may not have arrived."""


class HandshakeFailed(Dropped):
    """The keys do not match, or the daemon stopped just then, or a tunnel has no daemon at its other end."""


class Link:
    """Carries one call at a time."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self.pid = os.getpid()
        key = destination.key()
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        self._socket = socket
        socket.linger = 0
        socket.reconnect_ivl = 50
        socket.ipv6 = "[" in destination.address
        if key:
            socket.curve_serverkey = key.server_key.encode()
            socket.curve_publickey = key.public_key.encode()
            socket.curve_secretkey = key.secret_key.encode()
        events = zmq.EVENT_DISCONNECTED | zmq.EVENT_HANDSHAKE_FAILED_AUTH | _HANDSHAKE_FAILED
        monitor_address = f"inproc://monitor-{os.urandom(8).hex()}"
        socket.monitor(monitor_address, events)
        self._monitor: zmq.Socket[bytes] = socket.context.socket(zmq.PAIR)
        self._monitor.rcvhwm = 0  # a full monitor would block every socket of the process
        self._monitor.connect(monitor_address)
        self.sockets: Sockets = [(socket, zmq.POLLIN), (self._monitor, zmq.POLLIN)]
        try:
            socket.connect(destination.address)
        except zmq.ZMQError as error:
            self.close()
            raise BadRequest(f"cannot connect to {destination.address!r}: {error.strerror}") from None

    def send(self, message: bytes) -> None:
        try:
            self._socket.send(message, zmq.NOBLOCK)
        except zmq.Again:
            raise HandshakeFailed from None

    def receive(self, ready: Sockets) -> dict[str, Any] | None:
        """The reply that a poll of `sockets` found, if it found one."""
        if any(socket is self._socket for socket, _ in ready):
            return self._decoded(self._socket.recv())
        if not ready:
            return None
        event = memoryview(self._monitor.recv_multipart()[0])[:2].cast("H")[0]
        if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
            raise self._destination.refusal()
        raise HandshakeFailed if event & _HANDSHAKE_FAILED else Dropped

    def close(self) -> None:
        self._socket.monitor(None, 0)
        self._monitor.close(0)
        self._socket.close()

    def _decoded(self, message: bytes) -> dict[str, Any]:
        try:
            reply = msgpack.unpackb(message)
        except ValueError:
            reply = None
        if not isinstance(reply, dict) or not ("result" in reply or "error" in reply):
            raise Unreachable(f"what answers at {self._destination.address} is not a Lawseeker daemon")
        return reply
