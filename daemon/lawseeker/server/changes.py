"""A change to a study: made once however often it is asked for, first on disk and then in memory."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lawseeker.server.memory import give_back
from lawseeker.server.writer import Writer
from lawseeker.study.ledger import Ledger
from lawseeker.study.store import Store
from lawseeker.study.study import Study
from lawseeker_client.errors import Conflict
from lawseeker_client.results import Told

Apply = Callable[[Ledger], Iterable[int]]  # gives the trials concerned

_SLICE = 1000  # trials of a bulk change that are dealt with before other requests get a turn


class Ticket(NamedTuple):
    """What identifies a request across connections and restarts."""

    id: str
    fingerprint: bytes


class Changes:
    def __init__(self, store: Store, writer: Writer, on_change: Callable[[Study], None]) -> None:
        self._store, self._writer, self._on_change = store, writer, on_change
        self._turns: dict[Study, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def earlier_outcome(self, ticket: Ticket) -> Told | None:
        return await self._writer.read(lambda: self._receipt(ticket))

    async def make(self, study: Study, ticket: Ticket | None, apply: Apply, *, bulk: bool = False) -> Told:
        """Make a change durable, unless its request has made it before.

        A `bulk` change has its study to itself. If `apply` is lazy, other studies wait only while its rows are written.
        """
        async with self._turns[study]:
            if bulk:
                return await self._make_in_slices(study, ticket, apply)
        return await self._make_at_once(study, ticket, apply)  # this is queued before the next one gets the turn

    async def _make_at_once(self, study: Study, ticket: Ticket | None, apply: Apply) -> Told:
        def write() -> tuple[Ledger, Told]:
            ledger = Ledger(self._store, study.header)
            return ledger, self._receipt(ticket) or self._write(ledger, ticket, list(apply(ledger)))

        def on_disk(written: tuple[Ledger, Told]) -> None:
            ledger = written[0]
            if ledger.new_header:
                study.take_header(ledger.new_header)
            study.take_records(record for _, record in ledger.saved)
            self._on_change(study)

        return (await self._writer.write(write, on_disk))[1]

    async def _make_in_slices(self, study: Study, ticket: Ticket | None, apply: Apply) -> Told:
        # Asked as a write, so that the study's changes that are still queued come first.
        if earlier := await self._writer.write(lambda: self._receipt(ticket)):
            return earlier
        ledger = Ledger(self._store, study.header)

        def work() -> Iterator[int]:
            yield from apply(ledger)

        trials: list[int] = []
        remaining = work()
        while part := await self._writer.read(lambda: list(itertools.islice(remaining, _SLICE)), heavy=True):
            trials += part
        outcome = await self._writer.write(lambda: self._write(ledger, ticket, trials), heavy=True)
        for start in range(0, len(ledger.saved), _SLICE):
            await asyncio.sleep(0)
            study.take_records(record for _, record in ledger.saved[start : start + _SLICE])
        self._on_change(study)
        if len(trials) > _SLICE:
            asyncio.get_running_loop().call_soon(give_back)  # once the ledger has gone
        return outcome

    def _write(self, ledger: Ledger, ticket: Ticket | None, trials: list[int]) -> Told:
        ledger.write()
        outcome = Told(trials, len(ledger.saved))
        if ticket:
            self._store.save_receipt(*ticket, outcome)
        return outcome

    def _receipt(self, ticket: Ticket | None) -> Told | None:
        if not ticket or not (receipt := self._store.receipt(ticket.id)):
            return None
        fingerprint, outcome = receipt
        if fingerprint != ticket.fingerprint:
            raise reused_id(ticket)
        return outcome


def reused_id(ticket: Ticket) -> Conflict:
    return Conflict(f"the request id {ticket.id!r} was used for a different request: give each a new random id")
