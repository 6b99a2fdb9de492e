"""A C99 function."""

import re
from collections.abc import Collection, Sequence

from lawseeker.formula import operators as op
from lawseeker.formula.exports.identifiers import ascii_name, distinct_names, function_name
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import symbolic
from lawseeker.formula.notation import CONDITIONAL, SUM, Notation, Term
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
_RESERVED = re.compile("|".join([*_KEYWORDS.split(), *_MACROS.split(), *_FUNCTIONS, "pow", "log10", "strcmp"]))


class _C(Notation):
    language = "c"

    def magnitude(self, leaf: Node) -> Term:
        return Term(repr(abs(leaf.value)))  # never an integer, or 1/2 would be zero

    def power(self, base: Term, exponent: Term) -> Term:
        return self.call("pow", base, exponent)

    def conditional(self, chosen: Term, condition: Term, otherwise: Term) -> Term:
        return Term(f"{condition.text} ? {self.operand(chosen, SUM)} : {self.operand(otherwise)}", CONDITIONAL)


def c_source(formula: Formula, names: Sequence[str], output: str, groups: Collection[int] = ()) -> str:
    form, constants = symbolic(formula, names)
    symbols = distinct_names([*names, *constants], ascii_name, _RESERVED.fullmatch)
    arguments, read = (
        list(enumerate(symbols[: len(names)])),
        {each.column for each in constants.values() if each.levels},
    )
    declared = (f"const char *{e}" if column in {*groups, *read} else f"double {e}" for column, e in arguments)
    lines = [f"(void){symbol}" for column, symbol in arguments if column not in formula.columns]
    for symbol, named in zip(symbols[len(names) :], constants.values(), strict=True):
        pairs = zip(named.levels, named.values, strict=False)
        tests = "".join(
            f"!strcmp({symbols[named.column or 0]}, {_quoted(level)}) ? {value!r} : " for level, value in pairs
        )
        lines.append(f"const double {symbol} = {tests}{'NAN' if tests else repr(named.values[0])}")
    return (
        "#include <math.h>\n"
        + "#include <string.h>\n" * bool(read)
        + f"\ndouble {function_name(output)}({', '.join(declared)})\n{{\n"
        + "".join(f"    {line};\n" for line in (*lines, f"return {_C(symbols).write(form)}"))
        + "}\n"
    )


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\?]', r"\\\g<0>", text) + '"'
