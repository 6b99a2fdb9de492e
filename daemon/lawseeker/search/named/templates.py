"""Finds the unknown parts of a guess. A correction to a guess is such a part too.

A part is improved in two ways by turns: it grows by one plain term or factor, and it is searched for as a problem of
its own, whose labels are the values that it would need to have. All constants are then fitted together.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lawseeker.fitting.complexity import form_cost, unit_penalty
from lawseeker.fitting.data import LEAST_LABELS, Data
from lawseeker.fitting.model import Model
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.guesses import FIRST_UNKNOWN
from lawseeker.formula.levels import constants_of, pooled, rebuilt
from lawseeker.formula.parameters import MAX_CONSTANTS, Parameter
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import Node, apply, constant, number, variable
from lawseeker.search.archive import formula_at, front_slots
from lawseeker.search.contest import Contest
from lawseeker.search.named.grouping import regroup
from lawseeker.search.sources import Sources

_CORRECTION_COST = 2.0  # nats
_SCREENING_STEPS = 8
_WORTH_PRUNING = 15.0  # nats behind the best
_NEWS = 2.0  # nats by which the whole must improve for a part's own problem to be posed again
_LEAST_STEPS = 3  # on such a problem
_HANDED_UP = 4
_NEWTON_STEPS = 12
_ROOM_TO_IMPROVE = 1e-3  # sigmas are a floor for the noise, and the part's may be far below the present misfit
_MOST_PAIRED = 6  # variables
_SMALL = 1e-3


def corrections(guess: Formula, columns: Sequence[int]) -> Iterator[Formula]:
    """The guess plus an unknown part, and times one plus an unknown part."""
    part, source = variable(FIRST_UNKNOWN), guess.source
    sums = {
        "plus": apply(op.ADD, guess.tree, part),
        "times": apply(op.MULTIPLY, guess.tree, apply(op.ADD, number(1), part)),
    }
    for word, tree in sums.items():
        if source and tree.size <= op.MAX_LENGTH:
            name, cost = f"{source.name}, {word} a correction", source.cost + _CORRECTION_COST
            corrected = source._replace(kind="correction", name=name, cost=cost, text="", unknowns=(tuple(columns),))
            yield replace(Formula.from_tree(tree), parameters=guess.parameters, source=corrected)


def blank(template: Formula, contest: Contest) -> Formula:
    """With no more in each unknown part than leaves the rest of the formula as it is."""
    source = template.source
    neutral = number(0 if source and source.kind == "correction" else 1)
    return (source and source.unknowns and _filled(template, [neutral] * len(source.unknowns), contest)) or template


def _filled(template: Formula, parts: Sequence[Node], contest: Contest) -> Formula | None:
    """The constants of the parts get names. Meanwhile each constant's value is its place in a list, as it is copied."""
    entries = list(zip(template.parameters, template.constants, strict=True))
    taken = {parameter.name for parameter in template.parameters}
    names = (name for count in itertools.count(1) if (name := f"c{count}") not in taken)

    def listed(node: Node) -> Node:
        if node.code != op.CONSTANT:
            return node._replace(children=tuple(map(listed, node.children)))
        entries.append((Parameter(next(names)), node.value))
        return constant(len(entries) - 1)

    leaves = [*map(variable, range(FIRST_UNKNOWN)), *map(listed, parts)]
    tree = template.with_constants(range(len(template.constants))).tree.substitute(leaves)
    places = [int(node.value) for node in tree.postfix() if node.code == op.CONSTANT]
    if tree.size > op.MAX_LENGTH - 2 or len(places) > MAX_CONSTANTS or not template.source:
        return None
    grammar, cost = contest.assessor.scorer.grammar, template.source.cost
    for part in parts:
        scaled = Formula.from_tree(apply(op.MULTIPLY, constant(1), part)).to_program()
        cost += form_cost(Formula.from_tree(part).to_program(), grammar) + unit_penalty(scaled, grammar)
    parameters, source = tuple(entries[place][0] for place in places), template.source._replace(cost=cost)
    formula = replace(Formula.from_tree(tree), parameters=parameters, source=source)
    return formula.with_constants(entries[place][1] for place in places)


