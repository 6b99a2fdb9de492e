"""Limits on outputs, as people write them: `impurity < 0.5`, `2 <= pH <= 9`."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import pairwise

from lawseeker.study.checking import check_known
from lawseeker_client.errors import BadRequest

_COMPARISON = re.compile("([<>])=?")


def read_limits(texts: Iterable[str], outputs: Collection[str]) -> dict[str, tuple[float, float]]:
    """The lowest and highest value that each limited output may take."""
    limits: dict[str, tuple[float, float]] = {}
    for text in texts:
        parts = [part.strip() for part in _COMPARISON.split(text)]
        if len(parts) not in (3, 5):
            raise _unreadable(text)
        for sides, comparison in zip(pairwise(parts[::2]), parts[1::2], strict=True):
            lower, upper = sides if comparison == "<" else sides[::-1]
            is_ceiling = _is_number(upper)
            if is_ceiling == _is_number(lower):
                raise _unreadable(text)
            check_known([name := lower if is_ceiling else upper], outputs, "outputs")
            low, high = limits.get(name, (-math.inf, math.inf))
            low, high = (low, min(high, float(upper))) if is_ceiling else (max(low, float(lower)), high)
            if low >= high:
                raise BadRequest(f"the limits leave {name} no room: it would be above {low:g} and below {high:g}")
            limits[name] = low, high
    return limits


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _unreadable(text: str) -> BadRequest:
    return BadRequest(f"a limit compares an output with a number, as in 'impurity < 0.5', and {text[:100]!r} does not")
