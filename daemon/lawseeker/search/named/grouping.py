"""Decides which constants of a form are shared, and which have a value for each level of a group."""

from collections.abc import Iterator
from dataclasses import replace

from lawseeker.fitting.boundaries import conditions
from lawseeker.fitting.complexity import form_cost, unit_penalty
from lawseeker.fitting.model import Model
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import Named, constants_of, pooled, rebuilt, shared
from lawseeker.formula.parameters import MAX_GROUPED_CONSTANTS, Parameter, Source
from lawseeker.search.contest import Contest

_SCREENING_STEPS = 12
_MOST_VALUES = 4e7  # constants times labels, which bounds the memory of the last fit
_SPARE_LABELS, _LABELS_A_VALUE = 3, 1.25  # with fewer, a form that meets every label by chance is too easy to find
_IN_REACH = 25.0  # nats behind the leader, beyond the cost of its constants

Constants = dict[str, Named]


def named(formula: Formula, contest: Contest) -> Formula:
    """One of the search's formulas, with names for its constants."""
    program, grammar = formula.to_program(), contest.assessor.scorer.grammar
    source = Source("search", str(formula.form), form_cost(program, grammar) + unit_penalty(program, grammar))
    parameters = tuple(Parameter(f"c{leaf + 1}") for leaf in range(len(formula.constants)))
    return replace(formula, parameters=parameters, source=source)


def regroup(formula: Formula, contest: Contest) -> None:
    """Enters the best division. It changes one constant at a time, from the formula as it is and with all apart."""
    source, levels, constants = formula.source, contest.data.levels, constants_of(formula)
    if source and source.splits:
        chosen = {name: _split(constants[name], column, levels[column]) for name, column in source.splits}
        contest.enter(_fitted(formula, constants | chosen, contest))
        return
    starts = [{name: _split(each, *group) for name, each in constants.items()} for group in levels.items()]
    models = [model for start in (*starts, constants) if (model := _fitted(formula, start, contest))]
    # No sharing fits better than none, so a form that fits poorly with all constants apart is given up.
    misfit = min((model.description_length - model.complexity for model in models), default=0.0)
    is_guess = source and source.kind == "guess"
    if (
        len(models) > 1
        and not is_guess
        and misfit > contest.leader.description_length - contest.leader.complexity + _IN_REACH
    ):
        return
    seen: set[tuple[int | None, ...]] = set()
    for model in models:
        while better := _better(model, contest, seen):
            model = better
        if op.EQUALS in model.formula.codes or (source and source.kind != "search"):
            contest.enter(contest.assessor.assess(model.formula))


def _better(model: Model, contest: Contest, seen: set[tuple[int | None, ...]]) -> Model | None:
    constants = constants_of(model.formula)
    if (division := tuple(each.column for each in constants.values())) in seen:
        return None
    seen.add(division)
    others = filter(None, (_fitted(model.formula, each, contest) for each in _neighbours(constants, contest)))
    best = min(others, key=lambda each: each.description_length, default=model)
    return best if best.description_length < model.description_length else None


def _neighbours(constants: Constants, contest: Contest) -> Iterator[Constants]:
    for name, old in constants.items():
        for new in (shared(old), *(_split(old, *group) for group in contest.data.levels.items())):
            if new.column != old.column:
                yield constants | {name: new}


def _split(old: Named, column: int, levels: tuple[str, ...]) -> Named:
    if old.parameter.is_fixed or old.column == column:
        return old
    return Named(old.parameter, shared(old).values * len(levels), column, levels)


def _fitted(formula: Formula, constants: Constants, contest: Contest) -> Model | None:
    form = pooled(formula)
    thresholds = (form.parameters[each.leaf].name or "" for each in conditions(form) if each.leaf is not None)
    constants = constants | {name: shared(constants[name]) for name in thresholds}
    leaves = sum(len(constants[each.name or ""].values) for each in pooled(formula).parameters)
    values, is_chosen = sum(len(each.values) for each in constants.values()), formula.source and formula.source.splits
    affordable = min(len(contest.data) - _SPARE_LABELS, len(contest.data) / _LABELS_A_VALUE)
    if not is_chosen and values > max(len(constants), affordable):
        return None
    if leaves > min(MAX_GROUPED_CONSTANTS, _MOST_VALUES / len(contest.whole)):
        return None
    return contest.assessor.assess(rebuilt(formula, constants), _SCREENING_STEPS)
