"""How many labels bear out each piece of a formula with regimes."""

from lawseeker.fitting.problem import WEIGHTS, Problem
from lawseeker.formula import operators as op
from lawseeker.formula.compiler import pasted
from lawseeker.formula.evaluator import CHUNK, forward
from lawseeker.formula.program import ARITY, IS_PIECEWISE, Program, operand, subtree_start

LEAST_LABELS_A_PIECE = 3


@pasted
def missing_labels(program: Program, problem: Problem) -> int:
    """The trusted labels that the pieces lack, in all."""
    codes, missing = program.codes, 0
    for node in range(len(codes)):
        for place in range(0, ARITY[codes[node]] * IS_PIECEWISE[codes[node]], max(ARITY[codes[node]] - 1, 1)):
            missing += LEAST_LABELS_A_PIECE - _labels_of(program, problem, operand(codes, node, place))
    return missing


@pasted
def _labels_of(program: Program, problem: Problem, piece: int) -> int:
    """It counts no further than is needed."""
    codes, values, count = program.codes, problem.tape.values, 0
    for first in range(0, problem.rows, CHUNK):
        forward(program, problem.columns, first, problem.tape)
        for row in range(min(CHUNK, problem.rows - first)):
            is_in_force = problem.weights[WEIGHTS, first + row] > 0
            for node in range(piece + 1, len(codes)):
                if is_in_force and IS_PIECEWISE[codes[node]] and subtree_start(codes, node) <= piece:
                    a, b = operand(codes, node, 0), node - 1
                    if codes[node] == op.IF:
                        is_first = values[operand(codes, node, 1), row] < values[operand(codes, node, 2), row]
                    else:
                        is_first = values[node, row] != values[b, row]
                    is_in_force = is_first if piece <= a else not is_first or piece < subtree_start(codes, b)
            count += is_in_force
            if count == LEAST_LABELS_A_PIECE:
                return count
    return count
