"""What may name a variable, given that a formula is printed as a Python expression."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

from lawseeker.formula.operators import RESERVED_NAMES

NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")  # in the text of a formula


def check_names(names: Iterable[str]) -> None:
    read_as: dict[str, str] = {}
    for name in names:
        folded = unicodedata.normalize("NFKC", name)  # as Python reads it
        if not name.isidentifier():
            raise ValueError(f"{name!r} cannot name a variable: use letters, digits and _, and no digit first")
        if keyword.iskeyword(folded) or folded in RESERVED_NAMES:
            raise ValueError(f"{name!r} cannot name a variable, as formulas are Python expressions: try {name}_")
        if folded in read_as:
            raise ValueError(f"Python reads the variables {read_as[folded]!r} and {name!r} as one: rename either")
        read_as[folded] = name
