"""The studies of a daemon, and the ways in which handlers read and compute on them."""

import asyncio
import contextlib
import difflib
import time
from collections import defaultdict, deque
from functools import partial
from typing import Any

from lawseeker.server.changes import Changes, Ticket
from lawseeker.server.scheduler import Scheduler
from lawseeker.server.tasks import Tasks
from lawseeker.server.worker import Task, Worker
from lawseeker.server.writer import Writer
from lawseeker.study import views
from lawseeker.study.ledger import Ledger
from lawseeker.study.store import Store
from lawseeker.study.study import Study
from lawseeker_client.errors import StorageFailed, UnknownStudy
from lawseeker_client.results import Status, Trial

_MOST_PREFETCHED = 64
_TRIALS_A_READ = 1000


class Service:
    def __init__(self, store: Store, scheduler: Scheduler, query_workers: list[Worker], tasks: Tasks) -> None:
        self.store, self.scheduler, self.writer = store, scheduler, Writer(store, tasks)
        self.changes = Changes(store, self.writer, scheduler.note_change)
        self.query_workers = query_workers  # apart from the searches, so that no query waits for one
        self.started_at = time.monotonic()
        self.unanswered: dict[str, Ticket] = {}
        self.studies: dict[str, Study] = {}
        self.creating = asyncio.Lock()
        self.turns: dict[Study, asyncio.Lock] = defaultdict(asyncio.Lock)  # for asks, and changes that bear on them
        self.hurried_asks: dict[Study, deque[float]] = defaultdict(lambda: deque(maxlen=_MOST_PREFETCHED))
        self._free_query_workers: asyncio.Queue[Worker] = asyncio.LifoQueue()
        for worker in reversed(query_workers):
            self._free_query_workers.put_nowait(worker)
        for header in store.headers():
            self.add(Study.load(store, header))

    def add(self, study: Study) -> None:
        self.studies[study.header.name] = study
        self.scheduler.note_change(study)

    def study(self, name: str) -> Study:
        if name in self.studies:
            return self.studies[name]
        close = difflib.get_close_matches(name, self.studies, n=1)
        advice = f"did you mean {close[0]!r}?" if close else "create it first, or list the studies"
        raise UnknownStudy(f"there is no study named {name!r}: {advice}")

    async def searched(self, name: str, wait: bool) -> Study:
        """The study, after the round that covers it if the caller would `wait`."""
        study = self.study(name)
        if wait:
            await self.scheduler.cover(study)
        return study

    def status(self, study: Study) -> Status:
        return views.status(study, self.scheduler.is_searching(study))

    async def trials(self, study: Study, ids: list[int]) -> list[Trial]:
        ledger = Ledger(self.store, study.header)
        found: list[Trial] = []
        for start in range(0, len(ids), _TRIALS_A_READ):
            records = map(ledger.get, ids[start : start + _TRIALS_A_READ])
            found += await self.writer.read(partial(views.trials, study, records), heavy=len(ids) > _TRIALS_A_READ)
        return found

    async def query(self, function: str, *arguments: object, seconds: float = 0.0) -> Any:
        worker = await self._free_query_workers.get()
        try:
            return await worker.run(Task(function, arguments, seconds))
        finally:
            self._free_query_workers.put_nowait(worker)

    async def tidy(self) -> None:
        """End overdue leases and save new findings. What cannot be written now is tried again next time."""
        with contextlib.suppress(StorageFailed):
            for study in list(self.studies.values()):
                await self._expire_leases(study)
            for study in list(self.scheduler.unsaved):
                await self._save_findings(study)

    async def _expire_leases(self, study: Study) -> None:
        now = time.time()
        if overdue := [trial for trial, record in study.pending.items() if record.is_overdue(now)]:
            await self.changes.make(study, None, lambda ledger: ledger.expire(overdue), bulk=len(overdue) > 100)

    async def _save_findings(self, study: Study) -> None:
        findings = study.findings
        await self.writer.write(lambda: self.store.save_checkpoint(study.header.id, findings.to_bytes()))
        if study.findings is findings:
            self.scheduler.unsaved.discard(study)
