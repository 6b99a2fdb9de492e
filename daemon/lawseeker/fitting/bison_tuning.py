"""Tunes a program's free constants with the Bison Seeker Algorithm, from inside any kernel."""

import numpy as np

from lawseeker.fitting.alignment import align
from lawseeker.fitting.bison import OPENING_STAGES, Herd, accept, propose
from lawseeker.fitting.problem import Problem, squared_residuals
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper, hot_kernel, inlined
from lawseeker.formula.evaluator import evaluate_while_defined
from lawseeker.formula.program import Program, count_constants
from lawseeker.formula.randomness import Stream


@hot_kernel
def tune(
    program: Program,
    problem: Problem,
    herd: Herd,
    lows: Floats,
    highs: Floats,
    iterations: int,
    aligned: bool | np.bool_,
    stream: Stream,
) -> float:
    """Search free constant k between `lows[k]` and `highs[k]`, write the best to the program, and return its misfit.

    The present constants are one swarmer, so the misfit never grows. A constant whose box is empty keeps its value, as
    do all if the herd has no room for them. With `aligned`, each misfit is that after the best scale and offset.
    """
    dimensions = _enter(program, herd, lows, highs) if count_constants(program.codes) <= len(herd.lows) else 0
    if dimensions == 0:
        return _score(program, problem, aligned)
    best = 0
    for stage in range(OPENING_STAGES + iterations):
        first, end = propose(herd, dimensions, stage, stream)
        for member in range(first, end):
            _write(program, lows, highs, herd.trials, member)
            herd.trial_costs[member] = _score(program, problem, aligned)
        best = accept(herd, dimensions, stage)
    _write(program, lows, highs, herd.positions, best)
    return float(herd.costs[best])


@helper
def _score(program: Program, problem: Problem, aligned: bool | np.bool_) -> float:
    evaluate_while_defined(program, problem.columns, problem.tape, problem.lines)
    return align(problem).misfit if aligned else squared_residuals(problem)


@inlined
def _enter(program: Program, herd: Herd, lows: Floats, highs: Floats) -> int:
    """Give the herd one axis for each constant that may move, and return their number."""
    constant = axis = 0
    for node in range(len(program.codes)):
        if program.codes[node] == op.CONSTANT:
            if lows[constant] < highs[constant]:
                herd.lows[axis], herd.highs[axis] = lows[constant], highs[constant]
                herd.trials[0, axis] = program.values[node]
                axis += 1
            constant += 1
    return axis


@inlined
def _write(program: Program, lows: Floats, highs: Floats, points: Floats, member: int) -> None:
    constant = axis = 0
    for node in range(len(program.codes)):
        if program.codes[node] == op.CONSTANT:
            if lows[constant] < highs[constant]:
                program.values[node] = points[member, axis]
                axis += 1
            constant += 1
