"""What it costs, in nats, to write down the form of a formula. The entries of `Priors` give the reasons."""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.priors import FORM_PRIORS, Priors
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Flags, Floats
from lawseeker.formula.compiler import helper, hot_kernel, inlined
from lawseeker.formula.program import ARITY, IS_PERIODIC, IS_TRANSCENDENTAL, Program, by_code, subtree_start

_ORDINARY_POWERS = (0.05, 2.2)
_OPERATOR_COSTS = by_code(lambda entry: entry.cost, np.float64)
_TYPED_DIGITS = 6


class Grammar(NamedTuple):
    priors: Priors
    node_costs: Floats  # by code
    has_free_scale: Flags  # scratch: whether a fitted constant can scale each node's subtree


def new_grammar(priors: Priors, variables: int, centred: int = 0) -> Grammar:
    """The last `centred` of the variables are others less their origins."""
    costs = np.where(ARITY > 0, _OPERATOR_COSTS, priors.leaf)
    costs[op.VARIABLE + variables - centred :] += priors.centred_variable
    return Grammar(priors, costs, np.zeros(op.MAX_LENGTH, bool))


def waived(grammar: Grammar, nodes: int) -> Grammar:
    """Under which no form costs anything: for one whose cost is given."""
    free = dict.fromkeys(FORM_PRIORS, 0.0)
    return Grammar(grammar.priors._replace(**free), np.zeros_like(grammar.node_costs), np.zeros(nodes, bool))


@inlined
def _number_cost(value: float, priors: Priors) -> float:
    size = abs(value)
    if size == math.pi:
        return priors.leaf
    for denominator in (1.0, 2.0, 4.0):
        numerator = size * denominator
        if numerator == np.rint(numerator):
            return priors.leaf * math.log(max(1.0, numerator * denominator / 2.0))
    return priors.odd_number


@inlined
def _is_transcendental(codes: Codes, node: int) -> bool:
    return bool(IS_TRANSCENDENTAL[codes[node]] or (codes[node] == op.POWER and codes[node - 1] != op.NUMBER))


@inlined
def _exponent_cost(size: float, is_free: bool, priors: Priors) -> float:
    least, most = _ORDINARY_POWERS
    return priors.extreme_power * math.log(max(1.0, size / most, least / max(size, 1e-300) if is_free else 1.0))


@inlined
def _context_cost(program: Program, node: int, priors: Priors) -> float:
    """What an operator costs beyond its code, for what stands inside it."""
    codes, code, last = program.codes, program.codes[node], node - 1
    cost = 0.0
    if _is_transcendental(codes, node):
        for inner in range(subtree_start(codes, node), node):
            cost += priors.nesting * _is_transcendental(codes, inner)
    if code == op.POWER and codes[last] <= op.NUMBER:
        cost += _exponent_cost(abs(program.values[last]), codes[last] == op.CONSTANT, priors)
    elif code == op.POWER:
        for inner in range(subtree_start(codes, last), node):
            cost += priors.variable_exponent * (codes[inner] >= op.VARIABLE)
    return cost


@hot_kernel
def form_cost(program: Program, grammar: Grammar) -> float:
    """The cost of everything but the values of the free constants."""
    cost = 0.0
    for node, code in enumerate(program.codes):
        cost += grammar.node_costs[code]
        if code == op.NUMBER:
            cost += _number_cost(program.values[node], grammar.priors)
        elif ARITY[code]:
            cost += _context_cost(program, node, grammar.priors)
    return cost


@inlined
def _chance_of_units(codes: Codes, root: int, priors: Priors) -> float:
    """How likely a subtree is to have units: not at all without variables outside functions."""
    node, start, quotients, variables = root, subtree_start(codes, root), 0, 0
    while node >= start:
        quotients += codes[node] == op.DIVIDE
        variables += codes[node] >= op.VARIABLE
        node = (subtree_start(codes, node) if IS_TRANSCENDENTAL[codes[node]] else node) - 1
    return 0.0 if variables == 0 else priors.unit_ratio if quotients and variables > 1 else 1.0


@hot_kernel
def unit_penalty(program: Program, grammar: Grammar) -> float:
    """The cost of the places where a formula holds in one choice of units only, as `x - 1` and `exp(x)` do."""
    codes, priors, is_free = program.codes, grammar.priors, grammar.has_free_scale
    cost = 0.0
    for node, code in enumerate(codes):
        if not ARITY[code]:
            is_free[node] = code == op.CONSTANT
            if code == op.NUMBER and abs(program.values[node]) != 1 and node + 1 < len(codes):
                cost += priors.unit_number * (codes[node + 1] != op.POWER)
            continue
        last = is_free[node - 1]
        first = is_free[subtree_start(codes, node - 1) - 1] if ARITY[code] == 2 else last
        if code in (op.MULTIPLY, op.DIVIDE):
            is_free[node] = first or last
        elif code in (op.ADD, op.SUBTRACT):
            is_free[node] = first and last
            cost += 0.0 if first or last else priors.unit_mismatch * _chance_of_units(codes, node, priors)
        elif IS_TRANSCENDENTAL[code]:
            is_free[node] = False
            penalty = priors.unit_angle if IS_PERIODIC[code] else priors.unit_mismatch
            cost += 0.0 if last else penalty * _chance_of_units(codes, node - 1, priors)
        else:
            is_free[node] = first
    return cost + (0.0 if is_free[len(codes) - 1] else priors.unit_scale)


@helper
def decimal_cost(value: float, error: float, priors: Priors) -> float:
    """The cost of a constant as a short decimal: infinite if it is none."""
    size = abs(value)
    if not 1e-290 < size < 1e290:
        return np.inf
    mantissa = size / 10.0 ** math.floor(math.log10(size))
    for digits in range(1, _TYPED_DIGITS + 1):
        deviation = abs(mantissa - np.rint(mantissa)) / mantissa
        if deviation < 1e-9:
            return priors.decimal + digits * math.log(10.0) + math.log1p(deviation * size / error)
        mantissa *= 10.0
    return np.inf
