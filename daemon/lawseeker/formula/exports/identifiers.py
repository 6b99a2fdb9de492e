"""Turns the names of a study's variables into names that a programming language accepts."""

import keyword
import re
import unicodedata
from collections.abc import Callable, Sequence

_LONGEST_NAME = 50  # MATLAB reads 63 characters, and some are needed to tell names apart


def greek_name(letter: str) -> str | None:
    """`mu` for μ and `Delta` for Δ."""
    found = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    if not found:
        return None
    name = found[2].replace("LAMDA", "LAMBDA")
    return name.lower() if found[1] == "SMALL" else name.capitalize()


def ascii_name(name: str) -> str:
    """The nearest name in ASCII letters, digits and underscores that starts with a letter."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    spelled = "".join(letter if letter.isascii() else greek_name(letter) or f"u{ord(letter):x}" for letter in letters)
    return re.sub(r"^(?![A-Za-z])", "v", re.sub(r"\W", "_", spelled))[:_LONGEST_NAME]


def function_name(output: str) -> str:
    """Prefixed, because an output may be called `gamma`, `time` or `y1`, as library functions are."""
    return f"predict_{ascii_name(output)}"


def distinct_names(names: Sequence[str], spell: Callable[[str], str], reserved: Callable[[str], object]) -> list[str]:
    """Each name as `spell` writes it, with a suffix where that is reserved or taken. A usable name is never changed."""
    kept = {name for name in names if spell(name) == name and not reserved(name)}
    taken = set(kept)
    chosen = []
    for name in names:
        if name in kept:
            kept.remove(name)
        else:
            name = stem = spell(name)
            attempt = 0
            while name in taken or reserved(name):
                attempt += 1
                name = f"{stem}_{attempt if attempt > 1 else ''}"
            taken.add(name)
        chosen.append(name)
    return chosen


def python_names(names: Sequence[str], *modules: str) -> list[str]:
    """Names for Python code that imports `modules`."""

    def spell(name: str) -> str:
        # Python reads names in this form, so that to it µ and μ are one.
        return unicodedata.normalize("NFKC", name) if name.isidentifier() else ascii_name(name)

    return distinct_names(names, spell, {*keyword.kwlist, "__debug__", *modules}.__contains__)
