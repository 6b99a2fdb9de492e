"""Which columns of text in a table are groups, and what their levels are."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence

from lawseeker_client.files.table import Column
from lawseeker_client.protocol import MAX_LEVELS

_SPACING = re.compile(r"[\s\x00-\x1f]+")  # fixed-width exports pad with NUL
_FILLED = 0.9  # of its cells: a column of remarks is mostly empty
_LEAST_ROWS, _LEAST_POINTS = 3, 2  # of a usual level
_SHORTEST_WORD = 4  # in a shorter name the case may be meant, as in the genotypes Aa and aa


def levels_in(column: Column) -> list[str]:
    """The level of each row, or ''. Names that differ only in case or spacing take the commonest spelling."""
    texts = [_SPACING.sub(" ", column.text(index)).strip() for index in range(len(column.cells))]
    spellings = {_folded(text): text for text, _ in reversed(Counter(texts).most_common())}
    return [spellings[_folded(text)] for text in texts]


def is_group(column: Column, others: Sequence[Column]) -> bool:
    """Not if it only names rows, or the samples of which the rows are replicates."""
    rows: dict[str, list[int]] = {}
    for index, level in enumerate(levels_in(column)):
        rows.setdefault(level, []).append(index)
    if len(rows.pop("", ())) > (1 - _FILLED) * len(column.cells) or not 2 <= len(rows) <= MAX_LEVELS:
        return False
    points = ({tuple(other.cells[index] for other in others) for index in each} for each in rows.values())
    is_varied = not others or statistics.median(map(len, points)) >= _LEAST_POINTS
    return is_varied and statistics.median(map(len, rows.values())) >= _LEAST_ROWS


def _folded(text: str) -> str:
    return text.casefold() if len(text) >= _SHORTEST_WORD else text
