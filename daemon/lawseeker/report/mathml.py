"""Formulas as MathML, which browsers typeset by themselves."""

import itertools
from collections.abc import Sequence

from latex2mathml.converter import convert
from markupsafe import Markup

from lawseeker.fitting.model import Model
from lawseeker.formula import operators as op
from lawseeker.formula.exports.latex import latex_symbols, to_latex
from lawseeker.formula.formula import Formula

_CONSTANT_LETTERS = ("c", "k", "p", "a", "b")
_CORRECTIONS = {
    "\\_": "_",  # the converter leaves this escaped in text
    'display="inline"': 'displaystyle="true"',  # or fractions would shrink
    "&#x00028;</mo><mo>": '&#x00028;</mo><mo form="prefix">',  # a minus after a bracket is a sign
}


def expression(model: Model, names: Sequence[str]) -> Markup:
    """With the names of its constants, or else the fewest digits that keep the fit."""
    return _typeset(to_latex(model.printed, names, with_values=False))


def symbol(name: str) -> Markup:
    """An output's name may be any text, and then it stays text."""
    if name.isidentifier():
        return _typeset(latex_symbols([name])[0])
    return Markup("<math><mtext>{}</mtext></math>").format(name)


def general_form(formula: Formula, names: Sequence[str]) -> tuple[Markup, list[Markup]]:
    """The formula with a symbol in the place of each free constant, and those symbols."""
    initials = {name[0] for name in names}
    letter = min(_CONSTANT_LETTERS, key=initials.__contains__)
    unused = (name for index in itertools.count(1) if (name := f"{letter}_{index}") not in names)
    constants = list(itertools.islice(unused, len(formula.constants)))
    columns = sorted(formula.columns)
    new_codes = itertools.count(op.VARIABLE + len(columns))
    renumbered = {op.VARIABLE + column: op.VARIABLE + place for place, column in enumerate(columns)}
    codes = bytes(next(new_codes) if code == op.CONSTANT else renumbered.get(code, code) for code in formula.codes)
    latex = to_latex(Formula(codes, formula.values), [*(names[column] for column in columns), *constants])
    return _typeset(latex), [symbol(name) for name in constants]


def _typeset(latex: str) -> Markup:
    """Only for our own LaTeX, in which a name has nothing but letters, digits and underscores."""
    markup = convert(latex)
    for written, meant in _CORRECTIONS.items():
        markup = markup.replace(written, meant)
    return Markup(markup)
