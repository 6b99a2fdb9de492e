"""Every error that a call can raise. The codes are part of the protocol and never change."""

from collections.abc import Mapping
from typing import Any, ClassVar


class LawseekerError(Exception):
    """`rows` maps the index of each bad row of a bulk call, counted from 0, to what is wrong with it."""

    code: ClassVar[str] = "internal"

    def __init__(self, message: str, rows: Mapping[int, str] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.rows = dict(rows or {})

    def to_wire(self) -> dict[str, Any]:
        rows = [{"row": row, "message": message} for row, message in self.rows.items()]
        return {"code": self.code, "message": self.message, "rows": rows}

    @staticmethod
    def from_wire(error: Mapping[str, Any]) -> LawseekerError:
        kinds = {kind.code: kind for kind in LawseekerError.__subclasses__()}
        rows = {entry["row"]: entry["message"] for entry in error["rows"]}
        return kinds.get(error["code"], LawseekerError)(error["message"], rows)


class BadRequest(LawseekerError):
    """A malformed message, or an argument that cannot be right."""

    code = "bad_request"


class UnsupportedVersion(LawseekerError):
    """The daemon speaks another version of the protocol."""

    code = "unsupported_version"


class LimitExceeded(LawseekerError):
    """The request is past one of the stated limits."""

    code = "limit_exceeded"


class UnknownStudy(LawseekerError):
    code = "unknown_study"


class UnknownTrial(LawseekerError):
    code = "unknown_trial"


class Conflict(LawseekerError):
    """The request contradicts what the daemon holds, as a second and different label for one trial does."""

    code = "conflict"


class StudyClosed(LawseekerError):
    """The study is paused or archived."""

    code = "study_closed"


class BudgetSpent(LawseekerError):
    """Labels and pending trials have reached the study's budget."""

    code = "budget_spent"


class SpaceExhausted(LawseekerError):
    """No point is left that meets the bounds and constraints."""

    code = "space_exhausted"


class NoModel(LawseekerError):
    """The study has no formula yet."""

    code = "no_model"


class StorageFailed(LawseekerError):
    """The daemon could not write to its disk. Nothing changed, and the call can be made again."""

    code = "storage_failed"


class WorkerFailed(LawseekerError):
    """A computation failed each time that it was tried. The labels are safe."""

    code = "worker_failed"


class KeyRefused(LawseekerError):
    """The daemon does not accept this client's key."""

    code = "key_refused"


class Unreachable(LawseekerError):
    """No daemon answered."""

    code = "unreachable"
