"""One study's trials during one change."""

import time
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lawseeker.study.record import Planned, Record
from lawseeker.study.store import Header, Selection, Store
from lawseeker_client.errors import UnknownTrial

_PAGE = 1000


class Ledger:
    """The store as it will be after the change. Only `write` alters it, so a long change can be worked out in parts."""

    def __init__(self, store: Store, header: Header) -> None:
        self.store = store
        self.header = header
        self.began = time.time()  # labels that are told together have one time, by which they are known as a batch
        self.new_header: Header | None = None
        self.saved: list[tuple[str, Record]] = []  # each with its action
        self._latest: dict[int, Record] = {}
        self._keys: dict[str, int] = {}
        self._known_last: int | None = None

    def write(self) -> None:
        if self.new_header:
            self.store.save_header(self.new_header)
        self.store.save_records(self.header.id, self.saved)
        self.store.save_keys(self.header.id, self._keys)

    def get(self, trial: int) -> Record:
        if record := self._latest.get(trial) or self.store.record(self.header.id, trial):
            return record
        last = self._last_trial()
        known = f"its trials are 1 to {last}" if last else "ask for one first"
        raise UnknownTrial(f"the study {self.header.name!r} has no trial {trial}: {known}")

    def tagged_labels(self, tag: str) -> Iterator[Record]:
        """As they were before the change."""
        after = 0
        while page := list(self.store.records(self.header.id, Selection("labelled", tag, after=after, limit=_PAGE))):
            yield from page
            after = page[-1].id
        if not after:
            raise UnknownTrial(f"no label in the study {self.header.name!r} has the tag {tag!r}")

    def keyed_trial(self, key: str) -> int | None:
        return self._keys.get(key) or self.store.keyed_trial(self.header.id, key)

    def save_key(self, key: str, trial: int) -> None:
        self._keys[key] = trial

    def blank(self) -> Record:
        """The next trial, not yet saved."""
        return Record(self._last_trial() + 1, "pending", {})

    def save(self, old: Record, new: Record, action: str) -> int:
        """Keep `new` and its place in the history, if it differs from `old`. Returns the trial's id."""
        if new != old:
            if new.evidence != old.evidence:
                new = replace(new, label_stamp=self.store.stamp())
            self.saved.append((action, new))
            self._latest[new.id] = new
            self._known_last = max(self._last_trial(), new.id)
        return new.id

    def issue(self, planned: Planned, owner: str | None, lease: float | None) -> int:
        blank, now = self.blank(), time.time()
        asked = replace(blank, point=planned.point, plausible=planned.plausible, row=planned.row, owner=owner)
        return self.save(blank, replace(asked, asked_at=now, expires_at=lease and now + lease), "ask")

    def renew(self, trial: int, lease: float | None) -> int:
        old = self.get(trial)
        renewed = replace(old, expires_at=time.time() + lease) if lease and old.state == "pending" else old
        return self.save(old, renewed, "renew")

    def expire(self, trials: Iterable[int]) -> Iterator[int]:
        """Give up waiting for those of `trials` that are still pending past their lease."""
        now = time.time()
        overdue = (old for old in map(self.get, trials) if old.is_overdue(now))
        return (self.save(old, replace(old, state="expired"), "expire") for old in overdue)

    def _last_trial(self) -> int:
        if self._known_last is None:
            self._known_last = self.store.last_trial(self.header.id)
        return self._known_last
