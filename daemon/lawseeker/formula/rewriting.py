"""Other spellings of a formula: simplified, multiplied out, and with common factors taken out."""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, reduce

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.normal_form import (
    Base,
    Coefficient,
    Sum,
    Term,
    add,
    combine,
    led_by,
    multiply,
    negate,
    normal_form,
    power,
    scalar,
)
from lawseeker.formula.spelling import spell
from lawseeker.formula.tree import Node, apply, number

_MOST_TERMS = 12
_ALIKE = 1e-9  # fitted constants that are this close are taken for one
_MOST_PRODUCTS = 256  # of terms, before like ones meet: each bracket multiplies their number


def simplified(formula: Formula) -> Formula:
    with suppress(ArithmeticError, ValueError):
        return next(_spelt(normal_form(formula.tree)), formula)
    return formula


def rewrites(formula: Formula) -> list[Formula]:
    """Distinct spellings, the plainly simplified one first. Which is shortest depends on the formula."""
    found = [simplified(formula)]
    with suppress(ArithmeticError, ValueError):
        plain = normal_form(formula.tree)
        expanded = _everywhere(_multiplied_out, plain)
        forms = [expanded, _everywhere(_square_completed, expanded)]
        forms += [_everywhere(rule, form) for rule in (_factored, _cleared) for form in {plain: 0, expanded: 0}]
        forms += [_everywhere(partial(rule, lead), plain) for rule in (_rescaled, _divided) for lead in range(3)]
        forms += [normal_form(_quarter_turned(formula.tree))] if {op.SIN, op.COS} & set(formula.codes) else []
        forms += (
            [_everywhere(_hyperbolic, form) for form in (plain, expanded)] if formula.codes.count(op.EXP) > 1 else []
        )
        found += _spelt(*dict.fromkeys(forms))
    return list(dict.fromkeys(found))


def _spelt(*forms: Sum) -> Iterator[Formula]:
    """The forms as formulas, less those that have grown too long or whose numbers have overflowed."""
    for tree in map(spell, forms):
        if tree.size <= op.MAX_LENGTH and all(math.isfinite(node.value) for node in tree.postfix()):
            yield Formula.from_tree(tree)


def _quarter_turned(node: Node) -> Node:
    """Sines as cosines and cosines as sines, which lasts only where a free phase takes up the turn."""
    children = tuple(map(_quarter_turned, node.children))
    if node.code not in (op.SIN, op.COS):
        return node._replace(children=children)
    other, turn = (op.COS, -math.pi / 2) if node.code == op.SIN else (op.SIN, math.pi / 2)
    return apply(other, apply(op.ADD, children[0], number(turn)))


def _everywhere(rule: Callable[[Sum], Sum], terms: Sum) -> Sum:
    """Apply a rule to every sum of several terms, from the inside out."""

    def rewritten(base: Base, exponent: float) -> Sum:
        if not base.arguments:
            return (Term(((base, exponent),)),)
        arguments = [_everywhere(rule, argument) for argument in base.arguments]
        return power(arguments[0] if base.code == op.ADD else combine(base.code, *arguments), exponent)

    products = [reduce(multiply, (rewritten(*pair) for pair in term.factors), scalar(*term[1])) for term in terms]
    result = add(term for product in products for term in product)
    return rule(result) if len(result) > 1 or rule is _multiplied_out else result


def _multiplied_out(terms: Sum) -> Sum:
    result: list[Term] = []
    for factors, coefficient in terms:
        brackets = [pair for pair in factors if pair[0].code == op.ADD and pair[1] == 1]
        if math.prod(len(base.arguments[0]) for base, _ in brackets) > _MOST_PRODUCTS:
            return terms
        parts: Sum = (Term(tuple(pair for pair in factors if pair not in brackets), coefficient),)
        for base, _ in brackets:
            parts = add(term for a in parts for b in base.arguments[0] for term in multiply((a,), (b,)))
        result += parts
    return add(result) if len(result) <= _MOST_TERMS else terms


def _factored(terms: Sum) -> Sum:
    """a*x/z + a*y/z as a*(x + y)/z."""
    return _taken_out(terms, lambda exponents: min(exponents, key=abs) if min(exponents) * max(exponents) > 0 else 0.0)


def _cleared(terms: Sum) -> Sum:
    """1 + x/y as (y + x)/y."""
    return _taken_out(terms, min)


def _rescaled(lead: int, terms: Sum) -> Sum:
    """1 + a*x as a*(b + x)."""
    if lead >= len(terms) or sum(not term.coefficient.is_free for term in terms) != 1:
        return terms
    return (led_by(terms[lead], terms),)


def _divided(lead: int, terms: Sum) -> Sum:
    """exp(-x) + a as exp(-x)*(1 + a*exp(x))."""
    return _over((Term(terms[lead].factors),), terms) if lead < len(terms) else terms


def _square_completed(terms: Sum) -> Sum:
    """a*x**2 + b*x as a*(x + c)**2 + d."""
    coefficients = dict(terms)
    for factors, curvature in terms:
        root = tuple((base, exponent / 2) for base, exponent in factors)
        if root in coefficients and coefficients[root].is_free and root and all(each == 1 for _, each in root):
            shift = coefficients[root].value / (2 * curvature.value)
            square = multiply(scalar(*curvature), power(add([Term(root), *scalar(shift, True)]), 2))
            others = [term for term in terms if term.factors not in (factors, root)]
            rest = add([*others, *scalar(-curvature.value * shift**2, True)])
            dust = _ALIKE * abs(curvature.value) * shift**2  # what a perfect square leaves
            return add([*square, *(term for term in rest if term.factors or abs(term.coefficient.value) > dust)])
    return terms


def _hyperbolic(terms: Sum) -> Sum:
    """exp(x) + exp(-x) as 2*cosh(x), and their difference as 2*sinh(x)."""
    for first, second in itertools.combinations(terms, 2):
        (size, is_free), other = first.coefficient, second.coefficient.value
        bases = [base for base, _ in (*first.factors, *second.factors)]
        if [base.code for base in bases] != [op.EXP] * 2 or not math.isclose(abs(size), abs(other), rel_tol=_ALIKE):
            continue
        if _are_alike(bases[0].arguments[0], negate(bases[1].arguments[0])):
            function = combine(op.COSH if size * other > 0 else op.SINH, bases[0].arguments[0])
            rest = [term for term in terms if term not in (first, second)]
            return add([*rest, *multiply(scalar(2 * size, is_free), function)])
    return terms


def _are_alike(first: Sum, second: Sum) -> bool:
    return len(first) == len(second) and all(
        one.factors == other.factors and math.isclose(one.coefficient.value, other.coefficient.value, rel_tol=_ALIKE)
        for one, other in zip(first, second, strict=True)
    )


def _taken_out(terms: Sum, common_exponent: Callable[[list[float]], float]) -> Sum:
    powers = [dict(term.factors) for term in terms]
    bases = sorted({base for each in powers for base in each})
    shared = [(base, common_exponent([each.get(base, 0.0) for each in powers])) for base in bases]
    is_fixed = not any(term.coefficient.is_free for term in terms)
    size = min(abs(term.coefficient.value) for term in terms) if is_fixed else 1.0
    return _over((Term(tuple(pair for pair in shared if pair[1]), Coefficient(size)),), terms)


def _over(outside: Sum, terms: Sum) -> Sum:
    """The sum as `outside` times a bracket."""
    inverse = power(outside, -1.0)
    return multiply(outside, add(part for term in terms for part in multiply((term,), inverse)))
