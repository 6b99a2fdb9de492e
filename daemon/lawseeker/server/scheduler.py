"""Shares the workers among the studies: awaited rounds first, then stale studies, then idle search, each in turn."""

import asyncio
import logging
import time
from collections import deque

from msgspec.structs import replace

from lawseeker.server.lane import Lane, Urgency, Waiter, Wish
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
        self._lanes: dict[Study, Lane] = {}
        self._awake: set[Lane] = set()
        self._timer: asyncio.TimerHandle | None = None

    def note_change(self, study: Study) -> None:
        """Call this for each study at the start, and after each change to one."""
        if study not in self._lanes:
            self._lanes[study] = Lane(study)
        lane = self._lanes[study]
        lane.note_change()
        self._wake(lane)

    async def cover(self, study: Study) -> None:
        """Wait for a round that covers the study as it is now."""
        if not study.current:
            lane, covered = self._lanes[study], asyncio.get_running_loop().create_future()
            lane.waiters.append(Waiter(study.version, time.monotonic(), covered))
            self._wake(lane)
            await covered

    def is_searching(self, study: Study) -> bool:
        lane = self._lanes[study]
        return bool(lane.round or lane.wish(time.monotonic()))

    def _wake(self, lane: Lane) -> None:
        if lane.round and lane.is_outdated():
            lane.round.give_up(0)
        self._awake.add(lane)
        if not lane.round:
            self._assign()

    def _assign(self) -> None:
        if self._tasks.stopping.is_set():
            return
        now = time.monotonic()
        wishes = {lane: wish for lane in self._awake if not lane.round and (wish := lane.wish(now))}
        self._awake = {lane for lane in self._awake if lane.round or lane in wishes}
        due = deque(sorted((lane for lane in wishes if wishes[lane].due <= now), key=wishes.__getitem__))
        while due and self.free:
            lane = due.popleft()
            self._start(lane, wishes[lane], spare=len(self.free) - 1 - len(due))
        self.queued = len(due)
        self._make_room(sum(wishes[lane].urgency < Urgency.IDLE for lane in due))
        if self._timer:
            self._timer.cancel()
        if later := [wish.due for wish in wishes.values() if wish.due > now]:
            self._timer = asyncio.get_running_loop().call_later(min(later) - now, self._assign)

    def _make_room(self, needed: int) -> None:
        rounds = (lane.round for lane in self._awake if lane.round and needed)
        spare = [(running, island) for running in rounds for island in running.spare_islands]
        spare.sort(key=lambda each: (not each[0].is_stopping(each[1]), not each[0].job.idle))
        for running, island in spare[:needed]:
            running.give_up(island)

    def _start(self, lane: Lane, wish: Wish, spare: int) -> None:
        self.free.sort(key=lambda worker: worker.ready)
        workers = [self.free.pop()]
        while len(workers) <= spare and self.free[-1].ready and not lane.study.header.definition.round_steps:
            workers.append(self.free.pop())
        lane.round = Round(lane.next_job(time.monotonic()), workers, self._release)
        self._tasks.start(self._run(lane, lane.round, wish, lane.study.plan_epoch))

    async def _run(self, lane: Lane, running: Round, wish: Wish, plan_epoch: int) -> None:
        study, failure = lane.study, None
        try:
            await running.leader.run()  # its warm-up counts as time in the queue
            if not running.job.idle:
                self.queue_seconds.append(time.monotonic() - wish.due)
            outcome = await running.run({output: found.progress for output, found in study.findings.outputs.items()})
        except LawseekerError as error:
            log.error("round_failed", extra={"study": study.header.name, "cause": error.message})
            failure, lane.failed_version, lane.draft = error, running.job.version, {}
        else:
            if isinstance(outcome, Concluded):
                self._publish(lane, running, outcome, plan_epoch)
            else:
                lane.draft = outcome.populations
        lane.end_round(failure)
        self._release(running.leader)

    def _publish(self, lane: Lane, running: Round, outcome: Concluded, plan_epoch: int) -> None:
        study, findings, seconds = lane.study, outcome.findings, outcome.seconds
        total = study.findings.candidates + findings.candidates
        study.publish(replace(findings, candidates=total), outcome.plan, plan_epoch)
        lane.draft, lane.failed_version, lane.overhead = None, None, outcome.overhead
        self.unsaved.add(study)
        self.rounds += 1
        if not running.job.idle:
            self.round_seconds.append(seconds)
        figures = {"labels": study.table.states["labelled"], "seconds": round(seconds, 3), "idle": running.job.idle}
        log.info("round", extra={"study": study.header.name, **figures, "candidates": findings.candidates})

    def _release(self, worker: Worker) -> None:
        self.free.append(worker)
        asyncio.get_running_loop().call_soon(self._assign)  # after the waiters' replies
