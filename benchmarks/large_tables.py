"""Right forms from ever more rows of the same noisy laws, in the same seconds."""

import argparse
import time

from benchmarks.campaign import print_header, print_row
from benchmarks.laws import Instrument
from benchmarks.suites import add_suite_arguments, read_suite
from lawseeker.library import fit
from lawseeker.search.rounds import warm_up

INSTRUMENT = Instrument(relative=0.01)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add_suite_arguments(arguments)
    arguments.add_argument("--rows", type=int, nargs="+", default=[40, 4000, 400_000, 1_000_000])
    arguments.add_argument("--seconds", type=float, default=3.0)
    arguments.add_argument("--every", type=int, default=3, help="run only one law in this many")
    options = arguments.parse_args()
    laws = read_suite(options)[:: options.every]
    warm_up()
    print_header("Rows", "Right forms", "Longest time over `seconds`")
    for rows in options.rows:
        found, longest = 0, 0.0
        for law, inputs, labels in (INSTRUMENT.table(each, rows) for each in laws):
            start = time.perf_counter()
            formula = fit(inputs, labels, seconds=options.seconds, catalogue=False).best.formula
            longest = max(longest, time.perf_counter() - start)
            found += law.has_form_of(formula)
        print_row(f"{rows:,}", f"{found} of {len(laws)}", longest / options.seconds)


if __name__ == "__main__":
    main()
