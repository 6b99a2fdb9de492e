"""Other spellings of a formula: simplified, multiplied out, and with common factors taken out."""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.normal_form import Base, Coefficient, Sum, Term, add, multiply, normal_form, power, scalar
from lawseeker.formula.spelling import spell

_MOST_TERMS = 12


def simplified(formula: Formula) -> Formula:
    with suppress(ArithmeticError, ValueError):
        return Formula.from_tree(spell(normal_form(formula.tree)))
    return formula


def rewrites(formula: Formula) -> list[Formula]:
    """Distinct spellings, the plainly simplified one first. Which is shortest depends on the formula."""
    found = [simplified(formula)]
    with suppress(ArithmeticError, ValueError):
        plain = normal_form(formula.tree)
        expanded = _everywhere(_multiplied_out, plain)
        forms = [expanded, *(_everywhere(rule, form) for rule in (_factored, _cleared) for form in (plain, expanded))]
        found += [Formula.from_tree(spell(form)) for form in dict.fromkeys(forms)]
    return list(dict.fromkeys(found))


def _everywhere(rule: Callable[[Sum], Sum], terms: Sum) -> Sum:
    """Apply a rule to every sum, from the inside out."""

    def rewritten(base: Base, exponent: float) -> Sum:
        arguments = tuple(_everywhere(rule, argument) for argument in base.arguments)
        return power(arguments[0] if base.code == op.ADD else (Term(((Base(base.code, arguments), 1.0),)),), exponent)

    products = [reduce(multiply, (rewritten(*pair) for pair in term.factors), scalar(*term[1])) for term in terms]
    return rule(add(term for product in products for term in product))


def _multiplied_out(terms: Sum) -> Sum:
    result: list[Term] = []
    for factors, coefficient in terms:
        brackets = [pair for pair in factors if pair[0].code == op.ADD and pair[1] == 1]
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


def _taken_out(terms: Sum, common_exponent: Callable[[list[float]], float]) -> Sum:
    if len(terms) < 2:
        return terms
    powers = [dict(term.factors) for term in terms]
    bases = sorted({base for each in powers for base in each})
    shared = [(base, common_exponent([each.get(base, 0.0) for each in powers])) for base in bases]
    is_fixed = not any(term.coefficient.is_free for term in terms)
    size = min(abs(term.coefficient.value) for term in terms) if is_fixed else 1.0
    outside = (Term(tuple(pair for pair in shared if pair[1]), Coefficient(size)),)
    inverse = power(outside, -1.0)
    return multiply(outside, add(part for term in terms for part in multiply((term,), inverse)))
