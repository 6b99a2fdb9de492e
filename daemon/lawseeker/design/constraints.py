"""Comparisons between formulas of the variables, such as `a + b <= 1`. Nothing is evaluated as Python."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lawseeker.design.errors import DesignError
from lawseeker.formula.arrays import Floats

if TYPE_CHECKING:
    from lawseeker.formula.formula import Formula

_COMPARISON = re.compile(r"(<=|>=|==|!=|[<>=≤≥≠])")
_SPELLINGS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_TOLERANCE = 1e-12  # relative, so that 0.1 + 0.2 <= 0.3 holds
_LEAST_BREACH = 1e-100
_UNDEFINED = 1e100


@dataclass(frozen=True)
class Constraint:
    text: str
    left: Formula
    comparison: str
    right: Formula

    def difference(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.left.evaluate(points) - self.right.evaluate(points)

    def breach(self, points: Floats, scale: float) -> Floats:
        """Zero where it holds. Elsewhere it grows with the miss, in units of `scale`."""
        left, right = self.left.evaluate(points), self.right.evaluate(points)
        with np.errstate(all="ignore"):
            miss = np.abs(left - right)
            slack = _TOLERANCE * np.maximum(np.abs(left), scale if self.comparison == "==" else np.abs(right))
            holds = np.where(
                miss <= slack,
                self.comparison in ("<=", ">=", "=="),
                self.comparison == "!=" or np.where(left < right, "<" in self.comparison, ">" in self.comparison),
            )
            return np.where(np.isfinite(miss), ~holds * np.clip(miss / scale, _LEAST_BREACH, _UNDEFINED), _UNDEFINED)

    def linear_form(self, lows: Floats, highs: Floats) -> tuple[Floats, float]:
        """The weights and the total of an equality, which reads `weights @ point == total`."""
        spans = np.where(highs > lows, highs - lows, 1.0)
        probes = lows + spans * np.random.default_rng(0).random((8, len(lows)))
        with np.errstate(all="ignore"):
            corner = self.difference(lows[None])[0]
            weights = (self.difference(lows + np.diag(spans)) - corner) / spans
            total = weights @ lows - corner
            bend = np.abs(probes @ weights - total - self.difference(probes)).max()
            if not bend <= 1e-9 * (np.abs(weights) @ spans):
                raise DesignError(
                    f"constraint {self.text!r}: an equality must be linear, such as 'a + b + c == 1'; "
                    "give a narrow range instead, such as '0.99 <= a*b <= 1.01'"
                )
        return weights, float(total)


def parse_constraint(text: str, names: Sequence[str], levels: Mapping[int, Sequence[str]]) -> list[Constraint]:
    """One constraint for each comparison in `text`, which may chain two: `1 <= a/b <= 3`."""
    from lawseeker.formula.parser import MAX_CHARACTERS, FormulaError, parse  # loads numba

    if len(text) > MAX_CHARACTERS:
        raise DesignError(f"a constraint has at most {MAX_CHARACTERS} characters, and this one has {len(text)}")
    parts, groups = _COMPARISON.split(text), {names[column]: known for column, known in levels.items()}
    if is_of_levels := len(parts) > 1 and parts[0].strip() in groups and parts[1] in ("==", "=", "!=", "≠"):
        level, known = "".join(parts[2:]).strip().strip("'\""), groups[parts[0].strip()]
        if level not in known:
            raise DesignError(f"constraint {text!r}: {level!r} is not one of the levels ({', '.join(known)})")
        parts[2:] = [str(known.index(level))]
    if len(parts) not in (3, 5):
        raise DesignError(f"constraint {text!r}: expected a comparison such as 'a + b <= 1' or '1 <= a/b <= 3'")
    try:
        sides = [parse(side, names) for side in parts[::2]]
    except FormulaError as error:
        raise DesignError(f"constraint {text!r}: {error}") from None
    if not is_of_levels and any(side.columns & levels.keys() for side in sides):
        raise DesignError(f"constraint {text!r}: a level is no number. To leave one out, write NAME != 'LEVEL'")
    if not any(side.columns for side in sides):
        raise DesignError(f"constraint {text!r}: it names no variable")
    return [
        Constraint(text, left, _SPELLINGS.get(sign, sign), right)
        for left, sign, right in zip(sides, parts[1::2], sides[1:], strict=False)
    ]
