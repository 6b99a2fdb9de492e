"""When more labels have stopped helping."""

from collections.abc import Sequence

from lawseeker.fitting.data import Data
from lawseeker.search.population import Progress

_LEAST_LABELS, _LABELS_A_VARIABLE = 32, 3  # a law that can be found is nearly always found by then
_WINDOW_SHARE, _WINDOWS = 0.25, (12, 30)  # of the labels, and its least and most
_GAIN = 1.5  # the factor by which the error must fall within a window
_PATIENCE = 2  # times as long, while a tolerance is unmet or a law may yet be confirmed


def unhelpful_labels(progress: Sequence[Progress], data: Data, *, is_lawless: bool) -> int:
    """The length of the latest stretch of labels, if it has brought too little. Otherwise zero."""
    patience = _PATIENCE ** (not is_lawless or data.specification.can_be_met(data.labels))
    window = patience * int(min(max(_WINDOW_SHARE * len(data), _WINDOWS[0]), _WINDOWS[1]))
    before = [each.error for each in progress if each.labels <= len(data) - window]
    if not before or len(data) < patience * (_LEAST_LABELS + _LABELS_A_VARIABLE * data.variables):
        return 0
    return 0 if _GAIN * min(each.error for each in progress[len(before) :] or progress) < min(before) else window
