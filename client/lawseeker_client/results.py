"""What calls return. The daemon sends these very classes, so their fields are the fields on the wire."""

import dataclasses
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from types import UnionType
from typing import Any, Literal, get_args, get_origin

Point = dict[str, Any]  # a number for each variable, or the name of a level
TrialState = Literal["pending", "labelled", "failed", "infeasible", "retracted", "expired"]
StudyState = Literal["active", "paused", "archived"]
VerdictState = Literal[
    "too_few_labels", "rivals_disagree", "confirming", "converged", "within_tolerance", "no_compact_law"
]
FINAL_VERDICTS = ("within_tolerance", "converged")


@dataclass(frozen=True)
class Trial:
    """Times are seconds since 1970."""

    study: str
    id: int
    state: TrialState
    point: Point
    value: float | None  # of the study's first output
    values: dict[str, float]  # of each output that was told
    sigmas: dict[str, float]
    suspect: bool  # far from the leading formula: worth a second look
    tags: list[str]
    note: str
    owner: str | None
    row: int | None  # its index in the pool that it was chosen from
    asked_at: float | None
    told_at: float | None
    expires_at: float | None

    def __hash__(self) -> int:
        return hash((self.study, self.id))


@dataclass(frozen=True)
class Told:
    """The outcome of a bulk tell."""

    ids: list[int]  # the trial of each row
    added: int  # rows that changed something; the daemon already had the others


@dataclass(frozen=True)
class Change:
    """One step in the history of a trial."""

    time: float
    action: str
    trial: Trial  # as the change left it


@dataclass(frozen=True)
class Program:
    """A formula as the daemon's postfix arrays."""

    codes: list[int]
    values: list[float]
    names: list[str] = dataclasses.field(default_factory=list)  # of each constant, if they have names
    levels: list[str | None] = dataclasses.field(default_factory=list)


@dataclass(frozen=True)
class Parameter:
    """A constant of a model, with its standard error and 95% interval. An end that is open is infinite."""

    name: str
    level: str | None  # if it has a value for each level of a group
    value: float
    error: float
    low: float
    high: float
    remark: str = ""  # if it is fixed or at its bound, or the labels do not determine it

    @property
    def digits(self) -> int:
        """That are worth printing."""
        return 3 + int(math.log10(min(max(abs(self.value) / self.error, 1), 1e9))) if self.error > 0 else 6


@dataclass(frozen=True)
class Boundary:
    """Two regimes meet where the quantity has the value, whose 95% interval is from `low` to `high`."""

    quantity: str  # a Python expression
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class StandardModel:
    name: str
    formula: str
    variables: list[str]
    about: str


@dataclass(frozen=True)
class Accuracy:
    """How far an approximation is estimated to be off, at points that it was not fitted to."""

    typical: float  # in half of the space it is less
    high: float  # and less than this in 95%
    worst: float
    is_relative: bool  # they are shares of the value, or else in the output's units
    ranges: list[list[float]]  # the least and greatest value of each variable


@dataclass(frozen=True, repr=False)
class Model:
    output: str
    formula: str  # a Python expression at full precision, whose value is the daemon's prediction
    text: str  # with the fewest digits that keep the fit
    latex: str
    size: int
    constants: list[float]
    errors: list[float]  # the standard error of each constant
    covariance: list[list[float]]
    additive_noise: float
    relative_noise: float
    support: float  # the chance that its form is the law's
    description_length: float
    rmse: float  # this and R² are on the labels that the leader trusts
    r_squared: float
    freedom: int
    exact: bool
    suspects: list[int]  # trials whose labels it leaves out as wild
    program: Program
    digits: list[int] = dataclasses.field(default_factory=list)  # to which `text` rounds each of the program's values
    noise: dict[str, Any] = dataclasses.field(default_factory=dict)  # the whole account of it
    accuracy: Accuracy | None = None  # if it is an approximation
    misfit: dict[str, Any] | None = None  # the whole account of its error, if it is the leading one
    guess: str | None = None  # the name or text of the guess that it is
    name: str | None = None  # that, or the standard model that it is, or the guess that it corrects
    form: str = ""  # `text`, with the names of its constants if they have any
    parameters: list[Parameter] = dataclasses.field(default_factory=list)
    rejected: bool = False  # it is a guess, and the labels reject it
    remark: str = ""  # what they say of a guess, and where it misses
    boundaries: list[Boundary] = dataclasses.field(default_factory=list)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Model {self.output} = {self.text}>"

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


