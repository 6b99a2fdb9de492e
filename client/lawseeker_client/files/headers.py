"""Column headers: the name and the unit in 'Flow rate (mL/min)'."""

import keyword
import re
import unicodedata

_BRACKETED = re.compile(r"(?P<name>.*?)(?P<gap>\s*)(?:\((?P<round>(?:[^()]|\([^()]*\))*)\)|\[(?P<square>[^\[\]]*)\])")
_SLASHED = re.compile(r"(?P<name>.+?) / (?P<unit>.+)")
_FUNCTIONS = {"log", "log2", "log10", "ln", "lg", "exp", "sqrt", "sin", "cos", "tan"}
_SYMBOL = (
    r"(?:[fpnuμmcdhkMG]?(?:m|g|s|A|K|mol|M|L|l|Hz|N|Pa|J|W|C|V|F|Ω|ohm|S|T|H|eV|bar|cal|Da|rad|P|U|B)"
    r"|°[CF]?|deg[CF]?|%|wt%|sec|min|h|hr|d|days?|yr|years?|ppm|ppb|rpm|atm|psi|Torr|in|ft|lb|au|AU|a\.u\.|counts|1)"
    r"(?:(?:\^|\*\*)?[-−]?[0-9])?"
)
_UNIT = re.compile(rf"-|\(.*\)|\[.*\]|{_SYMBOL}(?:[ */·.]{_SYMBOL}){{0,5}}")
_LONGEST = 200


def split_header(header: str) -> tuple[str, str | None]:
    """The words and the unit of 'T (K)', 'T [K]' or 'T / K'. The brackets of 'log(T)' and '[S]' hold no unit."""
    text = " ".join(unicodedata.normalize("NFKC", header[:_LONGEST]).split())
    match = _BRACKETED.fullmatch(text)
    if match and match["name"] and match["name"] not in _FUNCTIONS:
        return match["name"], bare_unit(match["round"] or match["square"] or "")
    match = _SLASHED.fullmatch(text)
    if match and looks_like_unit(match["unit"]):
        return match["name"], bare_unit(match["unit"])
    return text, None


def join_header(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit else name


def to_name(words: str) -> str:
    """A Python identifier that is as close to `words` as can be, or '' if they have no letter or digit."""
    kept = "".join(letter if f"a{letter}".isidentifier() else " " for letter in words)
    name = "_".join(kept.split())
    if name and not name.isidentifier():
        name = f"x{name}"
    return f"{name}_" if keyword.iskeyword(name) else name


def loosely(name: str) -> str:
    """What is left of a name when letter case and word breaks do not count."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name))).casefold()


def looks_like_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", text[:_LONGEST])))


def bare_unit(text: str) -> str | None:
    unit = text.strip()
    if unit[:1] + unit[-1:] in ("()", "[]"):
        unit = unit[1:-1].strip()
    return None if unit in ("", "-") else unit
