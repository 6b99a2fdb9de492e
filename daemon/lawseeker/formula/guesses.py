"""Reads the scientist's own models: named constants, building blocks, standard models and parts left to the search."""

import ast
import difflib
import itertools
import math
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from lawseeker.formula import operators as op
from lawseeker.formula.catalogue import Guess, catalogue
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import Levels
from lawseeker.formula.names import NAME
from lawseeker.formula.parameters import MAX_CONSTANTS, Parameter, Source
from lawseeker.formula.parser import FUNCTION_NAMES, NUMBERS, FormulaError, Reader, checked
from lawseeker.formula.tree import Node, constant, variable

MAX_UNKNOWNS = 4
FIRST_UNKNOWN = op.MAX_VARIABLES - MAX_UNKNOWNS  # a part to find stands in a guess as the variable of such a column
_SIGNATURE = re.compile(r"\s*([^\W\d]\w*)\s*\(([^()]*)\)\s*")
_EULERS = re.compile(r"\s*(\*\*|\^)")
_EQUATION = re.compile(r"(?<![<>=!])=(?!=)")
_GUESS_COST = 1.0  # nats: scientists are often right. All guesses cost the same, so the labels alone decide among them
_ALIKE = 0.8
_BLOCK_COST = 2.0


class Vocabulary:
    """What the names in a guess may stand for. `standards` are the user's additions to the catalogue."""

    def __init__(
        self,
        names: Sequence[str],
        levels: Levels | None = None,
        functions: Mapping[str, str] | None = None,
        standards: Sequence[Guess] = (),
    ) -> None:
        self.names, self.levels = list(names), levels or {}
        self.numeric = [name for column, name in enumerate(names) if column not in self.levels]
        self.texts = dict(itertools.starmap(_signature, (functions or {}).items()))
        self.standards = {each.name: each for each in (*catalogue(), *standards) if each.name}
        self._own_standards = standards
        self._bodies: dict[str, Node | None] = {}
        if len(self.texts) < len(functions or {}):
            raise FormulaError(f"two of the functions have one name: {', '.join(functions or {})}")
        for name in self.texts:
            self.body(name)

    def guess(self, guess: Guess) -> Formula:
        text = guess.formula
        if text.strip() in self.standards and text.strip() not in self.names:
            text = f"{text.strip()}({', '.join(self.numeric)})"
        elif NAME.fullmatch(text.strip()) and text.strip() not in self.names:
            for name in difflib.get_close_matches(text.strip().lower(), self.standards, 1, _ALIKE):
                raise FormulaError(f"there is no standard model {text.strip()!r}: did you mean {name}?")
        elif _EQUATION.search(text):
            raise FormulaError(f"write the guess {text!r} without '=': give only what the output equals")
        reader = _GuessReader(self, text)
        formula = reader.formula(guess)
        if not (formula.columns or reader.splits) and len(set(formula.parameters)) > 1:
            raise FormulaError(
                f"the guess {text!r} has none of the variables ({', '.join(self.names)}): mind their case"
            )
        details = (
            "" if reader.is_expanded else " ".join(text.split()),
            tuple(reader.unknowns),
            reader.splits,
            reader.ascending,
        )
        source = Source("guess", guess.name or guess.formula, _GUESS_COST, 0, *details)
        return replace(formula, source=source._replace(digest=zlib.crc32(repr((formula, source)).encode())))

    def standard(self, entry: Guess) -> Formula:
        """An entry of the catalogue, in its own variables."""
        formula = _GuessReader(self, entry.formula, entry.variables).formula(entry)
        if formula.columns != set(range(len(entry.variables))) or not entry.name:
            raise FormulaError(
                f"the standard model {entry.name or entry.formula!r} needs a name, and a formula in "
                f"{' and '.join(entry.variables)} with no unknown part"
            )
        source = Source("standard", entry.name, entry.cost, zlib.crc32(repr((formula, entry)).encode()))
        traits = {trait: getattr(entry, trait) for trait in ("ascending", "peaks", "rounded", "any_origin")}
        return replace(formula, source=source._replace(**traits))

    def additions(self) -> tuple[Formula, ...]:
        """The user's standard models, and each function as some: scaled, with its first arguments as variables."""
        entries = list(self._own_standards)
        for name, (arguments, _) in self.texts.items():
            scale, offset = (
                next(word + "_" * n for n in itertools.count() if word + "_" * n not in arguments)
                for word in ("scale", "offset")
            )
            call = f"{scale}*{name}({', '.join(arguments)})"
            forms = itertools.product([(name, call), (f"{name} with an offset", f"{call} + {offset}")], (1, 2))
            for (title, text), count in forms:
                entries += [Guess(text, title, variables=arguments[:count], cost=_BLOCK_COST)] * (
                    count <= len(arguments)
                )
        return tuple(map(self.standard, entries))

    def body(self, name: str) -> Node:
        """A function's formula, whose variables are its arguments."""
        if name not in self._bodies:
            self._bodies[name] = None
            arguments, text = self.texts[name]
            try:
                tree = self._bodies[name] = _BodyReader(self, arguments).read(text)
            except FormulaError as error:
                raise FormulaError(f"in the function {name}, {error}") from None
            if unused := set(range(len(arguments))) - Formula.from_tree(tree).columns:
                raise FormulaError(f"the function {name} makes no use of its argument {arguments[min(unused)]}")
        if not (body := self._bodies[name]):
            raise ValueError(f"the function {name} is defined through itself")
        return body