def _parts_of(template: Node, filled: Node) -> dict[int, Node]:
    if template.code >= op.VARIABLE + FIRST_UNKNOWN:
        return {template.code - op.VARIABLE - FIRST_UNKNOWN: filled}
    pairs = zip(template.children, filled.children, strict=True)
    return {slot: part for pair in pairs for slot, part in _parts_of(*pair).items()}


class Completion:
    """Of one template, whose constants start from those of the best fit of `guess`."""

    def __init__(self, template: Formula, guess: Formula, contest: Contest, rng: np.random.Generator) -> None:
        self._template, self._guess, self._contest, self._rng = template, guess, contest, rng
        self._unknowns = template.source.unknowns if template.source else ()
        self._slots = itertools.cycle(range(len(self._unknowns)))
        self._grown: dict[int, Formula] = {}
        self._posed: dict[int, tuple[float, int, Contest, Sources]] = {}  # at which length, and its steps since
        self._tried: set[Formula] = set()
        self.candidates = 0

    def step(self) -> None:
        contest, slot = self._contest, next(self._slots)
        if not (best := contest.best_of(self._template.source) or self._first()):
            return
        if self._grown.get(slot) != best.formula.form:
            self._grown[slot] = best.formula.form
            self._try(best, slot, self._growths(self._parts(best)[slot], slot))
        else:
            self._try(best, slot, self._searched(best, slot))
        if contest.data.levels and (better := contest.best_of(self._template.source)) and better is not best:
            regroup(better.formula, contest)

    def _first(self) -> Model | None:
        if not (fitted := self._contest.best_of(self._guess.source)):
            return None
        return replace(fitted, formula=rebuilt(blank(self._template, self._contest), constants_of(fitted.formula)))

    def _parts(self, model: Model) -> list[Node]:
        found = _parts_of(self._template.tree, pooled(model.formula).tree)
        return [found[slot] for slot in range(len(self._unknowns))]

    def _with_part(self, model: Model, slot: int, part: Node) -> Formula | None:
        parts = self._parts(model)
        parts[slot] = part
        own = {each.name for each in self._template.parameters}
        kept = {name: named for name, named in constants_of(model.formula).items() if name in own}
        filled = _filled(self._template, parts, self._contest) if part.size <= op.MAX_LENGTH - 2 else None
        return filled and rebuilt(filled, kept)

    def _screened(self, model: Model, slot: int, parts: Iterable[Node]) -> Model | None:
        permits = self._contest.settings.permitting
        formulas = [each for part in parts if (each := self._with_part(model, slot, part)) and permits(each)]
        self.candidates += len(formulas)
        models = filter(None, (self._contest.assessor.assess(each, _SCREENING_STEPS) for each in formulas))
        return min(models, key=lambda each: each.description_length, default=None)

    def _try(self, best: Model, slot: int, parts: Iterable[Node]) -> None:
        """The best of the parts, less the constants that it can do without, as a scale that the template has too."""
        model = self._screened(best, slot, parts)
        while model and model.description_length < best.description_length + _WORTH_PRUNING:
            if self._parts(model)[slot] != number(0):
                self._contest.offer([model.formula])
            pruned = self._screened(model, slot, _pruned(self._parts(model)[slot]))
            model = pruned if pruned and pruned.description_length < model.description_length else None

    def _growths(self, part: Node, slot: int) -> Iterator[Node]:
        """Each starts so small that the fit is as it was."""
        inputs, columns = self._contest.sample.inputs, self._unknowns[slot]
        size = float(np.median(np.abs(Formula.from_tree(part).evaluate(inputs)))) or _SMALL * _SMALL
        base = constant(size) if part == number(0) else apply(op.MULTIPLY, constant(1), part)
        terms = [number(1)]
        for column in columns:
            leaf, reach = variable(column), float(np.abs(inputs[:, column]).max()) or 1.0
            terms += [leaf, *(apply(code, leaf) for code in (op.SQUARE, op.RECIPROCAL, op.SQRT, op.LOG))]
            exponents = (
                apply(op.MULTIPLY, constant(_SMALL / reach), leaf),
                apply(op.DIVIDE, constant(-_SMALL * reach), leaf),
            )
            for factor in (apply(op.POWER, leaf, constant(_SMALL)), *(apply(op.EXP, each) for each in exponents)):
                yield from _simplified(apply(op.MULTIPLY, base, factor))
        pairs = itertools.combinations(map(variable, columns if len(columns) <= _MOST_PAIRED else ()), 2)
        for term in (*terms, *(apply(op.MULTIPLY, *pair) for pair in pairs)):
            if 0 < (largest := float(np.abs(Formula.from_tree(term).evaluate(inputs)).max())) < np.inf:
                yield from _simplified(apply(op.ADD, part, apply(op.MULTIPLY, constant(_SMALL * size / largest), term)))

    def _searched(self, best: Model, slot: int) -> Iterator[Node]:
        leaves = list(map(variable, self._unknowns[slot]))
        length, steps, *_ = self._posed.get(slot, (np.inf, _LEAST_STEPS))
        if steps >= _LEAST_STEPS and best.description_length < length - _NEWS and (data := self._problem(best, slot)):
            part = Contest(data, self._contest.settings.for_a_part())
            places = [
                variable(self._unknowns[slot].index(e) if e in self._unknowns[slot] else 0)
                for e in range(FIRST_UNKNOWN)
            ]
            part.offer([Formula.from_tree(self._parts(best)[slot].substitute(places))])
            part.update_leader()
            self._posed[slot] = best.description_length, 0, part, Sources(part, self._rng)
        if slot not in self._posed:
            return
        length, steps, part, sources = self._posed[slot]
        self._posed[slot], before = (length, steps + 1, part, sources), sources.candidates
        sources.step()
        self.candidates += sources.candidates - before
        front = (formula_at(part.archive, each) for each in front_slots(part.archive, 2 * _HANDED_UP))
        for formula in part.outward([part.leader.formula, *part.formulas(_HANDED_UP), *front]):
            if formula not in self._tried:
                self._tried.add(formula)
                yield from _simplified(formula.tree.substitute(leaves))

    def _problem(self, model: Model, slot: int) -> Data | None:
        """The value that the part would need at each label, by Newton's method."""
        sample = self._contest.sample
        data = sample.take(model.trusted(len(sample)))
        if not (opened := self._with_part(model, slot, variable(data.variables))):
            return None
        values = Formula.from_tree(self._parts(model)[slot]).evaluate(data.inputs)
        deviations = model.noise.deviation(model.predict(data.inputs))
        for _ in range(_NEWTON_STEPS):
            step = 1e-6 * np.abs(values) + 1e-9 * (np.abs(np.nan_to_num(values)).max() or 1e3)
            here, there = (opened.evaluate(np.column_stack([data.inputs, each])) for each in (values, values + step))
            slopes = (there - here) / step
            values = np.where(np.isfinite(moved := values + (data.labels - here) / slopes), moved, values)
        sigmas = _ROOM_TO_IMPROVE * deviations / np.abs(slopes)
        solved = (np.abs(data.labels - here) <= 0.1 * deviations) & (sigmas > 0) & np.isfinite(sigmas * values)
        if solved.sum() < LEAST_LABELS:
            return None
        columns = list(self._unknowns[slot])
        given = None if model.exact else sigmas[solved]
        return Data.of(data.inputs[solved][:, columns], values[solved], given, extent=data.extent[:, columns])


def _simplified(tree: Node) -> Iterator[Node]:
    if tree.size <= op.MAX_LENGTH:
        yield simplified(Formula.from_tree(tree)).tree


def _pruned(part: Node) -> Iterator[Node]:
    """With each constant in turn as zero, as one, and as the nearest half."""
    formula = Formula.from_tree(part)
    for node, (code, value) in enumerate(zip(formula.codes, formula.values, strict=True)):
        is_exponent = formula.codes[node + 1 : node + 2] == bytes([op.POWER])
        for plain in {0.0, 1.0, round(2 * value) / 2 * is_exponent} if code == op.CONSTANT else ():
            codes = formula.codes[:node] + bytes([op.NUMBER]) + formula.codes[node + 1 :]
            yield simplified(Formula(codes, (*formula.values[:node], plain, *formula.values[node + 1 :]))).tree
