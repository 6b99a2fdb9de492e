"""The rules for telling, correcting and withdrawing labels. Each function returns the ids of its trials."""

from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from lawseeker.study.checking import Cell, Cells, Name, Strict, all_inputs, check_known, decoding, finite, refuse_rows
from lawseeker.study.ledger import Ledger
from lawseeker.study.record import Record
from lawseeker_client.errors import BadRequest, Conflict, LawseekerError, StudyClosed
from lawseeker_client.results import Point

MAX_TAGS = 100
_MOST_FAULTS = 1000  # a bulk tell stops looking after this many bad rows

TrialId = Annotated[int, Meta(ge=0, le=2**53)]
Note = Annotated[str, Meta(max_length=10_000)]


class Label(Strict, frozen=True):
    trial: TrialId | None = None
    value: Cell | Cells = None
    sigma: Cell | Cells = None
    point: Cells | None = None
    tags: Annotated[tuple[Name, ...], Meta(max_length=MAX_TAGS)] = ()
    note: Note | None = None


class Row(Label, frozen=True):
    key: Name | None = None
    failure: Literal["failed", "infeasible"] | None = None  # in place of a value


_read_row = msgspec.msgpack.Decoder(Row).decode


def tell(ledger: Ledger, label: Label) -> int:
    """Label a trial in any state, or a point that nobody asked for. A trial may get its outputs one at a time."""
    old = _trial_or_blank(ledger, label)
    values = _by_output(label.value, ledger.header.definition.outputs, "label")
    if all(value is None for value in values.values()):
        raise BadRequest("there is no label to record: give a value, or fail the trial")
    new = _revised(ledger, old, label, {output: value for output, value in values.items() if value is not None})
    if old.state != "labelled":
        new = replace(new, state="labelled", told_at=ledger.began, told_stamp=ledger.store.stamp(), expires_at=None)
    for kind, before, after in (("", old.values, new.values), ("the sigma of ", old.sigmas, new.sigmas)):
        _refuse_overwriting(old, kind, before, after)
    if old.state == "labelled":
        _refuse_overwriting(old, "", old.point, new.point)
    return ledger.save(old, new, "observe" if label.trial is None else "tell")


def tell_many(ledger: Ledger, rows: Sequence[msgspec.Raw]) -> Iterator[int]:
    faults = {}
    for index, packed in enumerate(rows):
        try:
            with decoding("the row"):
                row = _read_row(packed)
            yield _tell_row(ledger, row)
        except LawseekerError as error:
            faults[index] = error.message
            if len(faults) == _MOST_FAULTS:
                break
    if faults:
        raise refuse_rows(faults)


def amend(ledger: Ledger, old: Record, label: Label) -> int:
    _require_open(ledger)
    if old.state != "labelled":
        raise Conflict(f"trial {old.id} is {old.state}, so it has no label to amend: tell it one")
    new = _revised(ledger, old, label, _by_output(label.value, ledger.header.definition.outputs, "label"))
    if not new.values:
        raise BadRequest(f"that would leave trial {old.id} with no label: retract it instead")
    return ledger.save(old, new, "amend")


def rescale(ledger: Ledger, tag: str, output: str, scale: float, offset: float, note: str | None) -> Iterator[int]:
    if scale == 0:
        raise BadRequest("a scale of 0 would erase the labels: retract them instead")

    def corrected(old: Record) -> Label:
        sigma = old.sigmas.get(output)
        return Label(
            value={output: scale * old.values[output] + offset}, sigma={output: sigma and abs(scale) * sigma}, note=note
        )

    return (amend(ledger, old, corrected(old)) for old in ledger.tagged_labels(tag) if output in old.values)


def retract(ledger: Ledger, old: Record, note: str | None) -> int:
    _require_open(ledger)
    new = replace(old, state="retracted", values={}, sigmas={}, told_at=None, expires_at=None)
    return ledger.save(old, _annotated(new, Label(note=note)), "retract")


def fail(ledger: Ledger, label: Label, infeasible: bool) -> int:
    old = _trial_or_blank(ledger, label)
    if old.state == "labelled":
        raise Conflict(f"trial {old.id} has a label: retract it first")
    new = _revised(ledger, old, label, {}) if label.point else _annotated(old, label)
    return ledger.save(old, replace(new, state="infeasible" if infeasible else "failed", expires_at=None), "fail")


def _tell_row(ledger: Ledger, row: Row) -> int:
    if row.key and (seen := ledger.keyed_trial(row.key)):
        return seen
    if row.failure and row.value is not None:
        raise BadRequest("give a value or a failure, not both")
    trial = fail(ledger, row, row.failure == "infeasible") if row.failure else tell(ledger, row)
    if row.key:
        ledger.save_key(row.key, trial)
    return trial


def _trial_or_blank(ledger: Ledger, label: Label) -> Record:
    if label.trial is not None:
        return ledger.get(label.trial)
    _require_open(ledger)
    if not label.point:
        raise BadRequest("give the trial that was asked for, or the point that was measured")
    return ledger.blank()


def _revised(ledger: Ledger, old: Record, label: Label, told: dict[str, float | None]) -> Record:
    """`old` with all that the label gives. An output that is told None loses its value."""
    definition = ledger.header.definition
    values = {output: value for output, value in (old.values | told).items() if value is not None}
    goes_with_value = len(told) == 1 and not isinstance(label.sigma, dict)
    given = _by_output(label.sigma, told if goes_with_value else definition.outputs, "sigma")
    for output, sigma in given.items():
        if sigma is not None and sigma <= 0:
            raise BadRequest(f"the sigma of {output} must be positive, not {sigma!r}")
    sigmas = {output: sigma for output, sigma in (old.sigmas | given).items() if sigma and output in values}
    asked = {name: value if isinstance(value, str) else float(value) for name, value in old.point.items()}
    point = all_inputs(asked | (label.point or {}), definition.levels)
    new = replace(old, values=values, sigmas=sigmas)
    if point != old.point:
        new = replace(new, point=point, asked_point=old.as_asked or None, plausible={})
    return _annotated(new, label)


def _annotated(record: Record, label: Label) -> Record:
    tags = list(dict.fromkeys([*record.tags, *label.tags]))
    return replace(record, tags=tags, note=record.note if label.note is None else label.note)


def _by_output(given: Cell | Cells, outputs: Collection[str], kind: str) -> dict[str, float | None]:
    if given is None:
        return {}
    if not isinstance(given, dict):
        if len(outputs) > 1:
            raise BadRequest(f"the study has several outputs: give each {kind} by name ({', '.join(outputs)})")
        given = dict.fromkeys(outputs, given)
    check_known(given, outputs, "outputs")
    return {name: None if cell is None else finite(cell, f"the {kind} of {name}") for name, cell in given.items()}


def _refuse_overwriting(old: Record, kind: str, before: Point, after: Point) -> None:
    for name, value in before.items():
        if after.get(name) != value:
            raise Conflict(
                f"trial {old.id} was already told that {kind}{name} is {value!r}, not {after.get(name)!r}: "
                "amend it to correct that, or observe the point again for a replicate"
            )


def _require_open(ledger: Ledger) -> None:
    if ledger.header.state == "archived":
        raise StudyClosed(f"the study {ledger.header.name!r} is archived: resume it first")
