"""What the catalogue costs and gains: right forms from noisy tables, of laws that no standard model is and that one is.

The laws are those of a folder of suites that have one or two variables, since the catalogue is tried only on such.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.campaign import print_header, print_row
from benchmarks.laws import Instrument, Law
from benchmarks.suites import SUITES, read_folder
from lawseeker.fitting.data import Data
from lawseeker.library import fit
from lawseeker.search.contest import Contest
from lawseeker.search.named.standards import Standards
from lawseeker.search.settings import Settings

ROWS, STEPS = 20, 10


def is_standard(law: Law) -> bool:
    """Whether a standard model meets its clean values, if only as a special case."""
    contest = Contest(Data.of(*law.fresh), Settings())
    Standards(contest, np.random.default_rng(0)).finish()
    return any(model.exact and not model.suspects for model in contest.named.values())


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, nargs="?", default=SUITES)
    counts: Counter[tuple[bool, str]] = Counter()
    for law in (each for each in read_folder(arguments.parse_args().folder) if len(each.variables) <= 2):
        law, inputs, labels = Instrument(relative=0.01).table(law, ROWS)
        with np.errstate(all="ignore"):
            counts[(kind := is_standard(law)), "Laws"] += 1
        for setting, catalogue in (("Off", False), ("On", True)):
            counts[kind, setting] += law.has_form_of(fit(inputs, labels, steps=STEPS, catalogue=catalogue).best.formula)
    print_header("", *(columns := ("Laws", "Off", "On")))
    for kind, title in ((False, "Outside the catalogue"), (True, "In it")):
        print_row(title, *(counts[kind, column] for column in columns))


if __name__ == "__main__":
    main()
