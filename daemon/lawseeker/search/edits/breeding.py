"""The compiled loop of the local edits: pick a parent by rank, edit it, fit the child, and offer it to the archive."""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.bison import Herd
from lawseeker.fitting.bison_tuning import tune
from lawseeker.fitting.score import Scorer, appraise, weigh
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Floats, Ints
from lawseeker.formula.compiler import helper, hot_kernel, inlined, pasted
from lawseeker.formula.lanes import WIDTH, load, store
from lawseeker.formula.parameters import MAX_CONSTANTS
from lawseeker.formula.program import ARITY, IS_PIECEWISE, Program, count_constants, operand, subtree_start
from lawseeker.formula.randomness import Stream, below, chance, scramble, uniform
from lawseeker.search.archive import Archive, admit, weakest_slot, weighting_at
from lawseeker.search.edits import templates as slot
from lawseeker.search.edits.atoms import Atoms, Parent, best_atom, study_parent
from lawseeker.search.edits.surgery import Draft, extend, has_idle_operator, merge_constants, put
from lawseeker.search.edits.templates import Templates

CHILDREN_PER_PARENT = 8
_LONGEST_CHILD = 47
_MOST_CONSTANTS = 9
_PRUNE_SHARE = 0.3
_SWAP_SHARE = 0.04
_RETUNE_SHARE = 0.01
_SHORT_SHARE = 0.35
_ROOT_SHARE = 0.2
_GUIDED_SHARE = 0.5
_VARIABLE_SHARE = 0.5  # of the atoms that are drawn blindly
_RESCALED_SHARE = 0.5  # of the operands that pruning keeps
_MOVED_SHARE = 0.6  # of the constants, when all are tuned again
_SHORT_SIZES, _SHORT_PLACES = (4.0, 20.0), (1.0, 12.0)  # from which a short parent's size limit and rank are drawn
_SMALL, _OF_ORDER_ONE = (0.03, 3.0), (0.3, 6.0)
_SHARPNESSES = (4.0, 400.0)  # of a peak, over the squared range
_MOST_HALF_WAVES = 40
_GROWTH_SLACK = 4.0  # nats that a longer child may lose to its parent: more would fill the archive with padding
_HERD_ITERATIONS = 3


class Workshop(NamedTuple):
    """Everything that breeding needs besides the archive."""

    scorer: Scorer
    templates: Templates
    atoms: Atoms
    parent: Parent
    original: Draft  # a copy of the parent, whose slot a child may take
    draft: Draft
    starts: Floats  # 3 × slots: the first value of each new constant, and the box that the Bison Seeker searches
    boxes: Floats  # 2 × constants
    weights: Floats  # the parent's
    herd: Herd
    uses_bison: bool
    fit_steps: int
    stream: Stream


@inlined
def _log_uniform(stream: Stream, low: float, high: float) -> float:
    return low * (high / low) ** uniform(stream, 0.0, 1.0)


@inlined
def _signed(stream: Stream, low: float, high: float) -> float:
    return math.copysign(_log_uniform(stream, low, high), uniform(stream, -1.0, 1.0))


@helper
def _choose_parent(archive: Archive, ranked: Ints, stream: Stream) -> int:
    """By rank, often among the short formulas alone: a law may be one edit from a poor short one."""
    if chance(stream, _SHORT_SHARE):
        longest, place = _log_uniform(stream, *_SHORT_SIZES), int(_log_uniform(stream, *_SHORT_PLACES))
        for index in ranked:
            place -= archive.sizes[index] <= longest
            if place == 0:
                return int(index)
    return int(ranked[min(int(_log_uniform(stream, 3.0, len(ranked) + 3.0)) - 3, len(ranked) - 1)])


@inlined
def _program(codes: Codes, values: Floats, sizes: Ints, index: int) -> Program:
    return Program(codes[index, : sizes[index]], values[index, : sizes[index]])


@helper
def _draw_starts(shop: Workshop, node: int, atom: int) -> None:
    stream, starts = shop.stream, shop.starts
    rows = min(shop.scorer.problem.rows, shop.atoms.values.shape[1])
    row = below(stream, rows)
    size, value = shop.parent.tape.values[node, row], shop.atoms.values[atom, row]
    low = high = value
    for other in range(rows):
        low, high = min(low, shop.atoms.values[atom, other]), max(high, shop.atoms.values[atom, other])
    small = _signed(stream, *_SMALL)
    starts[0, slot.ONE], starts[0, slot.SMALL], starts[0, slot.SIZE] = 1.0, small, size
    starts[0, slot.SHIFT], starts[0, slot.INNER] = small * size, _signed(stream, *_OF_ORDER_ONE) / size
    starts[0, slot.INVERSE], starts[0, slot.OFFSET] = 1.0 / value, small * value
    starts[0, slot.RATE] = small / max(abs(value), abs(high if chance(stream, 0.5) else value))
    starts[0, slot.SLOPE] = small * size / value
    sharpness = _log_uniform(stream, *_SHARPNESSES) / (high - low) ** 2
    frequency = math.pi * min(rows, _MOST_HALF_WAVES) / (high - low)
    starts[1, slot.CENTRE], starts[2, slot.CENTRE] = low, high
    starts[1, slot.SHARPNESS], starts[2, slot.SHARPNESS] = 0.2 * sharpness, 3.0 * sharpness
    starts[1, slot.FREQUENCY], starts[2, slot.FREQUENCY] = 0.0, frequency * uniform(stream, 0.2, 1.0)
    starts[1, slot.PHASE], starts[2, slot.PHASE] = -math.pi, math.pi
    for searched in range(slot.CENTRE, slot.PHASE + 1):
        starts[0, searched] = uniform(stream, starts[1, searched], starts[2, searched])


