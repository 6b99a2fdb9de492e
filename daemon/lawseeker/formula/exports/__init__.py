"""A formula as source text in other languages. Importing this does not import SymPy."""

from collections.abc import Callable, Collection, Sequence

from lawseeker.formula.exports.c import c_source
from lawseeker.formula.exports.latex import latex_source
from lawseeker.formula.exports.matlab import matlab_source
from lawseeker.formula.exports.numpy import numpy_source
from lawseeker.formula.exports.spreadsheet import spreadsheet_comment, spreadsheet_source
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
_COMMENTS = {"latex": "%", "sympy": "#", "numpy": "#", "c": "//", "matlab": "%"}


def export_all(
    formula: Formula, names: Sequence[str], output: str, note: Sequence[str] = (), groups: Collection[int] = ()
) -> dict[str, str]:
    """The formula at full precision in every language, with each line of the note as a comment.

    The variables in the columns `groups` are text.
    """
    sources = {language: export(formula, names, output) for language, export in EXPORTERS.items()}
    sources["c"] = c_source(formula, names, output, groups)
    for language, mark in _COMMENTS.items():
        sources[language] = "".join(f"{mark} {line}\n" for line in note) + sources[language]
    sources["spreadsheet"] += "".join(map(spreadsheet_comment, note))
    return sources
