"""A formula as a sum of products of powers, in which like terms and like factors have met.

Rewriting assumes that what stands under a root or a logarithm is positive, and it moves and merges free constants.
The result is therefore a proposal, which the caller scores against the labels.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from lawseeker.formula import operators as op
from lawseeker.formula.tree import Node


class Coefficient(NamedTuple):
    value: float
    is_free: bool = False

    def times(self, other: Coefficient) -> Coefficient:
        value = self.value * other.value
        return Coefficient(value, bool(value) and (self.is_free or other.is_free))


class Base(NamedTuple):
    """A variable, a function of one or more sums, or (with the code ADD) a sum in brackets."""

    code: int
    arguments: tuple[Sum, ...] = ()


Factors = tuple[tuple[Base, float], ...]


class Term(NamedTuple):
    factors: Factors  # sorted, each with its fixed exponent
    coefficient: Coefficient = Coefficient(1.0)


Sum = tuple[Term, ...]  # sorted; empty for zero


def normal_form(node: Node) -> Sum:
    """Raises ArithmeticError or ValueError where a part without variables is undefined."""
    if node.is_numeric:
        return scalar(node.value, node.code == op.CONSTANT)
    if node.code >= op.VARIABLE:
        return _single(Base(node.code))
    return combine(node.code, *map(normal_form, node.children))


def combine(code: int, first: Sum, *rest: Sum) -> Sum:
    match code:
        case op.ADD:
            return add(first + rest[0])
        case op.SUBTRACT:
            return add(first + negate(rest[0]))
        case op.MULTIPLY:
            return multiply(first, rest[0])
        case op.DIVIDE:
            return multiply(first, power(rest[0], -1.0))
        case op.POWER:
            return _general_power(first, rest[0])
        case op.EXP:
            return _exponential(first)
    if code in op.PIECEWISE:
        return _piecewise(code, first, *rest)
    exponent = op.TABLE[code].power
    return power(first, exponent) if exponent else _function(code, first)


def scalar(value: float, is_free: bool = False) -> Sum:
    return (Term((), Coefficient(value, is_free)),) if value else ()


def add(terms: Iterable[Term]) -> Sum:
    merged: dict[Factors, Coefficient] = {}
    for factors, (value, is_free) in terms:
        known = merged.get(factors, Coefficient(0.0))
        merged[factors] = Coefficient(known.value + value, known.is_free or is_free)
    return tuple(sorted(Term(*pair) for pair in merged.items() if pair[1].value))


def negate(terms: Sum) -> Sum:
    return tuple(Term(factors, Coefficient(-value, is_free)) for factors, (value, is_free) in terms)


def multiply(left: Sum, right: Sum) -> Sum:
    if not left or not right:
        return ()
    first, second = _as_term(left), _as_term(right)
    return _product(first.factors + second.factors, first.coefficient.times(second.coefficient))


def power(terms: Sum, exponent: float) -> Sum:
    if not terms:
        return scalar(math.pow(0.0, exponent))
    factors, (value, is_free) = _as_term(terms)
    if value < 0 and exponent % 1:  # a root keeps its minus sign inside
        return _single(Base(op.ADD, (terms,)), exponent)
    raised = [(_unsquared(base, inner, exponent), inner * exponent) for base, inner in factors]
    return _product(raised, Coefficient(math.pow(value, exponent), is_free and exponent != 0))


def _unsquared(base: Base, inner: float, outer: float) -> Base:
    """The root of a bracket's square is its absolute value: unlike a variable, a difference often changes sign."""
    is_difference = base.code == op.ADD and any(term.coefficient.value < 0 for term in base.arguments[0])
    return Base(op.ABS, base.arguments) if is_difference and not inner % 2 and inner * outer % 2 else base


def _single(base: Base, exponent: float = 1.0) -> Sum:
    return (Term(((base, exponent),)),)


def _as_scalar(terms: Sum) -> Coefficient | None:
    if not terms:
        return Coefficient(0.0)
    return terms[0].coefficient if len(terms) == 1 and not terms[0].factors else None


