"""One round of one study: a search on each of its workers, then their conclusion."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from lawseeker.server.worker import Task, Worker
from lawseeker.study.findings import Findings, Job, Searched
from lawseeker.study.record import Planned
from lawseeker_client.results import Milestone

_SECONDS_A_STEP = 2.0  # far more than a step takes


class Concluded(NamedTuple):
    findings: Findings
    plan: list[Planned]
    seconds: float
    overhead: float  # the part of those beyond the search


class Round:
    """The first worker leads. The others are extra islands, which go to any study that needs a worker."""

    def __init__(self, job: Job, workers: list[Worker], release: Callable[[Worker], None]) -> None:
        self.job = job
        self.leader = workers[0]
        self._workers, self._release = workers, release
        self._stops: list[asyncio.Future[None]] = [asyncio.get_running_loop().create_future() for _ in workers]
        self._held = set(range(len(workers)))
        self._abandoned = False

    @property
    def spare_islands(self) -> list[int]:
        """Those that a more urgent round may take."""
        return [island for island in sorted(self._held, reverse=True) if island or self.job.idle]

    def is_stopping(self, island: int) -> bool:
        return self._stops[island].done()

    def give_up(self, island: int) -> None:
        """Cut an island short. Without its leader a round ends with no conclusion."""
        self._abandoned |= island == 0
        self._stop(*([island] if island else self._held))

    async def run(self, progress: dict[str, list[Milestone]]) -> Concluded | Searched:
        """Returns the leader's search alone if the round was given up. The caller releases the leader."""
        started = time.monotonic()
        outcomes = await asyncio.gather(*map(self._search, range(len(self._workers))), return_exceptions=True)
        if isinstance(outcomes[0], BaseException):
            raise outcomes[0]
        if self._abandoned:
            return outcomes[0]
        searching = min(time.monotonic() - started, self.job.seconds)
        islands = [outcome for outcome in outcomes if isinstance(outcome, Searched)]
        job = self.job._replace(snapshot=self.job.snapshot._replace(populations={}))
        findings, plan = await self.leader.run(Task("rounds:conclude", (job, islands, progress)))
        seconds = time.monotonic() - started
        return Concluded(findings, plan, seconds, seconds - searching)

    async def _search(self, island: int) -> Searched:
        definition, worker = self.job.snapshot.definition, self._workers[island]
        steps = (definition.round_steps or 0) * len(definition.outputs)
        seconds = steps * _SECONDS_A_STEP or self.job.seconds
        try:
            task = Task("rounds:search_island", (self.job, island), seconds, self._stops[island])
            searched: Searched = await worker.run(task)
            if not self.is_stopping(island):  # its time is up or there is nothing to gain, so the same goes for all
                self._stop(*self._held)
            return searched
        finally:
            if island:
                self._held.remove(island)
                self._release(worker)

    def _stop(self, *islands: int) -> None:
        for island in islands:
            if not self.is_stopping(island):
                self._stops[island].set_result(None)
