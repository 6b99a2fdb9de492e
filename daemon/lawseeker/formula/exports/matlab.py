"""A MATLAB function that works element by element. Octave runs it too."""

import re
from collections.abc import Sequence

from lawseeker.formula import operators as op
from lawseeker.formula.exports.identifiers import ascii_name, distinct_names, function_name
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import Named, symbolic
from lawseeker.formula.notation import Notation

_KEYWORDS = """
    arguments break case catch classdef continue do else elseif end for function global if otherwise parfor persistent
    return spmd switch try until unwind_protect unwind_protect_cleanup while nargin nargout varargin varargout
    end(arguments|classdef|enumeration|events|for|function|if|methods|parfor|properties|spmd|switch|while)
    end_try_catch end_unwind_protect
"""
_FUNCTIONS = [op.spelling(code, "matlab") for code in op.FUNCTIONS.values()]
_RESERVED = re.compile("|".join([*_KEYWORDS.split(), *_FUNCTIONS, "pi", "log10", "strcmp", "choose"]))
_CHOOSE = """
function y = choose(test, a, b)
    blank = zeros(size(test + a + b));
    test = test | blank;
    a = a + blank;
    y = b + blank;
    y(test) = a(test);
end
"""


class _Matlab(Notation):
    language = "matlab"
    times, over, to_the = " .* ", " ./ ", ".^"
    pi, choose = "pi", "choose"


def matlab_source(formula: Formula, names: Sequence[str], output: str) -> str:
    form, constants = symbolic(formula, names)
    *symbols, result = distinct_names([*names, *constants, output], ascii_name, _RESERVED.fullmatch)
    lines = []
    for symbol, named in zip(symbols[len(names) :], constants.values(), strict=True):
        lines.append(
            f"{symbol} = {_by_level(named, symbols[named.column or 0]) if named.levels else repr(named.values[0])}"
        )
    return (
        f"function {result} = {function_name(output)}({', '.join(symbols[: len(names)])})\n"
        + "".join(f"    {line};\n" for line in (*lines, f"{result} = {_Matlab(symbols).write(form)}"))
        + "end\n"
        + _CHOOSE * (op.IF in form.codes)
    )


def _by_level(named: Named, group: str) -> str:
    """For one text or a cell array of them. At an unknown level it is 0/0."""
    flags = ["strcmp({}, '{}')".format(group, level.replace("'", "''")) for level in named.levels]
    terms = (f"{value!r} .* {flag}" for value, flag in zip(named.values, flags, strict=True))
    return f"({' + '.join(terms)}) ./ ({' + '.join(flags)})"
