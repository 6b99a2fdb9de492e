"""Public tables, each with the model that its field uses, as the folder's `index.toml` lists them."""

import csv
import tomllib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from lawseeker.fitting.data import Data
from lawseeker.formula import operators as op
from lawseeker.formula.catalogue import Guess
from lawseeker.formula.formula import Formula
from lawseeker.formula.guesses import Vocabulary
from lawseeker.formula.levels import Named, constants_of, rebuilt
from lawseeker.formula.parameters import Parameter


@dataclass(frozen=True)
class Table:
    name: str
    facts: dict
    names: list[str]
    inputs: np.ndarray  # a group comes first, as text
    labels: np.ndarray

    @cached_property
    def law(self) -> Formula:
        """At its constants of least squares."""
        law = Vocabulary(self.names).guess(Guess(self.facts["law"]))
        return law.with_constants(self.facts["constants"][int(each.name[1:]) - 1] for each in law.parameters)

    def is_law(self, formula: Formula) -> bool:
        """Whether each can be refitted to meet the other, between the rows. For a group, at its first level."""
        numbers = self.inputs.copy()
        if "group" in self.facts:
            numbers = numbers[numbers[:, 0] == numbers[0, 0]]
            numbers[:, 0] = 0
            first = {name: Named(each.parameter, each.values[:1]) for name, each in constants_of(formula).items()}
            formula = rebuilt(formula, first) if formula.parameters else formula
        pairs = zip(formula.codes, formula.codes[1:] + b"\0", strict=True)
        freed = bytes(op.CONSTANT if (code, after) == (op.NUMBER, op.POWER) else code for code, after in pairs)
        # The search ties no constants, and writes an exponent as a round number where the rows allow.
        forms = [formula] if formula.parameters else [formula, Formula(freed, formula.values)]
        most = self.law.free_constants if formula.parameters else len(self.law.constants)
        points = Data.of(numbers, np.zeros(len(numbers))).between(100)
        is_lean = formula.free_constants <= most
        is_tied = len(self.law.constants) > self.law.free_constants and not formula.parameters
        return (
            is_lean
            and (is_tied or _meets(self.law, formula, points))
            and any(_meets(e, self.law, points) for e in forms)
        )

    @cached_property
    def constant_names(self) -> list[str]:
        return [f"b{place + 1}" for place in range(len(self.facts["constants"]))]


@np.errstate(all="ignore")
def _meets(formula: Formula, other: Formula, points: np.ndarray) -> bool:
    formula = replace(formula, parameters=tuple(Parameter(each.name) for each in formula.parameters))
    values, start = other.evaluate(points), np.array(formula.constants)
    sizes = np.abs(start) + 1e-3 * (start == 0)

    def residuals(moves: np.ndarray) -> np.ndarray:
        moved = formula.with_constants(start + sizes * moves[formula.owners])
        return np.nan_to_num((moved.evaluate(points) - values) / values.std(), nan=1e3).clip(-1e50, 1e50)

    if not (len(start) and values.std() > 0):
        return False
    fitted = least_squares(residuals, np.zeros(len(start)), method="lm", xtol=1e-14, ftol=1e-14, x_scale=1.0)
    return bool(np.abs(fitted.fun).max() < 1e-6)


def read_tables(folder: Path) -> list[Table]:
    tables = []
    for name, facts in tomllib.loads((folder / "index.toml").read_text(encoding="utf-8")).items():
        header, *rows = csv.reader((folder / f"{name}.csv").read_text(encoding="utf-8").splitlines())
        cells, groups = np.array(rows, object), int("group" in facts)
        cells[:, groups:] = cells[:, groups:].astype(float)
        inputs = cells[:, :-1] if groups else cells[:, :-1].astype(float)
        tables.append(Table(name, facts, header[:-1], inputs, cells[:, -1].astype(float)))
    return tables
