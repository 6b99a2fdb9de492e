"""NIST's problems in nonlinear regression, with the form given and no starting values, beside SciPy and lmfit.

Figures are the digits that agree with the certified ones. Terms that can trade places are compared as sets.
"""

import argparse
import contextlib
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import lmfit
import numpy as np
from scipy.optimize import curve_fit

from benchmarks.campaign import print_header, print_row
from benchmarks.tables import Table, read_tables
from lawseeker.library import fit
from lawseeker.search.rounds import warm_up

DIGITS = 6
_WIDE = 10.0  # lmfit's bounds are this many times each certified constant, on either side of zero


def values_at(table: Table, constants) -> np.ndarray:
    law = table.law.with_constants(constants[int(each.name[1:]) - 1] for each in table.law.parameters)
    return np.nan_to_num(law.evaluate(table.inputs), nan=1e100).clip(-1e100, 1e100)


def of_lawseeker(table: Table, noise: str) -> tuple[list[float], list[float]]:
    found = fit(
        table.inputs, table.labels, names=table.names, guesses=[table.facts["law"]], only_guesses=True, noise=noise
    )
    by_name = {each.name: each for each in found.rivals[0].parameters}
    return [by_name[name].value for name in table.constant_names], [
        by_name[name].error for name in table.constant_names
    ]


def of_scipy(table: Table) -> np.ndarray:
    start = np.ones(len(table.constant_names))
    with contextlib.suppress(RuntimeError):
        return curve_fit(lambda _, *constants: values_at(table, constants), table.labels, table.labels, start)[0]
    return start


def of_lmfit(table: Table) -> list[float]:
    parameters = lmfit.Parameters()
    for name, size in zip(table.constant_names, np.abs(table.facts["certified"]), strict=True):
        parameters.add(name, 0.0, min=-_WIDE * size, max=_WIDE * size)

    def residuals(trial: lmfit.Parameters) -> np.ndarray:
        return values_at(table, list(trial.valuesdict().values())) - table.labels

    found = lmfit.minimize(residuals, parameters, "differential_evolution", seed=0, max_nfev=50_000, calc_covar=False)
    return list(found.params.valuesdict().values())


def digits(ours, certified) -> float:
    gaps = np.sort(np.abs(np.atleast_1d(ours))) / np.sort(np.abs(np.atleast_1d(certified))) - 1
    return float(np.clip(-np.log10(np.abs(gaps).max() + 1e-16), 0, 11))


def classical_errors(table: Table) -> np.ndarray:
    """As NIST defines them, at the certified constants, by central differences."""
    certified = np.array(table.facts["certified"])
    slopes = [
        values_at(table, certified + step) - values_at(table, certified - step) for step in np.diag(1e-6 * certified)
    ]
    inverse = np.linalg.pinv(np.transpose(slopes) / 2e-6, rcond=1e-15)
    variance = table.facts["certified_rss"] / (len(table.labels) - len(certified))
    return np.abs(certified) * np.sqrt(variance * (inverse**2).sum(axis=1))


def timed(table: Table, solve: Callable) -> tuple[float, float]:
    start = time.perf_counter()
    constants = solve(table)
    seconds = time.perf_counter() - start
    return digits(np.sum((values_at(table, constants) - table.labels) ** 2), table.facts["certified_rss"]), seconds


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    tables = [each for each in read_tables(arguments.parse_args().folder) if "certified" in each.facts]
    solvers = {
        "Lawseeker, additive noise": lambda table: of_lawseeker(table, "additive")[0],
        "Noise inferred": lambda table: of_lawseeker(table, "auto")[0],
        "curve_fit": of_scipy,
        "lmfit": of_lmfit,
    }
    warnings.simplefilter("ignore")
    warm_up()
    print_header("Problem", *solvers, "Our constants", "Our errors")
    results = []
    for table in tables:
        results.append([timed(table, solve) for solve in solvers.values()])
        values, errors = of_lawseeker(table, "additive")
        agreement = digits(values, table.facts["certified"]), digits(errors, classical_errors(table))
        print_row(table.name, *(each for each, _ in results[-1]), *agreement)
    agreeing, seconds = np.transpose(results, (2, 0, 1))
    print_row(f"**{DIGITS} digits, of {len(tables)}**", *(agreeing >= DIGITS).sum(axis=0), "", "")
    print_row("**median seconds**", *np.median(seconds, axis=0), "", "")


if __name__ == "__main__":
    main()
