"""From the bytes of a request to its handler and checked arguments."""

import hashlib
import inspect
import reprlib
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from lawseeker.server.changes import Ticket
from lawseeker.server.handlers import asking, monitoring, reading, steering, telling
from lawseeker.server.service import Service
from lawseeker.study.checking import decoding
from lawseeker_client.errors import BadRequest, UnsupportedVersion
from lawseeker_client.protocol import VERSION, check_size

Handler = Callable[[Service, Ticket, Any], Awaitable[Any]]

_NIL, _EMPTY_MAP = msgspec.Raw(b"\xc0"), msgspec.Raw(b"\x80")


class Operation(NamedTuple):
    handler: Handler
    read_arguments: Callable[[msgspec.Raw], Any]
    essential: bool  # accepted even when too many requests are waiting


OPERATIONS = {
    name: Operation(
        handler,
        msgspec.msgpack.Decoder(handler.__annotations__["request"]).decode,
        module in (telling, monitoring),
    )
    for module in (asking, telling, steering, reading, monitoring)
    for name, handler in inspect.getmembers(module, inspect.iscoroutinefunction)
    if not name.startswith("_")
}


class Envelope(msgspec.Struct):
    """Only the id is read at first, so that any other error can be sent back under it."""

    id: Annotated[str, Meta(min_length=1, max_length=100)]
    version: msgspec.Raw = _NIL
    op: msgspec.Raw = _NIL
    args: msgspec.Raw = _EMPTY_MAP


_read_envelope = msgspec.msgpack.Decoder(Envelope).decode


def open_envelope(body: bytes) -> Envelope:
    with decoding("the request (a msgpack map of version, id, op and args)"):
        return _read_envelope(body)


def read_request(envelope: Envelope, body: bytes) -> tuple[Operation, Ticket, Any]:
    check_size(body)
    with decoding("the request's version"):
        version = msgspec.msgpack.decode(envelope.version, type=int)
    if version != VERSION:
        raise UnsupportedVersion(f"this daemon speaks version {VERSION}, not {version}: upgrade the older side")
    with decoding("the request's op"):
        name = msgspec.msgpack.decode(envelope.op, type=str)
    if name not in OPERATIONS:
        raise BadRequest(f"there is no operation {reprlib.repr(name)}: choose from {', '.join(OPERATIONS)}")
    with decoding(name):
        arguments = OPERATIONS[name].read_arguments(envelope.args)
    fingerprint = hashlib.sha256(name.encode())
    fingerprint.update(envelope.args)
    return OPERATIONS[name], Ticket(envelope.id, fingerprint.digest()[:12]), arguments
