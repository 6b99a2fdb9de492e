"""What a study is: its variables, outputs and options. `jobs/setup.py` checks what takes the engine to check."""

import math
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from lawseeker.fitting.options import NoiseKind
from lawseeker.formula.catalogue import Guess, Text, as_list
from lawseeker.formula.names import check_names
from lawseeker.formula.operators import OPERATORS
from lawseeker.search.options import Inheritance, Proposer, Tuning
from lawseeker.study.checking import Name, Strict, check_known, decoding
from lawseeker.study.limits import read_limits
from lawseeker_client.errors import BadRequest, Conflict, LimitExceeded
from lawseeker_client.protocol import MAX_LEVELS, MAX_OUTPUTS, MAX_VARIABLES

MAX_BYTES = 2**20
MAX_GUESSES = 100

Formulas = Annotated[list[Text], Meta(max_length=MAX_GUESSES)]
Names = Annotated[tuple[Name, ...], Meta(max_length=MAX_VARIABLES)]


class Variable(Strict, frozen=True):
    low: float | None = None
    high: float | None = None
    scale: Literal["linear", "log"] = "linear"
    step: float | None = None
    integer: bool = False
    values: list[float | Name] | None = None
    controlled: bool = True
    unit: Name | None = None

    @property
    def levels(self) -> list[str]:
        """If it is a group."""
        values = self.values or ()
        return [str(value) for value in values] if values and isinstance(values[0], str) else []


class Output(Strict, frozen=True):
    unit: Name | None = None
    tolerance: float | None = None  # either of these two takes the place of both of the study's
    absolute_tolerance: float | None = None
    low: float | None = None
    high: float | None = None
    noise: NoiseKind = "auto"
    rises_with: Names = ()
    falls_with: Names = ()


class Definition(Strict, frozen=True):
    variables: Annotated[dict[Name, Variable], Meta(min_length=1, max_length=MAX_VARIABLES)]
    outputs: Annotated[dict[Name, Output], Meta(min_length=1, max_length=MAX_OUTPUTS)]
    seed: Annotated[int, Meta(ge=0)] = 0
    strategy: Name = "auto"
    round_seconds: Annotated[float, Meta(gt=0, le=3600)] = 2.0
    idle_seconds: Annotated[float, Meta(ge=0, le=1e7)] = 300.0
    round_steps: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    constraints: Formulas = msgspec.field(default_factory=list)
    goal: Literal["discover", "minimize", "maximize"] | float = "discover"  # a number is a set point
    target: Name | None = None  # the output that the goal concerns, if not the first
    budget: Annotated[int, Meta(ge=1)] | None = None
    guesses: dict[Name, Annotated[list[Text | Guess], Meta(max_length=MAX_GUESSES)]] = msgspec.field(
        default_factory=dict
    )
    operators: Annotated[list[Name], Meta(min_length=1)] = msgspec.field(default_factory=lambda: list(OPERATORS))
    proposers: list[Proposer] = msgspec.field(default_factory=lambda: list(get_args(Proposer)))
    tuning: Tuning = "both"
    inheritance: Inheritance = "lamarck"
    limits: Formulas = msgspec.field(default_factory=list)  # on outputs, within which the goal is sought
    tolerance: float | None = None
    absolute_tolerance: float | None = None
    functions: Annotated[dict[Name, Text], Meta(max_length=MAX_GUESSES)] = msgspec.field(default_factory=dict)
    catalogue: bool = True
    standards: Annotated[list[Guess], Meta(max_length=MAX_GUESSES)] = msgspec.field(default_factory=list)

    @property
    def levels(self) -> dict[str, list[str]]:
        """Of each variable: none unless it is a group."""
        return {name: variable.levels for name, variable in self.variables.items()}

    def output(self, name: str | None) -> str:
        """The output of that name, or the first."""
        if name is None:
            return next(iter(self.outputs))
        check_known([name], self.outputs, "outputs")
        return name


_FIELDS = Definition.__struct_fields__
_NOT_SEARCHED = {"budget", "idle_seconds", "round_seconds", "round_steps", "strategy"}


def unpack(packed: msgspec.Raw) -> dict[str, Any]:
    """The fields of a definition or of a change to one, as the client wrote them."""
    if len(packed) > MAX_BYTES:
        raise LimitExceeded(f"a definition has at most {MAX_BYTES:,} bytes, and this one has {len(packed):,}")
    with decoding("the definition"):
        return msgspec.msgpack.decode(packed, type=dict[str, Any])


def define(fields: dict[str, Any]) -> Definition:
    """A definition from fields that may use the short forms."""
    check_known(fields, _FIELDS, "options")
    fields = {name: value for name, value in fields.items() if value is not None}
    variables = fields.get("variables")
    if not isinstance(variables, dict) or not variables:
        raise BadRequest("give the variables as a map from each name to its range, such as {'T': (300, 400)}")
    if len(variables) > MAX_VARIABLES:
        raise LimitExceeded(f"a study has at most {MAX_VARIABLES} variables, not {len(variables)}")
    fields["variables"] = {name: _variable(name, form) for name, form in variables.items()}
    fields["outputs"] = _outputs(fields.get("outputs", "result" if "y" in variables else "y"))
    fields |= {name: as_list(fields.get(name, [])) for name in ("constraints", "limits")}
    guesses = as_list(fields.get("guesses") or {})
    if not isinstance(guesses, dict):
        guesses = {next(iter(fields["outputs"]), ""): guesses}
    fields["guesses"] = {output: as_list(texts) for output, texts in guesses.items()}
    with decoding("the definition", Definition):
        definition = msgspec.convert(fields, Definition)
    _check_names(definition)
    _check_goal(definition)
    return definition


