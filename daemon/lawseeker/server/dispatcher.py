"""Every request gets one reply, and none waits for another."""

import logging
from typing import Any

import msgspec

from lawseeker.server.changes import Ticket, reused_id
from lawseeker.server.gate import Gate, Message
from lawseeker.server.operations import Operation, open_envelope, read_request
from lawseeker.server.service import Service
from lawseeker.server.tasks import Tasks
from lawseeker_client.errors import KeyRefused, LawseekerError, LimitExceeded
from lawseeker_client.protocol import MAX_WAITING, VERSION

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, gate: Gate, service: Service, tasks: Tasks) -> None:
        self._gate, self._service, self._tasks = gate, service, tasks
        self._routes: dict[str, list[bytes]] = {}  # where each unanswered request last came from

    def accept(self, message: Message) -> None:
        request_id, unanswered = None, self._service.unanswered
        try:
            if not message.admitted:
                raise KeyRefused("this client's key has been revoked: get another with `lawseeker keys add`")
            envelope = open_envelope(message.body)
            request_id = envelope.id
            operation, ticket, arguments = read_request(envelope, message.body)
            if ticket.id not in unanswered:
                if len(unanswered) >= MAX_WAITING * (2 if operation.essential else 1):
                    raise LimitExceeded(f"{len(unanswered):,} requests are already waiting: try again later")
                unanswered[ticket.id] = ticket
                self._tasks.start(self._answer(operation, ticket, arguments))
            elif unanswered[ticket.id] != ticket:
                raise reused_id(ticket)
            self._routes[ticket.id] = message.route
        except Exception as error:
            self._gate.send(message.route, _refusal(request_id, error))

    async def _answer(self, operation: Operation, ticket: Ticket, arguments: Any) -> None:
        try:
            reply = _reply(ticket.id, result=await operation.handler(self._service, ticket, arguments))
        except Exception as error:
            reply = _refusal(ticket.id, error)
        del self._service.unanswered[ticket.id]
        self._gate.send(self._routes.pop(ticket.id), reply)


def _reply(request_id: str | None, **outcome: object) -> bytes:
    return msgspec.msgpack.encode({"version": VERSION, "id": request_id, **outcome})


def _refusal(request_id: str | None, error: Exception) -> bytes:
    if not isinstance(error, LawseekerError):
        log.error("request_failed", exc_info=error)
        error = LawseekerError("the daemon met a fault of its own: its log has the details, please report them")
    return _reply(request_id, error=error.to_wire())
