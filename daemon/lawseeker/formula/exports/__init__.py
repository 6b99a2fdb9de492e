"""A formula as source text in other languages. Importing this does not import SymPy."""

from collections.abc import Callable, Sequence

from lawseeker.formula.exports.c import c_source
from lawseeker.formula.exports.latex import latex_source
from lawseeker.formula.exports.matlab import matlab_source
from lawseeker.formula.exports.numpy import numpy_source
from lawseeker.formula.exports.spreadsheet import spreadsheet_source
from lawseeker.formula.exports.sympy import sympy_source
from lawseeker.formula.formula import Formula

# Each takes the formula, the names of the variables and the name of the output.
EXPORTERS: dict[str, Callable[[Formula, Sequence[str], str], str]] = {
    "latex": latex_source,
    "sympy": sympy_source,
    "numpy": numpy_source,
    "c": c_source,
    "matlab": matlab_source,
    "spreadsheet": spreadsheet_source,
}


def export_all(formula: Formula, names: Sequence[str], output: str) -> dict[str, str]:
    """The formula at full precision in every language."""
    return {language: export(formula, names, output) for language, export in EXPORTERS.items()}