@pasted
def _choose_atom(shop: Workshop, rank: int, node: int, effect: int) -> int:
    """Pick the edit's atom, by chance or by the residuals, and the first values of its constants."""
    stream, count = shop.stream, len(shop.atoms.values)
    variables = len(shop.scorer.problem.columns)
    considered = int(_log_uniform(stream, variables, count + 1.0))
    if effect != slot.BLIND and chance(stream, _GUIDED_SHARE):
        considered = min(4 * considered, count)
        atom, step = best_atom(shop.atoms, considered, shop.scorer.problem, shop.parent, rank, node, effect)
        _draw_starts(shop, node, atom)
        shop.starts[0, slot.SLOPE] = step
        shop.starts[0, slot.RATE] *= 0.1
        return atom
    atom = below(stream, variables if chance(stream, _VARIABLE_SHARE) else considered)
    _draw_starts(shop, node, atom)
    return atom


@pasted
def _apply_template(shop: Workshop, parent: Program, rank: int, node: int, donor: Program) -> int:
    stream, draft, shelf = shop.stream, shop.draft, shop.templates.shelf
    choice, draw = 0, uniform(stream, 0.0, 1.0)
    while choice < len(shelf.sizes) - 1 and shop.templates.shares[choice] < draw:
        choice += 1
    atoms = shop.atoms.shelf
    atom = _program(
        atoms.codes, atoms.values, atoms.sizes, _choose_atom(shop, rank, node, shop.templates.effects[choice])
    )
    start = subtree_start(parent.codes, node)
    size = extend(draft, 0, parent, 0, start)
    for index in range(shelf.sizes[choice]):
        code = shelf.codes[choice, index]
        which = code - op.VARIABLE
        if which < 0:
            size = put(draft, size, code, shelf.values[choice, index], -1)
        elif which == slot.SUBTREE:
            size = extend(draft, size, parent, start, node + 1)
        elif which == slot.ATOM:
            size = extend(draft, size, atom, 0, len(atom.codes))
        elif which == slot.GRAFT:
            root = below(stream, len(donor.codes))
            size = extend(draft, size, donor, subtree_start(donor.codes, root), root + 1)
        else:
            size = put(draft, size, op.CONSTANT, shop.starts[0, which], which)
    return extend(draft, size, parent, node + 1, len(parent.codes))


@helper
def _prune(shop: Workshop, parent: Program, node: int) -> int:
    """Put one of the node's operands in its place, scaled to the node's size half of the time."""
    kept = operand(parent.codes, node, 0) if chance(shop.stream, 0.5) else node - 1
    size = extend(shop.draft, 0, parent, 0, subtree_start(parent.codes, node))
    size = extend(shop.draft, size, parent, subtree_start(parent.codes, kept), kept + 1)
    if chance(shop.stream, _RESCALED_SHARE):
        values, row = shop.parent.tape.values, below(shop.stream, min(shop.scorer.problem.rows, 8))
        size = put(shop.draft, size, op.CONSTANT, values[node, row] / values[kept, row], -1)
        size = put(shop.draft, size, op.MULTIPLY, 0.0, -1)
    return extend(shop.draft, size, parent, node + 1, len(parent.codes))


@helper
def _swap(shop: Workshop, parent: Program, node: int) -> int:
    """Free a number, round a constant, or give the node the code of its like in a template."""
    draft, shelf, code = shop.draft, shop.templates.shelf, parent.codes[node]
    size = extend(draft, 0, parent, 0, len(parent.codes))
    if code == op.NUMBER:
        draft.codes[node] = op.CONSTANT
    elif code >= op.VARIABLE:
        draft.codes[node] = op.VARIABLE + below(shop.stream, len(shop.scorer.problem.columns))
    elif code == op.CONSTANT:
        if node + 1 < size and parent.codes[node + 1] == op.POWER:
            draft.codes[node], draft.values[node] = op.NUMBER, np.rint(2.0 * parent.values[node]) / 2.0
    else:
        for _ in range(8):
            choice = below(shop.stream, len(shelf.sizes))
            other = shelf.codes[choice, below(shop.stream, shelf.sizes[choice])]
            if other != code and other != op.POWER and ARITY[other] == ARITY[code]:
                draft.codes[node] = other
                break
    return size


