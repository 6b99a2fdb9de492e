"""Whether the labels reach every part of the space about which a verdict would speak."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from lawseeker.design.feasibility import feasible_points
from lawseeker.design.regimes import untried_regimes
from lawseeker.design.regions import (
    Features,
    Region,
    extremes,
    level_halves,
    near_zeros,
    new_parts,
    smallest_feature_met,
)
from lawseeker.design.sampling import unseen
from lawseeker.design.situation import Output, Situation
from lawseeker.fitting.data import Data
from lawseeker.formula.arrays import Floats

_FAILURES_TO_WAIVE = 3  # in a region that needs a label, on separate occasions


class Coverage:
    def __init__(self, output: Output, names: Sequence[str], situation: Situation | None, *, is_exact: bool) -> None:
        self._output, self._names, self._situation, self._is_exact = output, names, situation, is_exact
        self.points = feasible_points(situation) if situation else output.data.scope.points

    def lacks(self) -> Iterator[str]:
        for region in self.untried:
            yield f"{region.description} have not been tried"
        if not self._features.are_met:
            yield "the inside of the space has gaps in which another term could hide"

    @property
    def caveats(self) -> str:
        share = smallest_feature_met(self.points, self._output.data.inputs)
        caveats = f" A feature that fills less than {share:.0%} of the space could have been missed."
        if self._situation and len(self._situation.impossible):
            caveats += " Nothing is claimed where trials were infeasible or kept failing."
        return caveats

    def regions_to_label(self, points: Floats) -> tuple[Floats, Floats]:
        """The weight of each region that lacks a label, and how well each point serves it.

        The hidden features together weigh as much as two other regions.
        """
        weights, served = [np.ones(len(self.untried))], [np.zeros((0, len(points)))]
        served += [(1.0 * region.contains(points) + region.prefers(points))[None] / 2 for region in self.untried]
        if not self._features.are_met:
            served.append(self._features.contain(points).astype(float))
            weights.append(np.full(len(served[-1]), 2 / len(served[-1])))
        return np.concatenate(weights), np.vstack(served)

    @cached_property
    def untried(self) -> list[Region]:
        situation, points, data = self._situation, self.points, self._output.data
        if not situation:
            return []
        regions = [region for former in situation.former for region in new_parts(situation.space, former)]
        regions += level_halves(points, self._names, data.levels)
        regions += [*extremes(points, self._names), *(near_zeros(points, self._names) if self._is_exact else ())]
        if data.specification.bounds != (-np.inf, np.inf):
            leaves = partial(self._output.models[0].leaves, data.specification)
            regions.append(Region("the points where it leaves the output's bounds", leaves, leaves))
        untried = [
            *untried_regimes(self._output.models[0], data, points),
            *(e for e in regions if not e.contains(data.inputs).any()),
        ]
        return [each for each in untried if _has_room(each, points, data) and not _keeps_failing(each, situation)]

    @cached_property
    def _features(self) -> Features:
        return Features(self.points, self._output.data.inputs)


def _keeps_failing(region: Region, situation: Situation) -> bool:
    """A sliver such as x = 0 may fail every time, and yet be too thin to be learnt as infeasible."""
    epochs = np.unique(np.asarray(situation.labels_after)[region.contains(situation.failed)])
    return len(epochs) + int(region.contains(situation.infeasible).sum()) >= _FAILURES_TO_WAIVE


def _has_room(region: Region, points: Floats, data: Data) -> bool:
    inside = points[region.contains(points)]
    return bool(len(inside) and unseen(inside, data.inputs[region.contains(data.inputs)]).any())
