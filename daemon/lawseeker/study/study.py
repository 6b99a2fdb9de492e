"""A study in the daemon's memory. It holds only what is already on disk, and what rounds made of that."""

import logging
from collections.abc import Iterable

from lawseeker.study.findings import Findings, OutputFindings
from lawseeker.study.record import Planned, Record
from lawseeker.study.store import Header, Selection, Store
from lawseeker.study.table import Snapshot, Table

log = logging.getLogger(__name__)


class Study:
    def __init__(self, store: Store, header: Header) -> None:
        self._stamp = store.stamp
        self.header = header
        self.table = Table(header.definition)
        self.pending: dict[int, Record] = {}
        self.version = header.stamp  # grows with each change that the search must hear of
        self.revision = store.stamp()  # grows with every change
        self.findings = Findings({output: OutputFindings() for output in header.definition.outputs})
        self.plan: list[Planned] = []  # the next points, best first, chosen in view of every pending trial
        self.plan_epoch = 0  # grows with each change that spoils a plan being made

    @classmethod
    def load(cls, store: Store, header: Header) -> Study:
        study = cls(store, header)
        study.take_records(store.records(header.id, Selection()))
        if checkpoint := store.checkpoint(header.id):
            try:
                study.findings = Findings.from_bytes(checkpoint)
            except ValueError as error:
                log.warning("checkpoint_damaged", extra={"study": header.name, "cause": str(error)})
        return study

    @property
    def current(self) -> bool:
        return self.findings.version == self.version

    def snapshot(self) -> Snapshot:
        return Snapshot(self.header.definition, bytes(self.table), self.findings.populations, self.header.former)

    def take_header(self, header: Header) -> None:
        self.header, self.table.levels = header, header.definition.levels
        self.version = max(self.version, header.stamp)
        self._spoil_plan()
        self.revision = self._stamp()

    def publish(self, findings: Findings, plan: list[Planned], plan_epoch: int) -> None:
        self.findings = findings
        self.plan = plan if plan_epoch == self.plan_epoch else []
        self.revision = self._stamp()

    def take_records(self, records: Iterable[Record]) -> None:
        for record in records:
            if record.id > len(self.table):
                self._note_new_point(record)
            if record.state in ("infeasible", "failed"):
                self._spoil_plan()
            self.table.put(record)
            self.version = max(self.version, record.label_stamp)
            if record.state == "pending":
                self.pending[record.id] = record
            else:
                self.pending.pop(record.id, None)
        self.revision = self._stamp()

    def _note_new_point(self, record: Record) -> None:
        if record.state == "pending":
            rest = self.plan[1:] if self.plan and self.plan[0].point == record.point else []
            self._spoil_plan()
            self.plan = rest
        elif self.plan:
            self.plan = [planned for planned in self.plan if planned.point != record.point]

    def _spoil_plan(self) -> None:
        self.plan = []
        self.plan_epoch += 1