@cache
def standard_models() -> tuple[Formula, ...]:
    return tuple(map(Vocabulary([]).standard, catalogue()))


def _signature(signature: str, text: str) -> tuple[str, tuple[tuple[str, ...], str]]:
    found = _SIGNATURE.fullmatch(signature)
    arguments = tuple(each.strip() for each in found[2].split(",")) if found else ()
    if not found or not all(map(NAME.fullmatch, arguments)) or len(set(arguments)) < len(arguments):
        raise FormulaError(
            f"write a function as its name and distinct arguments, such as 'hill(x, k, n)', not {signature!r}"
        )
    if found[1] in {*FUNCTION_NAMES, "unknown"}:
        raise FormulaError(f"{found[1]} is a function already: give yours another name")
    return found[1], (arguments, text)


class _BodyReader(Reader):
    def __init__(self, vocabulary: Vocabulary, names: Sequence[str]) -> None:
        super().__init__(names)
        self.vocabulary = vocabulary

    @property
    def function_names(self) -> list[str]:
        return [*self.vocabulary.texts, *super().function_names]

    def call(self, name: str, arguments: Sequence[ast.expr]) -> Node:
        if name not in self.vocabulary.texts:
            return super().call(name, arguments)
        return self.applied(name, self.vocabulary.body(name), self.vocabulary.texts[name][0], arguments)

    def applied(self, name: str, body: Node, expected: Sequence[str], arguments: Sequence[ast.expr]) -> Node:
        if len(arguments) != len(expected):
            raise ValueError(
                f"write {name}({', '.join(expected)}), with {len(expected)} in place of {len(arguments)} arguments"
            )
        return checked(body.substitute(list(map(self.node, arguments))))


