"""What the scripts that upgrade a store cannot do in SQL."""

import itertools
import json
import re

from lawseeker.formula.names import NAME

_CALL = re.compile(r"\s*\(")


def untied(definition: str) -> str:
    """In format 1 each appearance of a name in a guess was a constant of its own, and e was always Euler's number."""
    fields = json.loads(definition)
    known = {*fields["variables"], "pi"}
    guesses = {
        output: list(dict.fromkeys(_untied(text, known) for text in texts))
        for output, texts in fields["guesses"].items()
    }
    return (
        definition if guesses == fields["guesses"] else json.dumps(fields | {"guesses": guesses}, separators=(",", ":"))
    )


def _untied(text: str, known: set[str]) -> str:
    taken, seen = {*known, *NAME.findall(text)}, set()

    def renamed(match: re.Match[str]) -> str:
        name = match[0]
        if name in known or _CALL.match(text, match.end()):
            return name
        if name == "e":
            return name if text[match.end() :].lstrip().startswith(("**", "^")) else "exp(1)"
        if name in seen:
            name = next(new for count in itertools.count(2) if (new := f"{name}_{count}") not in taken)
            taken.add(name)
        seen.add(name)
        return name

    return NAME.sub(renamed, text)
