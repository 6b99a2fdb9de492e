"""What a round tries beside its proposers: other accounts of the noise, under which other formulas may lead."""

import numpy as np

from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.blocks import possible_sharings
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Sharing
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.search.archive import formula_at, front_slots, ranked_slots
from lawseeker.search.contest import MOST_ROWS, Contest
from lawseeker.search.edits.proposer import Edits

_PLAIN_RIVALS = {1: 1, 2: 4, 3: 2}  # for each number of constants
_LEAST_ROWS = 6
_SHORT = 14  # nodes
_FORMULAS_TRIED, _TRIAL_STEPS = 8, 8
_SHARING_SLACK = 12.0  # nats by which a shared error may lose: a search that allows for it finds better formulas


def likeliest_sharing(contest: Contest) -> Sharing | None:
    """Which labels share an error, if any seem to.

    The leader may have bent itself to each block's error, so shorter formulas are tried too.
    """
    recent = contest.whole.take(slice(-MOST_ROWS, None))  # a random sample would break the blocks up
    if contest.is_won or not (sharings := list(possible_sharings(recent))):
        return None
    front = [formula_at(contest.archive, slot) for slot in front_slots(contest.archive, _FORMULAS_TRIED)]
    formulas = contest.outward([contest.leader.formula, *(front if contest.settings.proposers else ())])
    lengths: dict[Sharing | None, float] = {}
    for sharing in (None, *sharings):
        assessor = Assessor(
            recent, contest.leader.noise, sharing=sharing, priors=contest.settings.priors, steps=_TRIAL_STEPS
        )
        scores = [assessor.fit(formula)[1] for formula in formulas]
        if sharing:
            lengths[sharing] = min((s.length for s in scores if s.likelihood.weighting.shared), default=np.inf)
        else:
            lengths[None] = min((score.length for score in scores), default=0.0) + _SHARING_SLACK
    return min(lengths, key=lengths.__getitem__)


def least_squares_rivals(contest: Contest) -> list[Model]:
    """The best short formulas of one, two and three constants under plain least squares.

    The kind of noise is a guess too, and the formulas just behind the leader are mostly its own variations.
    """
    if contest.is_won or len(contest.data) < _LEAST_ROWS or contest.data.levels or not contest.settings.proposers:
        return []
    plain, noise = contest, contest.leader.noise
    if noise.relative and not noise.sigma_ratio and "edits" in contest.settings.proposers:
        plain = Contest(contest.whole, contest.settings, sharing=contest.sharing, is_plain=True, rows=contest.rows)
        plain.offer(_short_formulas(contest))
        Edits(plain.archive, plain.assessor, plain.settings, np.random.default_rng(plain.data.digest)).step()
    short = _short_formulas(plain)
    chosen = [[each for each in short if len(each.constants) == count][:most] for count, most in _PLAIN_RIVALS.items()]
    models = (plain.assessor.assess(simplified(formula)) for formulas in chosen for formula in formulas)
    return [model for model in models if model and model.formula.columns and plain.settings.permits(model.formula)]


def _short_formulas(contest: Contest) -> list[Formula]:
    archive = contest.archive
    return [formula_at(archive, slot) for slot in ranked_slots(archive) if archive.sizes[slot] <= _SHORT]
