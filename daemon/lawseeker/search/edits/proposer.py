"""Local edits as a proposer. It works on the round's own archive, and in turn on fresh ones that escape its ruts."""

import functools

import numpy as np

from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.bison import LARGE_HERD, new_herd
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes
from lawseeker.formula.formula import Formula
from lawseeker.formula.parameters import MAX_CONSTANTS
from lawseeker.formula.randomness import new_stream
from lawseeker.formula.tree import constant
from lawseeker.search.archive import Archive, admit, evict, formula_at, new_archive, ranked_slots
from lawseeker.search.edits.atoms import new_atoms, new_parent
from lawseeker.search.edits.breeding import Workshop, breed
from lawseeker.search.edits.surgery import new_draft
from lawseeker.search.edits.templates import SLOTS, templates_for
from lawseeker.search.settings import Settings

_FIT_STEPS = 5
_GENERATIONS_PER_STEP = 16
_PARENT_ROWS = 900  # parents in a generation, times the rows that each costs
_ROW_OVERHEAD = 24
_STEPS_PER_RESTART = 3
_HANDED_OVER = 12
_cached_templates = functools.lru_cache(maxsize=16)(templates_for)


class Edits:
    def __init__(self, archive: Archive, assessor: Assessor, settings: Settings, rng: np.random.Generator) -> None:
        problem, self._assessor = assessor.scorer.problem, assessor
        self._archive, self._tried = archive, _new_memory()
        self._shop = Workshop(
            scorer=assessor.scorer,
            templates=_cached_templates(Settings(settings.operators)),
            atoms=new_atoms(problem, settings),
            parent=new_parent(problem),
            original=new_draft(),
            draft=new_draft(),
            starts=np.zeros((3, len(SLOTS))),
            boxes=np.zeros((2, MAX_CONSTANTS)),
            weights=np.zeros_like(problem.weights),
            herd=new_herd(MAX_CONSTANTS, shape=LARGE_HERD),
            uses_bison=settings.tuning in ("both", "bison"),
            fit_steps=_FIT_STEPS if settings.tuning in ("both", "levenberg") else 0,
            stream=new_stream(rng),
        )
        self._parents = max(1, _PARENT_ROWS // (problem.rows + _ROW_OVERHEAD))
        self._settings = settings
        self._steps = 0
        self.candidates = 0

    def step(self) -> list[Formula]:
        fresh_steps, is_fresh = divmod(self._steps, 2)
        self._steps += 1
        if not is_fresh:
            self._breed(self._archive, self._tried)
            return []
        if fresh_steps % _STEPS_PER_RESTART == 0:
            self._fresh, self._fresh_tried = new_archive(), _new_memory()
            admit(self._fresh, *self._assessor.fit(Formula.from_tree(constant(1))))
        self._breed(self._fresh, self._fresh_tried)
        return [formula_at(self._fresh, slot) for slot in ranked_slots(self._fresh)[:_HANDED_OVER]]

    def _breed(self, archive: Archive, tried: Codes) -> None:
        for _ in range(_GENERATIONS_PER_STEP):
            if len(ranked := ranked_slots(archive)):
                self.candidates += breed(archive, ranked, tried, self._shop, self._parents)
        if op.POWER not in self._settings.operators:  # an edit to the 2 of x**2 makes a power that is no product
            powers = [slot for slot in ranked_slots(archive) if op.POWER in archive.codes[slot, : archive.sizes[slot]]]
            evict(archive, [slot for slot in powers if not self._settings.permits(formula_at(archive, slot))])


def _new_memory() -> Codes:
    return np.zeros(1 << 20, np.uint8)
