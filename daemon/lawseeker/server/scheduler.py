"""Shares the workers among the studies: awaited rounds first, then stale studies, then idle search, each in turn."""

import asyncio
import logging
import time
from collections import deque

from msgspec.structs import replace

from lawseeker.server.agenda import Agenda, Urgency, Waiter, Wish
from lawseeker.server.round import Concluded, Round
from lawseeker.server.tasks import Tasks
from lawseeker.server.worker import Worker
from lawseeker.study.study import Study
from lawseeker_client.errors import LawseekerError

log = logging.getLogger(__name__)

_REMEMBERED = 200


class Scheduler:
    def __init__(self, workers: list[Worker], tasks: Tasks) -> None:
        self.workers = workers
        self.free = list(workers)
        self.unsaved: set[Study] = set()  # those with findings newer than their checkpoint
        self.rounds = 0
        self.queued = 0
        self.queue_seconds: deque[float] = deque(maxlen=_REMEMBERED)
        self.round_seconds: deque[float] = deque(maxlen=_REMEMBERED)
        self._tasks = tasks
        self._agendas: dict[Study, Agenda] = {}
        self._awake: set[Agenda] = set()
        self._timer: asyncio.TimerHandle | None = None

    def note_change(self, study: Study) -> None:
        """Call this for each study at the start, and after each change to one."""
        if study not in self._agendas:
            self._agendas[study] = Agenda(study)
        agenda = self._agendas[study]
        agenda.note_change()
        self._wake(agenda)

    async def cover(self, study: Study) -> None:
        """Wait for a round that covers the study as it is now."""
        if not study.current:
            agenda, covered = self._agendas[study], asyncio.get_running_loop().create_future()
            agenda.waiters.append(Waiter(study.version, time.monotonic(), covered))
            self._wake(agenda)
            await covered

    def is_searching(self, study: Study) -> bool:
        agenda = self._agendas[study]
        return bool(agenda.round or agenda.wish(time.monotonic()))

    def _wake(self, agenda: Agenda) -> None:
        if agenda.round and agenda.is_outdated():
            agenda.round.give_up(0)
        self._awake.add(agenda)
        if not agenda.round:
            self._assign()

    def _assign(self) -> None:
        if self._tasks.stopping.is_set():
            return
        now = time.monotonic()
        wishes = {agenda: wish for agenda in self._awake if not agenda.round and (wish := agenda.wish(now))}
        self._awake = {agenda for agenda in self._awake if agenda.round or agenda in wishes}
        due = deque(sorted((agenda for agenda in wishes if wishes[agenda].due <= now), key=wishes.__getitem__))
        while due and self.free:
            agenda = due.popleft()
            self._start(agenda, wishes[agenda], spare=len(self.free) - 1 - len(due))
        self.queued = len(due)
        self._make_room(sum(wishes[agenda].urgency < Urgency.IDLE for agenda in due))
        if self._timer:
            self._timer.cancel()
        if later := [wish.due for wish in wishes.values() if wish.due > now]:
            self._timer = asyncio.get_running_loop().call_later(min(later) - now, self._assign)

    def _make_room(self, needed: int) -> None:
        rounds = (agenda.round for agenda in self._awake if agenda.round and needed)
        spare = [(running, island) for running in rounds for island in running.spare_islands]
        spare.sort(key=lambda each: (not each[0].is_stopping(each[1]), not each[0].job.idle))
        for running, island in spare[:needed]:
            running.give_up(island)

    def _start(self, agenda: Agenda, wish: Wish, spare: int) -> None:
        self.free.sort(key=lambda worker: worker.ready)
        workers = [self.free.pop()]
        while len(workers) <= spare and self.free[-1].ready and not agenda.study.header.definition.round_steps:
            workers.append(self.free.pop())
        agenda.round = Round(agenda.next_job(time.monotonic()), workers, self._release)
        self._tasks.start(self._run(agenda, agenda.round, wish, agenda.study.plan_epoch))

    async def _run(self, agenda: Agenda, running: Round, wish: Wish, plan_epoch: int) -> None:
        study, failure = agenda.study, None
        try:
            await running.leader.run()  # its warm-up counts as time in the queue
            if not running.job.idle:
                self.queue_seconds.append(time.monotonic() - wish.due)
            outcome = await running.run({output: found.progress for output, found in study.findings.outputs.items()})
        except LawseekerError as error:
            log.error("round_failed", extra={"study": study.header.name, "cause": error.message})
            failure, agenda.failed_version, agenda.draft = error, running.job.version, {}
        else:
            if isinstance(outcome, Concluded):
                self._publish(agenda, running, outcome, plan_epoch)
            else:
                agenda.draft = outcome.populations
        agenda.end_round(failure)
        self._release(running.leader)

    def _publish(self, agenda: Agenda, running: Round, outcome: Concluded, plan_epoch: int) -> None:
        study, findings, seconds = agenda.study, outcome.findings, outcome.seconds
        total = study.findings.candidates + findings.candidates
        study.publish(replace(findings, candidates=total), outcome.plan, plan_epoch)
        agenda.draft, agenda.failed_version, agenda.overhead = None, None, outcome.overhead
        self.unsaved.add(study)
        self.rounds += 1
        if not running.job.idle:
            self.round_seconds.append(seconds)
        figures = {"labels": study.table.states["labelled"], "seconds": round(seconds, 3), "idle": running.job.idle}
        log.info("round", extra={"study": study.header.name, **figures, "candidates": findings.candidates})

    def _release(self, worker: Worker) -> None:
        self.free.append(worker)
        asyncio.get_running_loop().call_soon(self._assign)  # after the waiters' replies