def _as_term(terms: Sum) -> Term:
    """A sum as one factor. If all its coefficients are free, one is redundant inside a product and comes out."""
    if len(terms) == 1:
        return terms[0]
    if not all(term.coefficient.is_free for term in terms):
        return Term(((Base(op.ADD, (terms,)), 1.0),))
    # x + c is shorter than 1 + c*x, but 1 + c*exp(x) and 1 + a*x + b*y are the usual spellings.
    is_offset = len(terms) == 2 and all(base.code not in (op.ADD, op.EXP) for base, _ in terms[1].factors)
    return led_by(terms[1] if is_offset else terms[0], terms)


def led_by(lead: Term, terms: Sum) -> Term:
    """A free coefficient times the sum in which `lead` has the coefficient ±1 and all others are free."""
    size = abs(lead.coefficient.value)
    inside = tuple(Term(term.factors, Coefficient(term.coefficient.value / size, term is not lead)) for term in terms)
    return Term(((Base(op.ADD, (inside,)), 1.0),), Coefficient(size, True))


def _product(factors: Iterable[tuple[Base, float]], coefficient: Coefficient) -> Sum:
    exponents: dict[Base, float] = {}
    fitted: dict[Sum, float] = {}  # the free exponent of each base that has one
    growth: list[Term] = []
    for base, exponent in factors:
        if base.code == op.EXP:
            growth += [Term(term.factors, term.coefficient.times(Coefficient(exponent))) for term in base.arguments[0]]
        elif base.code == op.POWER and (inner := _as_scalar(base.arguments[1])):
            fitted[base.arguments[0]] = fitted.get(base.arguments[0], 0.0) + inner.value * exponent
        else:
            exponents[base] = round(exponents.get(base, 0.0) + exponent, 14)
    for root, exponent in fitted.items():
        same = Base(op.ADD, (root,)) if len(root) > 1 else next((b for b in exponents if _single(b) == root), None)
        if exponent := exponent + (exponents.pop(same, 0.0) if same else 0.0):
            exponents[Base(op.POWER, (root, scalar(exponent, True)))] = 1.0
    if rate := add(growth):
        exponents[Base(op.EXP, (rate,))] = 1.0
    kept = tuple(sorted(pair for pair in exponents.items() if pair[1]))
    for place, (base, exponent) in enumerate(kept):
        if coefficient.is_free and exponent == 1 and (scaled := _scaled_pieces(base, abs(coefficient.value))):
            sign = Coefficient(math.copysign(1.0, coefficient.value))
            return (Term(tuple(sorted([*kept[:place], (scaled, 1.0), *kept[place + 1 :]])), sign),)
    if len(kept) == 1 and kept[0][0].code == op.ADD and kept[0][1] == 1:
        inside = kept[0][0].arguments[0]
        fixed = sum(not term.coefficient.is_free for term in inside)
        if fixed <= 1 if coefficient.is_free else abs(coefficient.value) == 1 or not fixed:
            return add(Term(term.factors, term.coefficient.times(coefficient)) for term in inside)
    return (Term(kept, coefficient),)


def _general_power(base: Sum, exponent: Sum) -> Sum:
    fixed, root = _as_scalar(exponent), _as_scalar(base)
    if fixed and not fixed.is_free:
        return power(base, fixed.value)
    if root:
        return _exponential(multiply(scalar(math.log(root.value), root.is_free), exponent))
    factors, (value, is_free) = _as_term(base)
    if not fixed or value < 0:
        return _single(Base(op.POWER, (base, exponent)))
    if len(factors) == 1:
        inner, inner_exponent = factors[0]
        exponent = scalar(fixed.value * inner_exponent, True)
        if inner.code == op.EXP:
            return multiply(scalar(value**fixed.value, is_free), _exponential(multiply(exponent, inner.arguments[0])))
        factors = ((inner, 1.0),)
    raised = _single(Base(op.POWER, (_product(factors, Coefficient(1.0)), exponent)))
    return multiply(scalar(value**fixed.value, is_free or value != 1), raised)


def _exponential(argument: Sum) -> Sum:
    result = scalar(1.0)
    for term in argument:
        factors, (value, is_free) = term
        if not factors and abs(value) < 200:
            factor = scalar(math.exp(value), True)
        elif len(factors) == 1 and factors[0][0].code == op.LOG and factors[0][1] == 1:
            factor = _general_power(factors[0][0].arguments[0], scalar(value, is_free))
        else:
            factor = _single(Base(op.EXP, ((term,),)))
        result = multiply(result, factor)
    return result


