"""Lawseeker, Operon and StackGP on the same uniform rows, for the same seconds on one core.

A peer gets credit for any formula that it returns, and Lawseeker for its leader alone. The time to a solution is the
shortest of a ladder of limits within which a fresh start solves the law, as measured on the clock.
"""

import argparse
import contextlib
import io
import time
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from pyoperon.sklearn import SymbolicRegressor
from StackGP import StackGP

from benchmarks.campaign import print_header, print_row
from benchmarks.laws import SOLVED, Instrument, Law
from benchmarks.suites import add_suite_arguments, read_suite
from lawseeker.formula.arrays import Floats
from lawseeker.formula.parser import FormulaError, parse
from lawseeker.formula.rewriting import simplified
from lawseeker.library import fit
from lawseeker.search.rounds import warm_up

Attempt = Callable[[Law, Floats, Floats, float], Callable[[], bool]]  # a search, which returns its own judge
_OPERON_SYMBOLS = "add,sub,mul,div,square,sqrt,exp,log,sin,cos,tanh,pow,constant,variable"
_OPERON_GENERATIONS_A_SECOND = 20  # about; its own limit takes whole seconds only
_LADDER = (1, 1 / 16, 1 / 4)  # shares of the seconds


def is_noisy(law: Law, inputs: Floats, labels: Floats) -> bool:
    return not np.array_equal(law.formula.evaluate(inputs), labels)


def lawseeker(law: Law, inputs: Floats, labels: Floats, seconds: float) -> Callable[[], bool]:
    formula = fit(inputs, labels, seconds=seconds, catalogue=False).best.formula
    return lambda: (law.has_form_of if is_noisy(law, inputs, labels) else law.is_solved_by)(formula)


def operon(law: Law, inputs: Floats, labels: Floats, seconds: float) -> Callable[[], bool]:
    """It takes no weights, so under relative noise it gets a second run, on the logarithms."""
    judges = [_operon(law, inputs, labels, seconds, "{}")]
    if is_noisy(law, inputs, labels) and labels.min() > 0:
        judges.append(_operon(law, inputs, np.log(labels), seconds, "exp({})"))
    return lambda: any(judge() for judge in judges)


def _operon(law: Law, inputs: Floats, labels: Floats, seconds: float, outer: str) -> Callable[[], bool]:
    """It computes in single precision, so its constants are refitted in double before it is judged."""
    limit = {"max_time": int(seconds), "generations": 10**6}
    regressor = SymbolicRegressor(
        allowed_symbols=_OPERON_SYMBOLS,
        objectives=["r2", "length"],
        max_length=30,
        max_evaluations=10**12,
        optimizer_iterations=5,
        n_threads=1,
        random_state=0,
        **(limit if seconds >= 1 else {"generations": max(1, round(seconds * _OPERON_GENERATIONS_A_SECOND))}),
    ).fit(inputs, labels)

    def formulas() -> Iterator:
        for entry in regressor.pareto_front_:
            with contextlib.suppress(FormulaError):
                text = regressor.get_model_string(entry["tree"], precision=30, names=list(law.variables))
                yield simplified(parse(outer.format(text), list(law.variables)))

    return lambda: any(map(law.has_form_of if is_noisy(law, inputs, labels) else law.is_solved_after_refit, formulas()))


def stackgp(law: Law, inputs: Floats, labels: Floats, seconds: float) -> Callable[[], bool]:
    StackGP.random.seed(0)
    np.random.seed(0)
    with contextlib.redirect_stdout(io.StringIO()):
        models = StackGP.evolve(inputs.T, labels, 10**6, StackGP.allOps(), timeLimit=seconds, capTime=True, align=False)
    fresh, values = law.fresh
    return lambda: any(StackGP.fitness(model, fresh.T, values) < SOLVED for model in models[:20])


def time_to_solve(attempt: Attempt, law: Law, inputs: Floats, labels: Floats, options: argparse.Namespace) -> float:
    """Infinite if the whole time is not enough."""
    best = np.inf
    for share in _LADDER if options.timed else _LADDER[:1]:
        start = time.perf_counter()
        judge = attempt(law, inputs, labels, share * options.seconds)
        elapsed = time.perf_counter() - start
        if is_solved := judge():
            best = min(best, elapsed)
        if is_solved == (share < 1):
            break
    return best


def main() -> None:
    attempts = {attempt.__name__: attempt for attempt in (operon, stackgp)}
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add_suite_arguments(arguments)
    arguments.add_argument("--rows", type=int, nargs="+", default=[8, 32])
    arguments.add_argument("--seconds", type=int, default=2)
    arguments.add_argument("--relative", type=float, default=0.0, help="noise, as a share of each label")
    arguments.add_argument("--peers", nargs="+", choices=attempts, default=list(attempts))
    arguments.add_argument("--timed", action=argparse.BooleanOptionalAction, default=True)
    options = arguments.parse_args()
    warnings.simplefilter("ignore")
    warm_up()
    print_header("Rows", "Peer", "Lawseeker solves", "Peer solves", "Both", "Lawseeker's median s", "Peer's median s")
    for rows in options.rows:
        tasks = [Instrument(options.relative).table(law, rows) for law in read_suite(options)]
        ours = np.array([time_to_solve(lawseeker, *task, options) for task in tasks])
        for peer in options.peers:
            theirs = np.array([time_to_solve(attempts[peer], *task, options) for task in tasks])
            both = np.isfinite(ours + theirs)
            counts = [f"{np.isfinite(times).sum()} of {len(tasks)}" for times in (ours, theirs)]
            print_row(rows, peer, *counts, both.sum(), np.median(ours[both]), np.median(theirs[both]))


if __name__ == "__main__":
    main()
