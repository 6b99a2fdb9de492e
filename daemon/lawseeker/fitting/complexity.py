"""What it costs, in nats, to write down the form of a formula. The entries of `Priors` give the reasons."""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting import grammar as kinds
from lawseeker.fitting.priors import FORM_PRIORS, Priors
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Flags, Floats, Ints
from lawseeker.formula.compiler import helper, hot_kernel, inlined
from lawseeker.formula.program import (
    ARITY,
    IS_PERIODIC,
    IS_PIECEWISE,
    IS_TRANSCENDENTAL,
    Program,
    operand,
    subtree_start,
)

_ORDINARY_POWERS = (0.05, 2.2)
_TYPED_DIGITS = 6
KIND, CONTEXT, _AWAITED = range(3)


class Grammar(NamedTuple):
    priors: Priors
    costs: Floats  # by context and kind
    transitions: Ints
    first_centred: int  # the code from which variables are others less their origins
    notes: Ints  # scratch: each node's KIND and CONTEXT, and the contexts of the operands that are still to come
    has_free_scale: Flags  # scratch: whether a fitted constant can scale each node's subtree


def new_grammar(priors: Priors, variables: int, centred: int = 0) -> Grammar:
    """The last `centred` of the variables are others less their origins."""
    costs = priors.structure * kinds.surprisals() + priors.node
    costs[:, op.CONSTANT] += priors.constant
    costs[:, kinds.FITTED_POWER] += priors.constant + priors.node
    costs[:, kinds.NEW_VARIABLE] += priors.variable_choice * math.log(variables - centred)
    costs[:, kinds.REPEATED_VARIABLE] += priors.repeated_variable
    costs[:, list(op.PIECEWISE)] += priors.breakpoint
    return _with_scratch(priors, costs, op.VARIABLE + variables - centred, op.MAX_LENGTH)


def waived(grammar: Grammar, nodes: int) -> Grammar:
    """Under which no form costs anything: for one whose cost is given."""
    return _with_scratch(grammar.priors._replace(**dict.fromkeys(FORM_PRIORS, 0.0)), 0 * grammar.costs, 0, nodes)


def _with_scratch(priors: Priors, costs: Floats, first_centred: int, nodes: int) -> Grammar:
    return Grammar(priors, costs, kinds.transitions(), first_centred, np.zeros((3, nodes), int), np.zeros(nodes, bool))


@inlined
def _number_cost(value: float, priors: Priors) -> float:
    size = abs(value)
    if size == math.pi:
        return priors.number
    for denominator in (1.0, 2.0, 4.0):
        numerator = size * denominator
        if numerator == np.rint(numerator):
            return priors.number * math.log(max(1.0, numerator * denominator / 2.0))
    return priors.odd_number


@inlined
def _exponent_cost(size: float, is_free: bool, priors: Priors) -> float:
    least, most = _ORDINARY_POWERS
    return priors.extreme_power * math.log(max(1.0, size / most, least / max(size, 1e-300) if is_free else 1.0))


@hot_kernel
def form_cost(program: Program, grammar: Grammar) -> float:
    """The cost of everything but the values of the free constants."""
    codes, notes, priors = program.codes, grammar.notes, grammar.priors
    cost, seen = 0.0, 0
    for node, code in enumerate(codes):
        mark = (1 << code % 63) * (code >= op.VARIABLE)
        notes[KIND, node], seen = kinds.kind_of(program, node, seen & mark != 0), seen | mark
        cost += priors.centred_variable * (code >= grammar.first_centred)
    notes[_AWAITED, 0], awaited = kinds.ROOT, 1
    for node in range(len(codes) - 1, -1, -1):
        awaited -= 1
        code, kind, context = codes[node], notes[KIND, node], notes[_AWAITED, awaited]
        notes[CONTEXT, node] = context
        if code == op.NUMBER:
            cost += _number_cost(program.values[node], priors)
        if context == kinds.EXPONENT:
            cost += _exponent_cost(abs(program.values[node]), code == op.CONSTANT, priors)
            continue
        cost += grammar.costs[context, kind]
        for place in range(ARITY[code]):
            notes[_AWAITED, awaited] = grammar.transitions[context, kind, place]
            awaited += 1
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
            is_free[node] = code == op.CONSTANT or (code == op.NUMBER and program.values[node] == 0)
            if code == op.NUMBER and abs(program.values[node]) not in (0.0, 1.0) and node + 1 < len(codes):
                cost += priors.unit_number * (codes[node + 1] != op.POWER)
            continue
        first, last = is_free[operand(codes, node, 0)], is_free[node - 1]
        if code in (op.MULTIPLY, op.DIVIDE):
            is_free[node] = first or last
        elif code in (op.ADD, op.SUBTRACT) or IS_PIECEWISE[code]:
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