def _function(code: int, argument: Sum) -> Sum:
    entry = op.TABLE[code]
    if number := _as_scalar(argument):
        value = entry.value(number.value)
        return scalar(value, number.is_free or value % 1 != 0)
    if len(argument) == 1 and len(argument[0].factors) == 1 and argument[0].coefficient == Coefficient(1.0):
        inner, exponent = argument[0].factors[0]
        if exponent == 1 and entry.undoes and inner.code == op.OPERATORS[entry.undoes]:
            return inner.arguments[0]
        if code == op.LOG and exponent != 1:
            return multiply(scalar(exponent), _function(code, _product([(inner, 1.0)], Coefficient(1.0))))
    if entry.parity and argument[-1].coefficient.value < 0:
        mirrored = _function(code, negate(argument))
        return mirrored if entry.parity == op.EVEN else negate(mirrored)
    if not entry.is_transcendental:  # it passes through products and powers
        factors, coefficient = _as_term(argument)
        inside = ((_product([(base, 1.0)], Coefficient(1.0)), exponent) for base, exponent in factors)
        return _product([(Base(code, (terms,)), exponent) for terms, exponent in inside], coefficient)
    if code in (op.SIN, op.COS) and not argument[0].factors:
        return _wave(code, argument[0].coefficient, argument[1:])
    return _single(Base(code, (argument,)))


def _wave(code: int, phase: Coefficient, angle: Sum) -> Sum:
    """A sine or cosine less the whole half turns in a free phase, or less a fixed phase of whole quarter turns."""
    quarters = 2 * round(phase.value / math.pi) if phase.is_free else round(2 * phase.value / math.pi)
    rest = phase.value - quarters * math.pi / 2
    if not phase.is_free:
        quarters, rest = (quarters, 0.0) if abs(rest) < 1e-14 else (0, phase.value)
    half_turns, is_cosine = divmod(quarters + (code == op.COS), 2)
    wave = Base(op.COS if is_cosine else op.SIN, (add(scalar(rest, phase.is_free) + angle),))
    return multiply(scalar((-1.0) ** half_turns), _single(wave))


def _piecewise(code: int, *arguments: Sum) -> Sum:
    first, *compared, last = arguments
    if first == last:
        return first
    if not compared:
        if (one := _as_scalar(first)) and (other := _as_scalar(last)):
            return first if op.TABLE[code].value(one.value, other.value) == one.value else last
        return _single(Base(code, tuple(sorted(arguments, key=lambda each: (bool(each), bool(_as_scalar(each)))))))
    difference = add(compared[0] + negate(compared[1]))
    if fixed := _as_scalar(difference):
        return first if fixed.value < 0 else last
    if not any(map(_as_scalar, compared)):
        return _single(Base(code, arguments))
    # A threshold takes up the offset and the scale of what it is compared with.
    offset = _as_scalar(tuple(term for term in difference if not term.factors)) or Coefficient(0.0)
    lead, *others = (term for term in difference if term.factors)
    size = lead.coefficient.value
    quantity = (Term(lead.factors), *(Term(e.factors, e.coefficient.times(Coefficient(1 / size))) for e in others))
    threshold = scalar(value := -offset.value / size, offset.is_free or lead.coefficient.is_free or value % 1 != 0)
    if size < 0:  # to turn the comparison round would move the points at the threshold itself to the other piece
        return _single(Base(code, (first, threshold, quantity, last)))
    return _single(Base(code, (first, quantity, threshold, last)))


def _scaled_pieces(base: Base, size: float) -> Base | None:
    """With the size taken up by the coefficients of its pieces, if all those are free."""
    if base.code not in op.PIECEWISE:
        return None
    first, *compared, last = base.arguments
    if not all(term.coefficient.is_free for term in first + last):
        return None
    first, last = (
        tuple(Term(e.factors, e.coefficient.times(Coefficient(size))) for e in each) for each in (first, last)
    )
    return Base(base.code, (first, *compared, last))
