"""Counts the nodes of the tuning laws by context and kind, and writes the table that the prior over forms reads."""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.suites import SUITES, read_folder
from lawseeker.fitting.complexity import CONTEXT, KIND, form_cost, new_grammar
from lawseeker.fitting.grammar import CONTEXTS, COUNTED_AS, COUNTS, EXPONENT, KINDS
from lawseeker.fitting.priors import Priors
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.round_numbers import roundest
from lawseeker.formula.tree import apply, constant

_LONGEST = 50  # nodes
_USUAL_SUITE = 30  # laws. Those of a larger suite count for less, since they resemble each other


def spellings(law: Formula) -> list[Formula]:
    """As a search would write it on clean labels, and on noisy ones, where a scale and most numbers are fitted."""
    clean, noisy = bytearray(law.codes), bytearray(law.codes)
    for node, size in enumerate(map(abs, law.values)):
        if law.codes[node] == op.NUMBER and size not in (0, 1):
            number, is_exponent = roundest(size, 1e-9 * size), law.codes[node + 1 : node + 2] == bytes([op.POWER])
            clean[node] = op.NUMBER if number and number.is_plain else op.CONSTANT
            noisy[node] = clean[node] if is_exponent else op.CONSTANT
    scaled = apply(op.MULTIPLY, constant(1), Formula(bytes(noisy), law.values).tree)
    return [simplified(Formula(bytes(clean), law.values)), simplified(Formula.from_tree(scaled))]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, help="of public suites, to count beside the project's own")
    laws = read_folder(SUITES) + read_folder(arguments.parse_args().folder)
    laws = [law for law in laws if not law.is_held_out and law.suite != "traps"]
    sizes, grammar, counts = Counter(law.suite for law in laws), new_grammar(Priors(), 1), Counter()
    for law in laws:
        for formula in (each for each in spellings(law.formula) if each.size <= _LONGEST):
            form_cost(formula.to_program(), grammar)
            for context, kind in grammar.notes[[CONTEXT, KIND], : formula.size].T.tolist():
                if context != EXPONENT:
                    key = *CONTEXTS[context], KINDS[COUNTED_AS.get(kind, kind)]
                    counts[key] += (_USUAL_SUITE / sizes[law.suite]) ** 0.5 / 2
    rows = (f"{','.join(key)},{count:.1f}\n" for key, count in sorted(counts.items()))
    COUNTS.write_text("role,enclosure,kind,count\n" + "".join(rows), encoding="utf-8")
    print(f"Counted {len(laws)} laws.")


if __name__ == "__main__":
    main()
