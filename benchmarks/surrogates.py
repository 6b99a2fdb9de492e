"""The peers for simulators: scikit-learn's Gaussian process, on a Sobol design or a sequential one, and Operon.

Each is fitted to the labels and to their logarithms, and is credited with whichever turns out better.
"""

import contextlib
import functools
import warnings
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from pyoperon.sklearn import SymbolicRegressor
from scipy.stats import qmc
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from benchmarks.simulators import Simulator
from lawseeker.formula.arrays import Floats

PEERS = ("sobol", "sequential", "operon")
LADDER = (4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 25, 30, 36, 44, 54, 66, 80, 100, 128)  # counts of labels
_OPERON_SYMBOLS = "add,sub,mul,div,square,sqrt,exp,log,pow,constant,variable"
_OPERON_SECONDS = 2  # as long as one of our rounds
_CANDIDATES = 1024


def errors_of_peer(peer: str, simulator: Simulator, seed: int, counts: Sequence[int]) -> list[float]:
    return list(_errors(peer, simulator, seed, counts))


def labels_needed(peer: str, simulator: Simulator, seed: int, tolerance: float) -> int:
    """The first count of the ladder at which the peer is truly within the tolerance, or else its last."""
    errors = _errors(peer, simulator, seed, LADDER)
    return next((count for count, error in zip(LADDER, errors, strict=True) if error <= tolerance), LADDER[-1])


def _errors(peer: str, simulator: Simulator, seed: int, counts: Sequence[int]) -> Iterator[float]:
    warnings.simplefilter("ignore")
    sobol, fresh = qmc.Sobol(len(simulator.ranges), seed=seed).random(_CANDIDATES), simulator.fresh[0]
    unit = sobol[: len(simulator.ranges) + 1]
    for count in counts:
        while peer == "sequential" and len(unit) < count:
            process = _process(unit, np.log(np.abs(_labels(simulator, unit))), restarts=0)
            unit = np.vstack([unit, sobol[process.predict(sobol, return_std=True)[1].argmax()]])
        unit = unit[:count] if peer == "sequential" and len(unit) == count else sobol[:count]
        labels, errors = _labels(simulator, unit), []
        for warp, unwarp in _warps(labels):
            if peer == "operon":
                values = np.full(len(fresh), np.inf)
                with contextlib.suppress(ValueError):  # it raises if a model on its front overflows
                    values = _operon(_from_unit(simulator, unit), warp(labels), seed).predict(fresh)
            else:
                values = _process(unit, warp(labels), restarts=2).predict(_to_unit(simulator, fresh))
            errors.append(simulator.error(unwarp(values)))
        yield min(errors)


def _warps(labels: Floats) -> list[tuple[Callable[[Floats], Floats], ...]]:
    sign = np.sign(labels[0])
    return [(np.positive, np.positive), (lambda values: np.log(sign * values), lambda logs: sign * np.exp(logs))]


def _process(unit: Floats, values: Floats, restarts: int) -> GaussianProcessRegressor:
    kernel = ConstantKernel(1.0, (1e-3, 1e7)) * Matern(np.ones(unit.shape[1]), (1e-2, 1e3), nu=2.5)
    process = GaussianProcessRegressor(kernel, normalize_y=True, n_restarts_optimizer=restarts, random_state=0)
    return process.fit(unit, values)


def _operon(inputs: Floats, values: Floats, seed: int) -> SymbolicRegressor:
    return SymbolicRegressor(
        allowed_symbols=_OPERON_SYMBOLS,
        objectives=["r2", "length"],
        max_length=50,
        max_time=_OPERON_SECONDS,
        generations=10**6,
        max_evaluations=10**12,
        optimizer_iterations=5,
        n_threads=1,
        random_state=seed,
    ).fit(inputs, values)


def _labels(simulator: Simulator, unit: Floats) -> Floats:
    return np.array([_label(simulator, tuple(row)) for row in _from_unit(simulator, unit).tolist()])


@functools.cache
def _label(simulator: Simulator, point: tuple[float, ...]) -> float:
    return float(simulator.run(*point))


def _from_unit(simulator: Simulator, unit: Floats) -> Floats:
    pairs = zip(simulator.ranges, unit.T, strict=True)
    return np.column_stack(
        [low * (high / low) ** u if log else low + u * (high - low) for (low, high, *log), u in pairs]
    )


def _to_unit(simulator: Simulator, inputs: Floats) -> Floats:
    pairs = zip(simulator.ranges, inputs.T, strict=True)
    return np.column_stack(
        [np.log(x / low) / np.log(high / low) if log else (x - low) / (high - low) for (low, high, *log), x in pairs]
    )