@pasted
def _run_herd(shop: Workshop, size: int, everywhere: bool) -> None:
    """Let the Bison Seeker place the new constants that trap a local method or, with `everywhere`, all constants."""
    draft, boxes = shop.draft, shop.boxes
    count, wanted = 0, everywhere
    for node in range(size):
        if draft.codes[node] == op.CONSTANT and count < MAX_CONSTANTS:
            which, value = draft.slots[node], draft.values[node]
            radius = 2.0 * abs(value) if everywhere and chance(shop.stream, _MOVED_SHARE) else 0.0
            boxes[0, count], boxes[1, count] = value - radius, value + radius
            if which >= slot.CENTRE:
                boxes[0, count], boxes[1, count], wanted = shop.starts[1, which], shop.starts[2, which], True
            count += 1
    if wanted:
        child = Program(draft.codes[:size], draft.values[:size])
        tune(child, shop.scorer.problem, shop.herd, boxes[0], boxes[1], _HERD_ITERATIONS, shop.uses_bison, shop.stream)


@helper
def _is_worth_trying(child: Program, tried: Codes, stream: Stream) -> bool:
    """A form is tried again ever more seldom: other first values may still lead to a better fit."""
    key = np.uint64(0)
    for node in range(len(child.codes)):
        key = key * np.uint64(1_000_003) + np.uint64(child.codes[node] + 1)
        if child.codes[node] == op.NUMBER:
            key += scramble(np.float64(child.values[node]).view(np.uint64))
    index = np.int64(scramble(key) >> np.uint64(8)) & (len(tried) - 1)
    if not chance(stream, 1.0 / (1.0 + tried[index]) ** 2):
        return False
    tried[index] = min(tried[index] + 1, 30)
    return True


@pasted
def _conceive(shop: Workshop, parent: Program, rank: int, donor: Program, tried: Codes) -> int:
    """Leave an edited copy of the parent in the draft, and return its size: zero if it is not worth fitting."""
    stream, draft = shop.stream, shop.draft
    node = len(parent.codes) - 1 if chance(stream, _ROOT_SHARE) else below(stream, len(parent.codes))
    draw = uniform(stream, 0.0, 1.0)
    retunes = draw < _RETUNE_SHARE and shop.uses_bison
    if retunes:
        size = extend(draft, 0, parent, 0, len(parent.codes))
    elif draw < _SWAP_SHARE:
        size = _swap(shop, parent, node)
    elif draw < _SWAP_SHARE + _PRUNE_SHARE and ARITY[parent.codes[node]]:
        size = _prune(shop, parent, node)
    else:
        size = _apply_template(shop, parent, rank, node, donor)
    if size > _LONGEST_CHILD + 4:
        return 0
    if shop.uses_bison:
        _run_herd(shop, size, retunes)
    if draft.codes[size - 1] not in (op.ADD, op.SUBTRACT) and not IS_PIECEWISE[draft.codes[size - 1]]:
        size = put(draft, put(draft, size, op.CONSTANT, 1.0, -1), op.MULTIPLY, 0.0, -1)
    size = merge_constants(draft, size)
    child = Program(draft.codes[:size], draft.values[:size])
    most_constants = min(_MOST_CONSTANTS, shop.scorer.problem.rows - 1)
    if size > _LONGEST_CHILD or count_constants(child.codes) > most_constants or has_idle_operator(child.codes):
        return 0
    return size if retunes or _is_worth_trying(child, tried, stream) else 0


@inlined
def _copy_weights(source: Floats, target: Floats) -> None:
    for line in range(len(source)):
        for at in range(0, source.shape[1], WIDTH):
            store(target, line, at, load(source, line, at))


@hot_kernel
def breed(archive: Archive, ranked: Ints, tried: Codes, shop: Workshop, parents: int) -> int:
    """Edit `parents` of the archive's formulas, drawn from the slots in `ranked`. Return the number of children."""
    scorer, fitted = shop.scorer, 0
    weights = scorer.problem.weights
    for _ in range(parents):
        chosen = _choose_parent(archive, ranked, shop.stream)
        parent_length = archive.lengths[chosen]
        if parent_length == np.inf:
            continue
        size = archive.sizes[chosen]
        extend(shop.original, 0, _program(archive.codes, archive.values, archive.sizes, chosen), 0, size)
        parent = Program(shop.original.codes[:size], shop.original.values[:size])
        weigh(parent, scorer, weighting_at(archive, chosen))
        _copy_weights(weights, shop.weights)
        rank = study_parent(parent, scorer.problem, shop.parent)
        for _ in range(CHILDREN_PER_PARENT):
            _copy_weights(shop.weights, weights)
            donor = _program(archive.codes, archive.values, archive.sizes, ranked[below(shop.stream, len(ranked))])
            size = _conceive(shop, parent, rank, donor, tried)
            if size == 0:
                continue
            fitted += 1
            child = Program(shop.draft.codes[:size], shop.draft.values[:size])
            bar = archive.lengths[weakest_slot(archive, child.codes)]
            if size > len(parent.codes):
                bar = min(bar, parent_length + _GROWTH_SLACK)
            score = appraise(child, scorer, shop.fit_steps, bar + _GROWTH_SLACK)
            if score.length < bar + _GROWTH_SLACK:
                score = appraise(child, scorer, 4 * shop.fit_steps, bar)
            if score.length < bar:
                admit(archive, child, score)
    return fitted
