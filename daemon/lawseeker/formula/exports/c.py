"""A C99 function."""

import re
from collections.abc import Sequence

from lawseeker.formula import operators as op
from lawseeker.formula.exports.identifiers import ascii_name, distinct_names, function_name
from lawseeker.formula.formula import Formula
from lawseeker.formula.notation import Notation, Term
from lawseeker.formula.tree import Node

_KEYWORDS = """
    alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern false
    float for goto if inline int long nullptr register restrict return short signed sizeof static static_assert struct
    switch thread_local true typedef typeof typeof_unqual union unsigned void volatile while
"""
# Of math.h, of the compiler, and of headers that the user's file may include as well. None ends in an underscore.
_MACROS = r"""
    M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_2|PI_4|1_PI|2_PI|2_SQRTPI|SQRT2|SQRT1_2)([lf]\d*x?)?
    (FP|HUGE|MATH)(_[A-Z][A-Z\d]*)+ S?NAN[FL]? INFINITY MAXFLOAT math_errhandling
    HUGE DOMAIN SING (OVER|UNDER)FLOW [TP]LOSS linux unix i386 I complex EOF NULL errno std(in|out|err)
"""
_FUNCTIONS = [op.spelling(code, "c") for code in op.FUNCTIONS.values()]
_RESERVED = re.compile("|".join([*_KEYWORDS.split(), *_MACROS.split(), *_FUNCTIONS, "pow"]))


class _C(Notation):
    language = "c"

    def magnitude(self, leaf: Node) -> Term:
        return Term(repr(abs(leaf.value)))  # never an integer, or 1/2 would be zero

    def power(self, base: Term, exponent: Term) -> Term:
        return Term(f"pow({self.operand(base)}, {self.operand(exponent)})")


def c_source(formula: Formula, names: Sequence[str], output: str) -> str:
    symbols = distinct_names(names, ascii_name, _RESERVED.fullmatch)
    parameters = ", ".join(f"double {symbol}" for symbol in symbols)
    return (
        f"#include <math.h>\n\ndouble {function_name(output)}({parameters})\n{{\n"
        + "".join(f"    (void){symbol};\n" for column, symbol in enumerate(symbols) if column not in formula.columns)
        + f"    return {_C(symbols).write(formula)};\n}}\n"
    )
