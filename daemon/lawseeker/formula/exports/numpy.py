"""A stand-alone Python function of NumPy arrays."""

from collections.abc import Sequence

from lawseeker.formula.exports.identifiers import function_name, python_names
from lawseeker.formula.formula import Formula
from lawseeker.formula.notation import Notation, Term

_FUNCTIONS = {"asin": "arcsin", "acos": "arccos", "atan": "arctan"}


class _NumPy(Notation):
    pi = "np.pi"

    def call(self, function: str, argument: Term) -> Term:
        return super().call(f"np.{_FUNCTIONS.get(function, function)}", argument)


def numpy_source(formula: Formula, names: Sequence[str], output: str) -> str:
    symbols = python_names(names, "np")
    used = [symbols[column] for column in sorted(formula.columns)]
    return (
        f"import numpy as np\n\n\ndef {function_name(output)}({', '.join(symbols)}):\n"
        + "".join(f"    {symbol} = np.asarray({symbol}, np.float64)\n" for symbol in used)
        + f"    return {_NumPy(symbols).write(formula)}\n"
    )
