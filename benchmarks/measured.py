"""Real measurements: where the textbook law stands among the rivals that `fit` finds.

The folder holds the CSV files named below, each with a header and its target last. docs/benchmarks.md credits them.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from benchmarks.campaign import print_header, print_row
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.library import fit

# Each law in the inputs x and y, with a start for each of its constants.
KNOWN = {
    "kepler": ("a*x**1.5", [365]),
    "leavitt": ("a*log(x) + b", [-1, 15]),
    "nist_misra1a": ("a*(1 - exp(b*x))", [240, -5e-4]),
    "nist_eckerle4": ("a*exp(b*(x - c)**2)", [0.4, -0.03, 450]),
    "nist_rat42": ("a/(1 + b*exp(c*x))", [70, 14, -0.07]),
    "stormer": ("a*x/(y - b)", [30, 2]),
    "puromycin": ("a*x/(b + x)", [200, 0.06]),
    "nikuradse": None,
}


def least_rmse(law: Formula, inputs: Floats, labels: Floats) -> float:
    def residuals(constants: Floats) -> Floats:
        return law.with_constants(constants).evaluate(inputs) - labels

    fitted = least_squares(residuals, law.constants, method="lm", x_scale=np.abs(law.constants))
    return float(np.sqrt(np.mean(fitted.fun**2)))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    folder = arguments.parse_args().folder
    print_header("Data", "Leader", "Its RMSE", "Known law's RMSE", "Known law's rank", "Verdict")
    for name, known in KNOWN.items():
        table = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
        inputs, labels = table[:, :-1], table[:, -1]
        result = fit(inputs, labels, names="xy"[: inputs.shape[1]])
        cells: list[object] = ["", ""]
        if known:
            law = parse(known[0], result.names, free_constants=True).with_constants(known[1])
            misses = [least_rmse(law, inputs, model.predict(inputs)) for model in result.population.models]
            ranks = [rank for rank, miss in enumerate(misses, 1) if miss < 1e-6 * labels.std()]
            cells = [least_rmse(law, inputs, labels), ranks[0] if ranks else "not listed"]
        leader = f"`{result}`" if result.best.formula.size <= 20 else f"{result.best.formula.size} nodes"
        print_row(name, leader, result.best.rmse, *cells, f"`{result.verdict.state}`")


if __name__ == "__main__":
    main()
