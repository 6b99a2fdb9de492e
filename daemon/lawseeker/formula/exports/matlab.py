"""A MATLAB function that works element by element. Octave runs it too."""

import re
from collections.abc import Sequence

from lawseeker.formula import operators as op
from lawseeker.formula.exports.identifiers import ascii_name, distinct_names, function_name
from lawseeker.formula.formula import Formula
from lawseeker.formula.notation import Notation

_KEYWORDS = """
    arguments break case catch classdef continue do else elseif end for function global if otherwise parfor persistent
    return spmd switch try until unwind_protect unwind_protect_cleanup while nargin nargout varargin varargout
    end(arguments|classdef|enumeration|events|for|function|if|methods|parfor|properties|spmd|switch|while)
    end_try_catch end_unwind_protect
"""
_FUNCTIONS = [op.spelling(code, "matlab") for code in op.FUNCTIONS.values()]
_RESERVED = re.compile("|".join([*_KEYWORDS.split(), *_FUNCTIONS, "pi"]))


class _Matlab(Notation):
    language = "matlab"
    times, over, to_the = " .* ", " ./ ", ".^"
    pi = "pi"


def matlab_source(formula: Formula, names: Sequence[str], output: str) -> str:
    *symbols, result = distinct_names([*names, output], ascii_name, _RESERVED.fullmatch)
    return (
        f"function {result} = {function_name(output)}({', '.join(symbols)})\n"
        f"    {result} = {_Matlab(symbols).write(formula)};\nend\n"
    )
