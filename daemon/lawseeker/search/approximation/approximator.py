"""The pool of approximations: what starts them, which of them grow, and which are kept."""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from lawseeker.fitting.complexity import form_cost, new_grammar
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.search.approximation.fitter import Candidate, Descent, Fitter
from lawseeker.search.approximation.growth import Grower
from lawseeker.search.approximation.starts import starts_for
from lawseeker.search.approximation.terms import terms_for
from lawseeker.search.settings import Settings

_FAMILIES = 5  # that are kept for each number of constants
_PARENTS_A_STEP = 25
_PATIENCE = 2  # generations without gain
_FRESH_SHARE = 0.35  # of the descents, which begin at a start
_GROUP_SOURCES = 10
_FORM_SHARE = 0.5  # of a start's cost as a law, which charges for much that is no choice here


class Approximator:
    def __init__(
        self, fitter: Fitter, kept: Iterable[Descent], laws: list[Formula], settings: Settings, rng: np.random.Generator
    ) -> None:
        """`kept` are those of earlier rounds, and `laws` the best formulas of the search for a law, best first."""
        data = fitter.data
        self._fitter, self._rng, self._permits = fitter, rng, settings.permitting
        self._by_constants: defaultdict[int, dict[int, Candidate]] = defaultdict(dict)
        self._by_size: dict[int, Candidate] = {}
        self.candidates = 0
        points, grammar = np.vstack([data.inputs, *data.scope]), new_grammar(settings.priors, data.variables)
        terms = terms_for(points, [*settings.groups, *laws[:_GROUP_SOURCES]])
        self._grower = Grower(fitter, [term for term in terms if self._permits(term.linear)], rng)
        trees = (tree for tree in starts_for(data, points, rng) if tree.size <= op.MAX_LENGTH)
        starts = [
            Descent(each, _FORM_SHARE * form_cost(each.to_program(), grammar), zlib.crc32(each.codes))
            for each in (*map(Formula.from_tree, trees), *laws)
        ]
        self._offer(kept)
        self._starts = self._offer(starts)
        self._generations = self._descents()

    def step(self) -> None:
        for _ in itertools.islice(self._generations, _PARENTS_A_STEP):
            pass

    @property
    def pool(self) -> list[Candidate]:
        """The best of several families for each number of constants, and each that fits better than all smaller."""
        chosen = [each for families in self._by_constants.values() for each in families.values()]
        least = np.inf
        for _, candidate in sorted(self._by_size.items()):
            if candidate.scatter < least:
                chosen.append(candidate)
                least = candidate.scatter
        return sorted({each.descent.formula: each for each in chosen}.values(), key=_score)

    def _descents(self) -> Iterator[None]:
        """Grows one parent each time, and follows the best child for as long as that gains."""
        starts = itertools.cycle(self._rng.permutation(len(self._starts)))
        while self._starts:
            is_fresh = self._rng.random() < _FRESH_SHARE
            parent, idle = self._starts[next(starts)] if is_fresh else self._drawn(), 0
            while idle < _PATIENCE:
                is_full = parent.constants >= self._fitter.most_constants
                child = min(self._offer(() if is_full else self._grower.children(parent)), key=_score, default=None)
                yield
                if not child:
                    break
                parent, idle = child, idle + 1 if child.score > parent.score else 0

    def _drawn(self) -> Candidate:
        cells = [cell for count, cell in self._by_constants.items() if count < self._fitter.most_constants]
        ranked = sorted(cells[self._rng.integers(len(cells))].values(), key=_score) if cells else self._starts
        return ranked[min(int(self._rng.exponential()), len(ranked) - 1)]

    def _offer(self, descents: Iterable[Descent]) -> list[Candidate]:
        fitted = [
            each for descent in descents if self._permits(descent.formula) and (each := self._fitter.fit(descent))
        ]
        for candidate in fitted:
            families, (formula, _, family) = self._by_constants[candidate.constants], candidate.descent
            families[family] = min(families.get(family, candidate), candidate, key=_score)
            if len(families) > _FAMILIES:
                del families[max(families.values(), key=_score).descent.family]
            self._by_size[formula.size] = min(self._by_size.get(formula.size, candidate), candidate, key=_score)
        self.candidates += len(fitted)
        return fitted


def _score(candidate: Candidate) -> float:
    return candidate.score
