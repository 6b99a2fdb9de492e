"""When one study wants its next round, and who is waiting for it."""

import asyncio
import enum
import math
import time
from typing import NamedTuple

from lawseeker.server.round import Round
from lawseeker.study.findings import Job
from lawseeker.study.study import Study

_BURST_GAP = 0.05  # with nobody waiting, tells that come closer than this share a round
_LONGEST_BURST = 1.0
_IDLE_DELAY = 0.25  # a quick simulator's next label comes sooner, and should not have to interrupt a search
_LONGEST_IDLE_ROUND = 30.0
_SAFETY = 0.03  # the share of `round_seconds` held back for a search that ends a step late
_OVERHEAD_A_TRIAL = 5e-6  # seconds, to go by when a bulk tell has outdated the last measurement
_LEAST_SEARCH = 0.3  # the share of `round_seconds` that the search gets however slow the rest is


class Urgency(enum.IntEnum):
    AWAITED = enum.auto()
    STALE = enum.auto()
    IDLE = enum.auto()


class Wish(NamedTuple):
    """Wishes sort in the order in which they are served."""

    urgency: Urgency
    due: float


class Waiter(NamedTuple):
    version: int
    since: float
    covered: asyncio.Future[None]


class Agenda:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.round: Round | None = None
        self.waiters: list[Waiter] = []
        self.draft: dict[str, bytes] | None = None  # populations to go on from, in place of the published ones
        self.overhead = 0.0
        self.failed_version: int | None = None
        self._version = study.version
        self._changed_at = self._stale_since = self._served_at = -math.inf
        self._idle_rounds = 0
        if not study.current:
            self._changed_at = self._stale_since = time.monotonic()

    def note_change(self) -> None:
        if self._version == self.study.version:
            return
        self._changed_at, self._idle_rounds = time.monotonic(), 0
        if self._version == (self.round.job if self.round else self.study.findings).version:
            self._stale_since = self._changed_at
        self._version = self.study.version

    def wish(self, now: float) -> Wish | None:
        study, definition = self.study, self.study.header.definition
        if self.waiters:
            return Wish(Urgency.AWAITED, max(self.waiters[0].since, self._served_at))
        # A study that counts steps has rounds only when called for, so that timing cannot change its course.
        if study.header.state != "active" or definition.round_steps or self.failed_version == study.version:
            return None
        if not study.current:
            burst_end = min(self._changed_at + _BURST_GAP, self._stale_since + _LONGEST_BURST)
            return Wish(Urgency.STALE, max(burst_end, self._served_at))
        if not study.findings.settled and self._idle_left(now) > 2 * _IDLE_DELAY:
            return Wish(Urgency.IDLE, self._served_at + (0 if self._idle_rounds else _IDLE_DELAY))
        return None

    def is_outdated(self) -> bool:
        """Whether the running round should make way for one on the study as it is now."""
        if not self.round:
            return False
        if self.round.job.idle:
            return not self.study.current or self.study.header.state != "active"
        return bool(self.waiters) and self.waiters[0].version > self.round.job.version

    def next_job(self, now: float) -> Job:
        study, seconds = self.study, self.study.header.definition.round_seconds
        if study.current:  # ever longer, because matching deepens with the time that it is given
            self._idle_rounds += 1
            seconds = min(seconds * 2 ** min(self._idle_rounds, 20), _LONGEST_IDLE_ROUND, self._idle_left(now))
        else:
            overhead = max(1.25 * self.overhead, _OVERHEAD_A_TRIAL * len(study.table))
            seconds = max((1 - _SAFETY) * seconds - overhead, _LEAST_SEARCH * seconds)
        snapshot = study.snapshot() if self.draft is None else study.snapshot()._replace(populations=self.draft)
        return Job(snapshot, study.version, study.findings.rounds, seconds, study.current)

    def end_round(self, failure: Exception | None) -> None:
        self.round, self._served_at = None, time.monotonic()
        for waiter in self.waiters:
            if waiter.covered.done():
                continue
            if waiter.version <= self.study.findings.version:
                waiter.covered.set_result(None)
            elif failure:
                waiter.covered.set_exception(failure)
        self.waiters = [waiter for waiter in self.waiters if not waiter.covered.done()]

    def _idle_left(self, now: float) -> float:
        return self._changed_at + self.study.header.definition.idle_seconds - now
