"""The user's guesses in a round: fitted until several herds agree, completed, and tried with a small correction."""

import itertools

import numpy as np

from lawseeker.fitting.seeking import ruggedness, seek
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import pooled
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import apply, constant
from lawseeker.search.contest import Contest
from lawseeker.search.named.grouping import regroup
from lawseeker.search.named.templates import Completion, blank, corrections

_AGREEING = 3  # herds that end at the best fit, after which no better one is likely
_MOST_HERDS, _MOST_ITERATIONS = 12, 60
_SAME_LENGTH = 0.02  # nats
_HERDS_A_STEP = 8
_CORRECTED = 2  # guesses
_LEAST_FREEDOM = 3  # for a correction to be worth trying
_STEPS_A_CORRECTION = 2


class Guessing:
    def __init__(self, contest: Contest, rng: np.random.Generator) -> None:
        self._contest, self._rng = contest, rng
        self._guesses = contest.settings.guesses
        for guess in self._guesses:  # kernels check no bounds
            if max(blank(guess, contest).columns, default=0) >= contest.whole.variables:
                raise ValueError(f"a guess reads more variables than the {contest.whole.variables} of the data")
        self._lengths: dict[Formula, list[float]] = {guess: [] for guess in self._guesses}  # where each herd ended
        templates = (guess for guess in self._guesses if guess.source and guess.source.unknowns)
        self._completions = [Completion(template, template, contest, rng) for template in templates]
        self._corrections: dict[Formula, list[Completion]] = {}
        self._turns = itertools.count()

    @property
    def candidates(self) -> int:
        return sum(each.candidates for each in itertools.chain(self._completions, *self._corrections.values()))

    @property
    def is_exhausted(self) -> bool:
        return not self._completions and not self._open()

    def step(self, number: int) -> None:
        for guess in sorted(self._open(), key=self._herds)[:_HERDS_A_STEP]:
            self._seek(guess)
        if self._completions:
            self._completions[number % len(self._completions)].step()
        if number % _STEPS_A_CORRECTION == 0 and (wanted := self._wanted_corrections()):
            wanted[next(self._turns) % len(wanted)].step()

    def finish(self) -> None:
        """Every guess is fitted, however soon the round ends."""
        for guess in self._guesses:
            for _ in range(0 if self._contest.best_of(guess.source) else _AGREEING - self._herds(guess)):
                self._seek(guess)

    def _herds(self, guess: Formula) -> int:
        return len(self._lengths[guess])

    def _open(self) -> list[Formula]:
        return [guess for guess in self._guesses if not self._is_settled(guess)]

    def _is_settled(self, guess: Formula) -> bool:
        lengths = self._lengths[guess]
        agreeing = sum(length <= min(lengths) + _SAME_LENGTH < np.inf for length in lengths)
        return agreeing >= _AGREEING or len(lengths) >= (_MOST_HERDS if guess.free_constants else 1)

    def _seek(self, guess: Formula) -> None:
        contest, start = self._contest, blank(guess, self._contest)
        iterations = min(max(ruggedness(guess) - 2, 0) ** 2 * (1 + self._herds(guess)), _MOST_ITERATIONS)
        contest.assessor.distrust(contest.leader.suspects if self._herds(guess) % 2 else ())
        model = contest.assessor.assess(seek(start, contest.assessor, self._rng, iterations))
        length, earlier = model.description_length if model else np.inf, self._lengths[guess]
        is_new = all(length < each - _SAME_LENGTH for each in earlier)
        earlier.append(length)
        if model and is_new and contest.data.levels:
            for each in filter(None, (model, contest.best_of(guess.source))):
                regroup(each.formula, contest)
        elif model and is_new:
            contest.enter(model)
            contest.offer(_seeds(model.formula) if contest.settings.proposers else ())

    def _wanted_corrections(self) -> list[Completion]:
        contest = self._contest
        whole = (guess for guess in self._guesses if guess.source and not guess.source.unknowns)
        fits = [(guess, model) for guess in whole if (model := contest.best_of(guess.source))]
        fits.sort(key=lambda pair: pair[1].description_length)
        if not contest.settings.proposers or any(model.exact for _, model in fits):
            return []
        chosen = [guess for guess, model in fits[:_CORRECTED] if model.freedom >= _LEAST_FREEDOM]
        for guess in (guess for guess in chosen if guess not in self._corrections):
            templates = corrections(guess, contest.whole.numeric)
            self._corrections[guess] = [Completion(template, guess, contest, self._rng) for template in templates]
        return [completion for guess in chosen for completion in self._corrections[guess]]


def _seeds(fitted: Formula) -> list[Formula]:
    """For the search to build on: as it is, and with a free scale."""
    plain = pooled(fitted).anonymous
    scaled = [Formula.from_tree(apply(op.MULTIPLY, constant(1), plain.tree))] if plain.size + 2 <= op.MAX_LENGTH else []
    return [plain, *map(simplified, scaled)]
