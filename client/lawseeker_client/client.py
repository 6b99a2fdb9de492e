"""The client for asyncio, whose calls the blocking client shares."""

import os
from collections.abc import Mapping
from typing import Any, Self

import zmq

from lawseeker_client.connection import Connection
from lawseeker_client.keys import Destination
from lawseeker_client.link import Sockets
from lawseeker_client.results import Health, StandardModel, Status, from_wire
from lawseeker_client.study import AsyncStudy

TIMEOUT = 4.0
RETRY_SECONDS = 30.0


class AsyncClient:
    """A connection to a daemon at `address`, by default $LAWSEEKER_ADDRESS, else tcp://127.0.0.1:5577.

    A call fails after `timeout` seconds of silence from a daemon that has never answered, and after `retry_seconds`
    from one that has, which leaves time for a restart. A daemon that is working on a call is not silent.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        key_file: str | os.PathLike[str] | None = None,
        timeout: float = TIMEOUT,
        retry_seconds: float = RETRY_SECONDS,
    ) -> None:
        self._connection = Connection(Destination(address, key_file), self._poll, timeout, retry_seconds)
        self.address = self._connection.destination.address

    async def create_study(self, name: str, variables: Mapping[str, Any], **options: Any) -> AsyncStudy:
        """Create a study, or resume the one of that name if its definition is the same."""
        return await self._open("create_study", name, definition={"variables": variables, **options})

    async def study(self, name: str) -> AsyncStudy:
        return await self._open("open_study", name)

    async def studies(self, *, archived: bool = False) -> list[Status]:
        """The status of each study, without waiting for any round."""
        return from_wire(list[Status], await self._connection.call("studies", archived=archived))

    async def catalogue(self) -> list[StandardModel]:
        """The standard models that compete in every study, and that a guess may name."""
        return from_wire(list[StandardModel], await self._connection.call("catalogue"))

    async def health(self) -> Health:
        return from_wire(Health, await self._connection.call("health"))

    def close(self) -> None:
        self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    async def _open(self, operation: str, name: str, **arguments: Any) -> AsyncStudy:
        reply = await self._connection.call(operation, study=name, **arguments)
        return AsyncStudy(self._connection, name, reply["definition"])

    @staticmethod
    async def _poll(sockets: Sockets, milliseconds: int) -> Sockets:
        """Watches the descriptors itself, because zmq.asyncio would wrap both sockets anew for each call."""
        import asyncio  # slow to import, and commands never need it

        loop, signalled = asyncio.get_running_loop(), asyncio.Event()
        descriptors = [socket.fileno() for socket, _ in sockets]
        for descriptor in descriptors:
            loop.add_reader(descriptor, signalled.set)
        try:
            async with asyncio.timeout(milliseconds / 1000):
                while not (ready := zmq.zmq_poll(sockets, 0)):
                    signalled.clear()
                    await signalled.wait()
            return ready
        except TimeoutError:
            return zmq.zmq_poll(sockets, 0)
        finally:
            for descriptor in descriptors:
                loop.remove_reader(descriptor)
