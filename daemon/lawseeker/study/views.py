"""A study and its trials as clients see them."""

from collections.abc import Iterable

from lawseeker.formula.catalogue import catalogue
from lawseeker.study.record import Record
from lawseeker.study.study import Study
from lawseeker_client.results import FINAL_VERDICTS, OutputStatus, StandardModel, Status, Trial

_RECHECKING = "The study has changed since its formula was confirmed, and a round is checking that it still holds."
_FIRST_ROUND = "The first round on these labels has not ended yet."


def status(study: Study, searching: bool) -> Status:
    outputs = {output: _output_status(study, output) for output in study.header.definition.outputs}
    name = min(outputs, key=lambda output: [outputs[output].verdict == each for each in FINAL_VERDICTS[::-1]])
    message = outputs[name].message if len(outputs) == 1 else f"{name}: {outputs[name].message}"
    is_final, states = outputs[name].verdict in FINAL_VERDICTS, study.table.states
    ending = "" if is_final else _ending(study)
    return Status(
        study=study.header.name,
        state=study.header.state,
        revision=study.revision,
        labels=states["labelled"],
        pending=states["pending"],
        failed=states["failed"],
        infeasible=states["infeasible"],
        budget=study.header.definition.budget,
        converged=outputs[name].verdict == "converged",
        verdict=outputs[name].verdict,
        message=f"Done: {ending}. {message}" if ending else message,
        suspects=sorted({trial for each in outputs.values() for trial in each.suspects}),
        outputs=outputs,
        current=study.current,
        searching=searching,
        rounds=study.findings.rounds,
        candidates=study.findings.candidates,
        done=is_final or bool(ending),
        identified=all(each.identified for each in outputs.values()),
    )


def standard_models() -> list[StandardModel]:
    return [StandardModel(each.name or "", each.formula, list(each.variables), each.about) for each in catalogue()]


def _ending(study: Study) -> str:
    budget, states = study.header.definition.budget, study.table.states
    if budget and states["labelled"] + states["pending"] >= budget:
        return f"the budget of {budget} is spent" + ", with the pending trials" * (states["labelled"] < budget)
    return study.findings.ending if study.current else ""


def trials(study: Study, records: Iterable[Record]) -> list[Trial]:
    """A label that no round has seen yet is suspect if it is far from what was expected at its ask."""
    first = study.header.definition.output(None)
    suspects = {trial for output in study.findings.outputs for trial in _suspects(study, output)}
    return [
        Trial(
            study=study.header.name,
            id=record.id,
            state=record.state,
            point=record.point,
            value=record.values.get(first),
            values=record.values,
            sigmas=record.sigmas,
            suspect=_is_out_of_bounds(study, record)
            or (record.surprising if record.label_stamp > study.findings.version else record.id in suspects),
            tags=record.tags,
            note=record.note,
            owner=record.owner,
            row=record.row,
            asked_at=record.asked_at,
            told_at=record.told_at,
            expires_at=record.expires_at,
        )
        for record in records
    ]


def _is_out_of_bounds(study: Study, record: Record) -> bool:
    pairs = ((study.header.definition.outputs[output], value) for output, value in record.values.items())
    return any(
        (output.low is not None and value < output.low) or (output.high is not None and value > output.high)
        for output, value in pairs
    )


def _output_status(study: Study, output: str) -> OutputStatus:
    found, labels = study.findings.outputs[output], study.table.labels[output]
    verdict, message = found.verdict, found.message
    if not study.current and verdict in FINAL_VERDICTS:
        verdict, message = "confirming", _RECHECKING
    elif not study.current and labels and not found.models:
        message = _FIRST_ROUND
    best = found.models[0].text if found.models else None
    return OutputStatus(labels, verdict, message, best, _suspects(study, output), found.identified and study.current)


def _suspects(study: Study, output: str) -> list[int]:
    """Those of the leader's suspects that have not been corrected since."""
    models = study.findings.outputs[output].models
    flagged = models[0].suspects if models else []
    return [trial for trial in flagged if study.table.label_stamp(trial) <= study.findings.version]