def revise(definition: Definition, changes: dict[str, Any]) -> Definition:
    """The definition with some options replaced. A variable or an output keeps whatever its change leaves out."""
    fields = msgspec.to_builtins(definition)
    variables = fields["variables"]
    ranges = changes.get("variables", {})
    if not isinstance(ranges, dict):
        raise BadRequest("give the variables to change as a map, such as {'T': (300, 350)}")
    for name, form in ranges.items():
        if name not in variables:
            raise Conflict(f"a study cannot gain the variable {_text(name)!r}: create another and import the labels")
        change = _spelt_out(name, form)
        replaced = ("low", "high", "step") if change.get("values") else ("values",) if "low" in change else ()
        variables[name] |= dict.fromkeys(replaced) | change
    outputs = changes.get("outputs", {})
    if isinstance(outputs, dict) and all(isinstance(form, dict) for form in outputs.values()):
        outputs = fields["outputs"] | {name: fields["outputs"].get(name, {}) | form for name, form in outputs.items()}
    revised = define(fields | changes | {"variables": variables, "outputs": outputs})
    for (name, old), new in zip(definition.levels.items(), revised.levels.values(), strict=True):
        if bool(old) != bool(new) or new[: len(old)] != old:
            raise Conflict(
                f"the levels of {name} can only be added to, after {', '.join(old) or 'it is created as a group'}. "
                f"To stop asking for one, add the constraint {name} != 'LEVEL'"
            )
    if list(revised.outputs) != list(definition.outputs):
        raise Conflict("the outputs of a study cannot change: create another and import the labels")
    return revised


def differences(old: Definition, new: Definition) -> list[str]:
    """What tells two definitions apart, in words."""

    def compare(path: str, before: Any, after: Any) -> list[str]:
        if before == after:
            return []
        if not (isinstance(before, dict) and isinstance(after, dict)):
            return [f"{path} is {before!r} there and {after!r} here"]
        found = [f"{path}.{key} is only there" for key in before if key not in after]
        found += [f"{path}.{key} is only here" for key in after if key not in before]
        shared = (key for key in before if key in after)
        return found + [each for key in shared for each in compare(f"{path}.{key}", before[key], after[key])]

    return [each[1:300] for each in compare("", msgspec.to_builtins(old), msgspec.to_builtins(new))]


def changes_findings(old: Definition, new: Definition) -> bool:
    """Whether the formulas or the verdict must be worked out again."""
    return any(getattr(old, name) != getattr(new, name) for name in _FIELDS if name not in _NOT_SEARCHED)


def _variable(name: object, form: object) -> Variable:
    with decoding(f"variable {_text(name)!r}", Variable):
        variable = msgspec.convert(_spelt_out(name, form), Variable)
    if (levels := variable.levels) and not 2 <= len(levels) <= MAX_LEVELS:
        raise BadRequest(f"variable {name!r}: a group has 2 to {MAX_LEVELS} levels, not {len(levels)}")
    if strange := [level for level in levels if level != level.strip() or not level.isprintable()]:
        raise BadRequest(
            f"variable {name!r}: {strange[0]!r} cannot name a level: use printable text with no space at either end"
        )
    return variable


def _spelt_out(name: object, form: object) -> dict[str, Any]:
    match form:
        case dict():
            return form
        case [low, high]:
            return {"low": low, "high": high}
        case [low, high, "log" | "linear" as scale]:
            return {"low": low, "high": high, "scale": scale}
        case [low, high, "integer" | "int"]:
            return {"low": low, "high": high, "integer": True}
    raise BadRequest(
        f"variable {_text(name)!r}: write (low, high), (low, high, 'log'), (low, high, 'integer'), "
        "or a map such as {'low': 0, 'high': 1, 'step': 0.1} or {'values': [1, 2, 5]}"
    )


def _outputs(form: object) -> dict[str, Any]:
    if isinstance(form, dict):
        return {name: _output(each) for name, each in form.items()}
    with decoding("the outputs"):
        return {name: {} for name in msgspec.convert(as_list(form), list[str])}


def _output(form: object) -> object:
    if not isinstance(form, dict):
        return {"unit": form} if isinstance(form, str | None) else form
    return form | {key: as_list(form[key] or []) for key in ("rises_with", "falls_with") if key in form}


def _text(name: object) -> str:
    if not isinstance(name, str):
        raise BadRequest(f"the name of a variable is text, not {type(name).__name__}")
    return name[:200]


def _check_names(definition: Definition) -> None:
    try:
        check_names(definition.variables)
    except ValueError as error:
        raise BadRequest(str(error)) from None
    for name in definition.outputs:
        if name in definition.variables or not name.isprintable():
            raise BadRequest(f"{name!r} cannot name an output: use printable text that names no variable")
    check_known([*definition.guesses, definition.output(definition.target)], definition.outputs, "outputs")


def _check_goal(definition: Definition) -> None:
    if not isinstance(definition.goal, str) and not math.isfinite(definition.goal):
        raise BadRequest(f"a set point is a finite number, not {definition.goal}")
    if read_limits(definition.limits, definition.outputs) and definition.goal == "discover":
        raise BadRequest("limits need a goal: set it to 'minimize', 'maximize' or a set point")
