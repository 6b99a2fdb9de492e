"""How a fault in a user's file is reported."""

from collections.abc import Sequence

MOST_LISTED = 10


class FileError(ValueError):
    """A file that cannot be read or written as it stands. The message names the place and the cause."""


def refuse_if_any(source: str, problems: Sequence[str]) -> None:
    """Reports the problems together, so that one round of corrections is enough."""
    if len(problems) == 1:
        raise FileError(f"{source}, {problems[0]}")
    if problems:
        more = [f"and {len(problems) - MOST_LISTED} more"] if len(problems) > MOST_LISTED else []
        raise FileError("\n  ".join([f"{source} has {len(problems)} problems:", *problems[:MOST_LISTED], *more]))


def name_rows(numbers: Sequence[int]) -> str:
    """'row 3', or 'rows 3, 4, 9'."""
    more = f" and {len(numbers) - MOST_LISTED} more" if len(numbers) > MOST_LISTED else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:MOST_LISTED]))}{more}"


def quoted(cell: object) -> str:
    text = str(cell)
    return repr(text if len(text) <= 40 else text[:37] + "...")
