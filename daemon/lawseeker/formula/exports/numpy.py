"""A stand-alone Python function of NumPy arrays."""

from collections.abc import Sequence

from lawseeker.formula.exports.identifiers import function_name, python_names
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import symbolic
from lawseeker.formula.notation import Notation
from lawseeker.formula.printer import by_level


class _NumPy(Notation):
    language = "numpy"
    log10, pi, choose = "np.log10", "np.pi", "np.where"


def numpy_source(formula: Formula, names: Sequence[str], output: str) -> str:
    form, constants = symbolic(formula, names)
    needs_math = "math." in _NumPy("x" * (len(names) + len(constants))).write(form)  # for a function that NumPy lacks
    symbols = python_names([*names, *constants], "np", *["math"] * needs_math)
    lines = [f"{symbols[e]} = np.asarray({symbols[e]}, np.float64)" for e in sorted(form.columns) if e < len(names)]
    for symbol, named in zip(symbols[len(names) :], constants.values(), strict=True):
        looked_up = f"np.vectorize({by_level(named)}.__getitem__, 'd')({symbols[named.column or 0]})"
        lines.append(f"{symbol} = {looked_up if named.levels else repr(named.values[0])}")
    return (
        "import math\n\n" * needs_math
        + f"import numpy as np\n\n\ndef {function_name(output)}({', '.join(symbols[: len(names)])}):\n"
        + "".join(f"    {line}\n" for line in (*lines, f"return {_NumPy(symbols).write(form)}"))
    )
