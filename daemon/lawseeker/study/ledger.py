"""One study's trials during one change."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from lawseeker.study.record import Planned, Record
from lawseeker.study.store import Header, Selection, Store
from lawseeker_client.errors import UnknownTrial


class Ledger:
    """Reads and writes through the store, and notes what memory must take up once the change is on disk."""

    def __init__(self, store: Store, header: Header) -> None:
        self.store = store
        self.header = header
        self.new_header: Header | None = None
        self.saved: list[Record] = []

    def get(self, trial: int) -> Record:
        if record := self.store.record(self.header.id, trial):
            return record
        last = self.store.last_trial(self.header.id)
        known = f"its trials are 1 to {last}" if last else "ask for one first"
        raise UnknownTrial(f"the study {self.header.name!r} has no trial {trial}: {known}")

    def tagged_labels(self, tag: str) -> list[Record]:
        if records := list(self.store.records(self.header.id, Selection("labelled", tag))):
            return records
        raise UnknownTrial(f"no label in the study {self.header.name!r} has the tag {tag!r}")

    def blank(self) -> Record:
        """The next trial, not yet saved."""
        return Record(self.store.last_trial(self.header.id) + 1, "pending", {})

    def save(self, old: Record, new: Record, action: str) -> int:
        """Keep `new` and its place in the history, if it differs from `old`. Returns the trial's id."""
        if new != old:
            if new.evidence != old.evidence:
                new = replace(new, label_stamp=self.store.stamp())
            self.store.save_record(self.header.id, new, action)
            self.saved.append(new)
        return new.id

    def save_header(self, header: Header) -> None:
        self.store.save_header(header)
        self.new_header = header

    def issue(self, planned: Planned, owner: str | None, lease: float | None) -> int:
        blank, now = self.blank(), time.time()
        asked = replace(blank, point=planned.point, plausible=planned.plausible, row=planned.row, owner=owner)
        return self.save(blank, replace(asked, asked_at=now, expires_at=lease and now + lease), "ask")

    def renew(self, trial: int, lease: float | None) -> int:
        old = self.get(trial)
        return self.save(old, replace(old, expires_at=time.time() + lease) if lease else old, "renew")

    def expire(self, trials: Iterable[int]) -> list[int]:
        """Give up waiting for those of `trials` that are still pending past their lease."""
        now = time.time()
        overdue = [old for old in map(self.get, trials) if old.state == "pending" and (old.expires_at or now) < now]
        return [self.save(old, replace(old, state="expired"), "expire") for old in overdue]
