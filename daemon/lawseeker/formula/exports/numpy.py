"""A stand-alone Python function of NumPy arrays."""

from collections.abc import Sequence

from lawseeker.formula.exports.identifiers import function_name, python_names
from lawseeker.formula.formula import Formula
from lawseeker.formula.notation import Notation


class _NumPy(Notation):
    language = "numpy"
    pi = "np.pi"


def numpy_source(formula: Formula, names: Sequence[str], output: str) -> str:
    needs_math = "math." in _NumPy("x" * len(names)).write(formula)  # for a function that NumPy lacks
    symbols = python_names(names, "np", *["math"] * needs_math)
    used = [symbols[column] for column in sorted(formula.columns)]
    return (
        "import math\n\n" * needs_math
        + f"import numpy as np\n\n\ndef {function_name(output)}({', '.join(symbols)}):\n"
        + "".join(f"    {symbol} = np.asarray({symbol}, np.float64)\n" for symbol in used)
        + f"    return {_NumPy(symbols).write(formula)}\n"
    )
