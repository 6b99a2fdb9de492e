"""The chance that each rival has the law's form, with a share left for forms that the search has not seen.

The figures are a logistic fit to noisy tables of the tuning laws, made a little bolder for chosen points.
`benchmarks.discover` checks them.
"""

import math
from collections.abc import Callable, Sequence

from lawseeker.fitting.complexity import form_cost
from lawseeker.fitting.model import Model
from lawseeker.fitting.repeats import repeatability
from lawseeker.fitting.score import SOLVER_TOLERANCE
from lawseeker.search.contest import Contest

_TEMPERATURE = 1.5  # description lengths overstate the gaps between forms, since the prior is only roughly right
# The log odds of an unseen form grow with the cost of the leader's, and fall with what it saves over a constant.
_UNSEEN, _BY_FORM, _BY_SAVING = -1.1, 0.27, -1.3
_REFUTED = 100.0  # the odds of an unseen form where the leader misses by more than the labels scatter
_BY_CHANCE = 12.0  # nats that some exact formula saves on any few labels


def supporting(contest: Contest, rivals: Sequence[Model]) -> Callable[[Model], float]:
    """`rivals` are the distinct forms, best first. With guesses alone there is no other form, and no prior to doubt."""
    leader, is_open = rivals[0], bool(contest.settings.proposers)

    def odds(model: Model) -> float:
        gap = max(model.description_length - leader.description_length, 0)
        return math.exp(-gap / (_TEMPERATURE if is_open else 1.0))

    total = sum(map(odds, rivals)) + (_unseen_odds(contest, leader) if is_open else 0.0)
    return lambda model: odds(model) / total


def _unseen_odds(contest: Contest, leader: Model) -> float:
    rows = len(contest.whole) / len(contest.data)
    saving = max(rows * (contest.mean.description_length - contest.leader.description_length), 1.0)
    if leader.exact or (1 - leader.r_squared < SOLVER_TOLERANCE**2 and leader.freedom > 0):
        return math.exp((_BY_CHANCE - saving) / 2) if leader.formula.columns else 0.0
    if any(repeatability(contest.sample, each).shows_misfit for each in contest.outward_models([contest.leader])):
        return _REFUTED
    source, grammar = leader.formula.source, contest.assessor.scorer.grammar
    form = source.cost if source else form_cost(leader.formula.to_program(), grammar)
    return math.exp(min(_UNSEEN + _BY_FORM * form + _BY_SAVING * math.log(saving), 10.0))
