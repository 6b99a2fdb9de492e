"""LaTeX for math mode, which needs no package."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from lawseeker.formula.exports.identifiers import greek_name
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import symbolic
from lawseeker.formula.notation import ATOM, CONDITIONAL, POWER, PRODUCT, Notation, Term
from lawseeker.formula.printer import shortest
from lawseeker.formula.tree import Node, constant

_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|upsilon|phi|chi|psi|omega"
    "|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega"
)
_CASES = (r"\left\{\begin{array}{ll} ", r" \end{array}\right.")
_SUBSCRIPTED = re.compile(r"([^_]+)_([^_]+)|([^_\d]+)(\d+)")


def to_latex(formula: Formula, names: Sequence[str], *, with_values: bool = True) -> str:
    """The expression, and then the values of its named constants. A model's `printed` formula has them rounded."""
    return _written(formula, names, latex_symbols([*names, *symbolic(formula, names)[1]]), with_values)


def latex_source(formula: Formula, names: Sequence[str], output: str) -> str:
    """The whole equation, at full precision."""
    *symbols, result = latex_symbols([*names, *symbolic(formula, names)[1], output])
    return f"{result} = {_written(formula, names, symbols, with_values=True)}"


def _written(formula: Formula, names: Sequence[str], symbols: Sequence[str], with_values: bool) -> str:
    form, constants = symbolic(formula, names)
    pairs = list(zip(symbols[len(names) :], constants.values(), strict=True))
    indexed = [f"{symbol}[{symbols[named.column or 0]}]" if named.levels else symbol for symbol, named in pairs]
    writer, values = _Latex([*symbols[: len(names)], *indexed]), []
    for symbol, named in pairs if with_values else ():
        labels = [rf"{symbol}[\textrm{{{_escaped(level)}}}]" for level in named.levels] or [symbol]
        numbers = (writer.write(Formula.from_tree(constant(value))) for value in named.values)
        values += [f"{label} = {number}" for label, number in zip(labels, numbers, strict=True)]
    return r",\quad ".join([writer.write(form), *values])


def latex_symbols(names: Sequence[str]) -> list[str]:
    """Names as a physicist writes them: `theta_0` has a Greek letter and a subscript. No two look the same."""
    symbols = [_symbol(name) for name in names]
    uses = Counter(symbols)
    return [
        rf"\mathit{{{_escaped(name)}}}" if uses[symbol] > 1 and name.isascii() and len(name) > 1 else symbol
        for name, symbol in zip(names, symbols, strict=True)
    ]


def _symbol(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)
    if found := _SUBSCRIPTED.fullmatch(name):
        return f"{_word(found[1] or found[3])}_{{{_word(found[2] or found[4])}}}"
    return _word(name)


def _word(word: str) -> str:
    if _GREEK.fullmatch(word):
        return "\\" + word
    pieces = []
    for piece in filter(None, re.split("([Α-ω])", word)):
        if len(piece) == 1 and _GREEK.fullmatch(letter := greek_name(piece) or ""):
            pieces.append("\\" + letter)
        elif re.fullmatch(r"[A-Za-z]|[0-9]+", piece):
            pieces.append(piece)
        else:
            pieces.append(rf"\{'mathrm' if piece.isascii() else 'textrm'}{{{_escaped(piece)}}}")
    return pieces[0] if len(pieces) == 1 else f"{{{' '.join(pieces)}}}"


def _escaped(text: str) -> str:
    return re.sub(r"[\W_]", r"\\_", text)


class _Latex(Notation):
    language, log10 = "latex", r"\log_{10}"
    brackets = (r"\left(", r"\right)")

    def __init__(self, symbols: Sequence[str]) -> None:
        super().__init__(symbols)
        self.pi = None if r"\pi" in symbols else r"\pi"

    def magnitude(self, leaf: Node) -> Term:
        mantissa, _, exponent = shortest(abs(leaf.value)).partition("e")
        return Term(rf"{mantissa} \times 10^{{{exponent}}}", PRODUCT) if exponent else Term(mantissa)

    def call(self, function: str, *arguments: Term) -> Term:
        inside = self.comma.join(map(self.operand, arguments))
        if function == "|":
            return Term(rf"\left|{inside}\right|")
        return Term(function + inside.join("{}" if function == r"\sqrt" else self.brackets), POWER)

    def conditional(self, chosen: Term, condition: Term, otherwise: Term) -> Term:
        rest = otherwise.text.removeprefix(_CASES[0]).removesuffix(_CASES[1])
        if otherwise.negative or otherwise.binding != CONDITIONAL:
            rest = rf"{self.operand(otherwise)} & \textrm{{otherwise}}"
        return Term(rf"{self.operand(chosen)} & {condition.text} \\ {rest}".join(_CASES), CONDITIONAL)

    def product(self, left: Term, right: Term) -> Term:
        second = self.operand(right, PRODUCT)
        # Side by side, two numbers would read as one, and a number and a fraction as a mixed number.
        times = r"\cdot" if re.match(r"(\\frac\{)*\d", second) else r"\,"
        return Term(f"{self.operand(left, PRODUCT)} {times} {second}", PRODUCT)

    def quotient(self, left: Term, right: Term) -> Term:
        return Term(rf"\frac{{{self.operand(left)}}}{{{self.operand(right)}}}", POWER)

    def power(self, base: Term, exponent: Term) -> Term:
        return Term(f"{self.operand(base, ATOM)}^{{{self.operand(exponent)}}}", POWER)