@dataclass(frozen=True)
class Prediction:
    """`low` to `high` holds a new measurement 95 times in 100, and `law_low` to `law_high` the law itself."""

    value: float
    low: float
    high: float
    law_low: float
    law_high: float


@dataclass(frozen=True)
class Optimum:
    point: Point
    value: float
    low: float
    high: float
    chance: float = 1.0  # that the limits hold there


@dataclass(frozen=True)
class OutputStatus:
    labels: int
    verdict: VerdictState
    message: str
    best: str | None  # the leading formula, rounded
    suspects: list[int]
    identified: bool = False


@dataclass(frozen=True)
class Status:
    """With several outputs, `verdict` and `message` are those of the first that is least settled."""

    study: str
    state: StudyState
    revision: int  # differs whenever anything about the study does
    labels: int
    pending: int
    failed: int
    infeasible: int
    budget: int | None
    converged: bool
    verdict: VerdictState
    message: str
    suspects: list[int]
    outputs: dict[str, OutputStatus]
    current: bool  # the formulas cover every label told so far
    searching: bool
    rounds: int
    candidates: int  # formulas tried in all rounds; matching adds its units of work, each about one lookup
    done: bool = False  # there is no reason to measure more, and the message says why
    identified: bool = False  # the labels single out the form of every output

    def __str__(self) -> str:
        return f"{self.study}: {self.labels} labelled, {self.pending} pending. {self.message}"


@dataclass(frozen=True)
class Milestone:
    """Where an output stood when it had a number of labels."""

    labels: int
    text: str
    size: int
    rmse: float
    r_squared: float
    support: float
    verdict: VerdictState


@dataclass(frozen=True)
class Overview:
    """One consistent view of an output: all that a report needs besides the trials."""

    output: str
    definition: dict[str, Any]
    status: Status
    models: list[Model]
    front: list[Model]  # the best model of each size, smallest first
    progress: list[Milestone]
    next_points: list[Point]


@dataclass(frozen=True)
class Health:
    uptime_seconds: float
    studies: int
    workers: int
    ready_workers: int  # those that have loaded their kernels
    busy_workers: int
    worker_pids: list[int]
    worker_restarts: int
    waiting_requests: int
    queued_rounds: int
    rounds: int
    queue_seconds: dict[str, float]  # median and max over the latest rounds
    round_seconds: dict[str, float]
    storage_error: str | None  # why the latest write failed, until one succeeds


def from_wire[Result](kind: type[Result], value: Any) -> Result:
    """Build `kind` from a decoded reply. Fields that a newer daemon adds are left out."""
    result: Result = _cached_builder(kind)(value)
    return result


def _builder(kind: Any) -> Callable[[Any], Any]:
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        fields = {field.name: _builder(field.type) for field in dataclasses.fields(kind)}
        return lambda value: kind(**{name: build(value[name]) for name, build in fields.items() if name in value})
    if arguments := [each for each in get_args(kind) if dataclasses.is_dataclass(each)]:
        build = _builder(arguments[0])
        if get_origin(kind) is UnionType:
            return lambda value: value and build(value)
        if get_origin(kind) is list:
            return lambda values: [build(value) for value in values]
        return lambda values: {name: build(value) for name, value in values.items()}
    return lambda value: value


_cached_builder: Callable[[Any], Callable[[Any], Any]] = functools.cache(_builder)