class _GuessReader(_BodyReader):
    """Until the end, a constant's value is its place among the names, so that it survives being copied."""

    def __init__(self, vocabulary: Vocabulary, text: str, names: Sequence[str] | None = None) -> None:
        super().__init__(vocabulary, vocabulary.names if names is None else names)
        self._text, self._levels = text, vocabulary.levels if names is None else {}
        self._parameters: dict[str, Parameter] = {}
        self._groups: dict[str, int] = {}
        self.unknowns: list[tuple[int, ...]] = []
        self.ascending: tuple[str, ...] = ()
        self.is_expanded = False
        # Dose-response curves are often written with a constant e.
        self._is_e_eulers = all(_EULERS.match(text, each.end()) for each in NAME.finditer(text) if each[0] == "e")

    @property
    def splits(self) -> tuple[tuple[str, int], ...]:
        return tuple(self._groups.items())

    @property
    def function_names(self) -> list[str]:
        return [*super().function_names, "unknown", "or a standard model"]

    def formula(self, guess: Guess) -> Formula:
        """With each constant at one, or as near to that as its bounds allow."""
        formula = Formula.from_tree(self.read(self._text))
        if len(formula.constants) > MAX_CONSTANTS:
            raise FormulaError(
                f"constants appear at most {MAX_CONSTANTS} times in a guess, not {len(formula.constants)}"
            )
        for name in (*guess.constants, *guess.ascending, *guess.peaks, *guess.rounded):
            if name not in self._parameters:
                raise FormulaError(
                    f"{name!r} is not one of the constants of {self._text!r} ({', '.join(self._parameters)})"
                )
        self.ascending = guess.ascending or self.ascending
        for name, given in guess.constants.items():
            low, high = given if isinstance(given, tuple) else (given, given)
            self._parameters[name] = Parameter(
                name, -math.inf if low is None else low, math.inf if high is None else high
            )
        listed = list(self._parameters.values())
        parameters = tuple(listed[int(place)] for place in formula.constants)
        return replace(formula, parameters=parameters).with_constants(min(max(1, e.low), e.high) for e in parameters)

    def node(self, syntax: ast.expr) -> Node:
        match syntax:
            case ast.IfExp(test=test) if any(isinstance(each, ast.Subscript) for each in ast.walk(test)):
                raise ValueError("a threshold is shared by all levels: leave the brackets out of the condition")
            case ast.Subscript(value=ast.Name(id=stand_in), slice=ast.Name(id=group)):
                name, column = self.spelt(stand_in), self.columns.get(self.spelt(group))
                if name in self.columns or column is None or column not in self._levels:
                    raise ValueError(f"in {name}[{self.spelt(group)}], write a constant and a variable of named levels")
                if self._groups.setdefault(name, column) != column:
                    raise ValueError(f"{name} can differ by one variable only")
                return self._constant(Parameter(name))
        return super().node(syntax)

    def leaf(self, name: str) -> Node:
        if self.columns.get(name) in self._levels:
            raise ValueError(f"{name} has named levels, which are no numbers: write A[{name}] for a value at each")
        if name in self.columns or (name in NUMBERS and (name != "e" or self._is_e_eulers)):
            return super().leaf(name)
        return self._constant(Parameter(name))

    def call(self, name: str, arguments: Sequence[ast.expr]) -> Node:
        if name == "unknown":
            return self._unknown(arguments)
        if name in self.vocabulary.texts or not (entry := self.vocabulary.standards.get(name)):
            return super().call(name, arguments)
        standard, self.is_expanded = self.vocabulary.standard(entry), True
        own = {e: replace(e, name=self._unused(e.name or "")) for e in dict.fromkeys(standard.parameters)}
        self.ascending = tuple(own[e].name or "" for name in entry.ascending for e in own if e.name == name)
        places = [self._constant(own[each]).value for each in standard.parameters]
        return self.applied(name, standard.with_constants(places).tree, entry.variables, arguments)

    def _unknown(self, arguments: Sequence[ast.expr]) -> Node:
        numeric = {name: column for name, column in self.columns.items() if column not in self._levels}
        names = [self.spelt(each.id) if isinstance(each, ast.Name) else "a formula" for each in arguments]
        if strange := [name for name in names if name not in numeric]:
            raise ValueError(f"unknown takes variables that are numbers ({', '.join(numeric)}), and not {strange[0]}")
        if not numeric:
            raise ValueError("unknown needs a variable that is a number, and all are groups")
        if len(self.unknowns) == MAX_UNKNOWNS or len(self.columns) > FIRST_UNKNOWN:
            raise ValueError(f"a guess has at most {MAX_UNKNOWNS} unknown parts, in at most {FIRST_UNKNOWN} variables")
        self.unknowns.append(tuple(numeric[name] for name in dict.fromkeys(names or numeric)))
        self.is_expanded = True
        return variable(FIRST_UNKNOWN + len(self.unknowns) - 1)

    def _unused(self, name: str) -> str:
        """A standard model's constants are its own, even if the model is named twice."""
        taken = {*self._parameters, *NAME.findall(self._text)}
        return next(each for each in (name, *(f"{name}_{count}" for count in range(2, 999))) if each not in taken)

    def _constant(self, parameter: Parameter) -> Node:
        self._parameters.setdefault(parameter.name or "", parameter)
        return constant(list(self._parameters).index(parameter.name or ""))
