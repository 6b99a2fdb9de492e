"""From the normal form back to a tree, laid out as a scientist writes it."""

import math
from functools import partial, reduce

from lawseeker.formula import operators as op
from lawseeker.formula.normal_form import Base, Coefficient, Sum, Term, negate, power
from lawseeker.formula.round_numbers import RoundNumber, roundest
from lawseeker.formula.tree import Node, apply, constant, number

Powers = list[tuple[Node, float]]


def spell(terms: Sum) -> Node:
    if not terms:
        return number(0)
    first, *rest = sorted(terms, key=lambda term: (term.coefficient.value < 0, _rank(term, terms)))
    tree = _term(first, gather=bool(rest))
    for term in rest:
        if term.coefficient.value < 0:
            tree = apply(op.SUBTRACT, tree, _term(negate((term,))[0], gather=True))
        else:
            tree = apply(op.ADD, tree, _term(term, gather=True))
    return tree


def _rank(term: Term, terms: Sum) -> int:
    """1 + x and c + a*x lead with their number, but x + c ends with it."""
    if term.factors:
        return 1
    return 2 if term.coefficient.is_free and not terms[-1].coefficient.is_free else 0


def _term(term: Term, gather: bool = False) -> Node:
    """With `gather`, v**2/c**2 becomes (v/c)**2."""
    factors, (value, is_free) = _with_plain_signs(term)
    ordered = sorted(factors, key=lambda pair: pair[0].code < op.VARIABLE)
    powers = [(_base(base), exponent) for base, exponent in ordered]
    if gather and {exponent for _, exponent in powers} in ({2}, {2, -2}):
        powers = [(_fraction([(base, exponent / 2) for base, exponent in powers]), 2.0)]
    if is_free and powers and _is_short_decimal(1 / value) and not _is_short_decimal(value):  # exp(-t/3.46)
        sign = [(number(-1), 1.0)] * (value < 0)
        return _fraction([*sign, (constant(float(f"{1 / abs(value):.15g}")), -1.0), *_with_one_root(powers)])
    if is_free:
        return _fraction([(constant(value), 1.0), *_with_one_root(powers)])
    leading = _with_one_root([*_round_powers(abs(value)), *powers])
    if value > 0:
        return _fraction(leading)
    if leading and leading[0][0].is_numeric and leading[0][1] == 1 and leading[0][0].value != math.pi:
        return _fraction([(number(-leading[0][0].value), 1.0), *leading[1:]])
    return _fraction([(number(-1), 1.0), *leading])


def _is_short_decimal(value: float) -> bool:
    """Whether it has four digits and then six zeros, as a constant that was typed into a simulator does."""
    return math.isfinite(value) and math.isclose(value, float(f"{value:.4g}"), rel_tol=1e-10)


def _with_plain_signs(term: Term) -> Term:
    """Turn a difference round, or a logarithm's quotient, where that saves a minus sign."""
    factors, (value, is_free) = list(term.factors), term.coefficient
    for index, (base, exponent) in enumerate(factors):
        inside = base.arguments[0] if base.code in (op.ADD, op.LOG) and not exponent % 1 else ()
        negative = [part.coefficient.value < 0 for part in inside]
        is_odd = bool(exponent % 2)
        if base.code == op.ADD and any(negative) and (all(negative) or (value < 0 and is_odd)):
            factors[index] = Base(op.ADD, (negate(inside),)), exponent
        elif base.code == op.LOG and value < 0 and is_odd and len(inside) == 1 and _is_quotient(inside[0]):
            factors[index] = Base(op.LOG, (power(inside, -1.0),)), exponent
        else:
            continue
        value = -value if is_odd else value
    return Term(tuple(factors), Coefficient(value, is_free))


def _is_quotient(term: Term) -> bool:
    return term.coefficient == Coefficient(1.0) and any(exponent < 0 for _, exponent in term.factors)


def _round_powers(size: float) -> Powers:
    numerator, denominator, pi_power, is_root = roundest(size, 1e-13 * size) or RoundNumber(0)
    if not numerator:
        return [(number(size), 1.0)]
    parts = [(numerator, 1), (denominator, -1), (math.pi, pi_power)]
    return [(number(part), exponent / (1 + is_root)) for part, exponent in parts if part != 1 and exponent]


def _with_one_root(powers: Powers) -> Powers:
    """Gather the square roots under one sign, where two negative factors still make a real number."""
    roots = [(base, 2 * exponent) for base, exponent in powers if abs(exponent) == 0.5]
    if len(roots) < 2:
        return powers
    side = 1 if any(exponent > 0 for _, exponent in roots) else -1
    radicand = _fraction([(base, side * exponent) for base, exponent in roots])
    return [*(pair for pair in powers if abs(pair[1]) != 0.5), (radicand, side / 2)]


def _fraction(powers: Powers) -> Node:
    above = [_power(base, exponent) for base, exponent in powers if exponent > 0]
    below = [_power(base, -exponent) for base, exponent in powers if exponent < 0]
    product = partial(reduce, partial(apply, op.MULTIPLY))
    numerator: Node = product(above or [number(1)])
    return apply(op.DIVIDE, numerator, product(below)) if below else numerator


def _power(base: Node, exponent: float) -> Node:
    if exponent == 1:
        return base
    if exponent == 0.5:
        return apply(op.SQRT, base)
    is_short = round(exponent, 2) == exponent
    return apply(op.POWER, base, number(exponent) if is_short else _term(Term((), Coefficient(exponent))))


def _base(base: Base) -> Node:
    arguments = [spell(argument) for argument in base.arguments]
    return arguments[0] if base.code == op.ADD else apply(base.code, *arguments)
