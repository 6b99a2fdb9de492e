"""Pieces that take no search, and how well a piece explains each label."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import apply, constant, variable
from lawseeker.search.population import Piece

EXACT = 1e-11  # a relative error
_FAR_OFF = 3.0  # nats beyond the logarithm of its miss, for a label that a piece does not explain
_MOST_BRANCHES = 8
_SPARE_ROWS, _NATS_A_CONSTANT = 3, 6.0


def branches(model: Model) -> list[Piece]:
    """The pieces of a formula, each as if it held everywhere."""
    found = [model.formula.anonymous]
    while found[0].is_piecewise and len(found) < _MOST_BRANCHES:
        formula = found.pop(0)
        node = max(node for node, code in enumerate(formula.codes) if code in op.PIECEWISE)
        ends = (formula.subtree(formula.operands(node)[end]).tree for end in (0, -1))
        found += [simplified(Formula.from_tree(formula.grafted(node, end))) for end in ends]
        found.sort(key=lambda each: not each.is_piecewise)
    share = model.complexity / model.formula.size
    return [Piece(each, model.noise, share * each.size) for each in found if not each.is_piecewise]


def regressions(data: Data) -> Iterator[Piece]:
    """A plane and a power law. They are seldom the law, but near enough to show where it changes."""
    for is_power in (False, True):
        inputs, labels = (np.log(data.inputs), np.log(np.abs(data.labels))) if is_power else (data.inputs, data.labels)
        columns = np.flatnonzero(np.isfinite(inputs).all(axis=0))
        lines, freedom = np.c_[np.ones(len(data)), inputs[:, columns]], len(data) - len(columns) - 1
        if freedom < _SPARE_ROWS or not np.isfinite(labels).all():
            continue
        first, *slopes = solution = np.linalg.lstsq(lines, labels)[0]
        scatter = float(np.linalg.norm(labels - lines @ solution)) / freedom**0.5
        join, grow = (op.MULTIPLY, op.POWER) if is_power else (op.ADD, op.MULTIPLY)
        parts = (apply(grow, variable(int(at)), constant(slope)) for at, slope in zip(columns, slopes, strict=True))
        tree = reduce(
            partial(apply, join), parts, constant(np.exp(first) * np.sign(data.labels[0]) if is_power else first)
        )
        if tree.size <= op.MAX_LENGTH and np.isfinite([scatter, np.exp(first * is_power)]).all():
            noise = Noise(0.0, scatter) if is_power else Noise(scatter, 0.0)
            yield Piece(Formula.from_tree(tree), noise, _NATS_A_CONSTANT * len(solution))


def losses_of(piece: Piece, values: Floats, labels: Floats) -> Floats:
    """In nats, given the piece's values."""
    sizes = np.abs(labels)
    floor = EXACT * np.maximum(sizes, sizes[sizes > 0].min(initial=1e300 if sizes.any() else 1.0))
    deviations, misses = np.fmax(piece.noise.deviation(values), floor), np.abs(values - labels)
    losses = np.minimum(np.log(deviations) + (misses / deviations) ** 2 / 2, np.log(misses + deviations) + _FAR_OFF)
    return np.where(np.isfinite(losses), losses, np.log(sizes.max() + 1e-300) + 10 * _FAR_OFF)
