"""What each tuner and each proposer adds: laws found from the same uniform rows in the same time."""

import argparse

from benchmarks.campaign import print_header, print_row
from benchmarks.laws import Instrument
from benchmarks.suites import add_suite_arguments, read_suite
from lawseeker.library import fit
from lawseeker.search.settings import Settings

VARIANTS = {
    "Everything": Settings(
        catalogue=False,
    ),
    "No tuning": Settings(catalogue=False, tuning="none"),
    "Bison Seeker alone": Settings(catalogue=False, tuning="bison"),
    "Levenberg-Marquardt alone": Settings(catalogue=False, tuning="levenberg"),
    "No evolution": Settings(catalogue=False, proposers=("matching", "edits")),
    "No matching": Settings(catalogue=False, proposers=("evolution", "edits")),
    "No local edits": Settings(catalogue=False, proposers=("evolution", "matching")),
}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add_suite_arguments(arguments)
    arguments.add_argument("--rows", type=int, default=20)
    arguments.add_argument("--seconds", type=float, default=1.0)
    arguments.add_argument("--relative", type=float, default=0.0, help="noise, as a share of each label")
    options = arguments.parse_args()
    instrument = Instrument(options.relative)
    tables = [instrument.table(law, options.rows) for law in read_suite(options)]
    print_header("Search", "Found")
    for title, settings in VARIANTS.items():
        found = sum(
            instrument.accepts(law, fit(inputs, labels, seconds=options.seconds, settings=settings).best.formula)
            for law, inputs, labels in tables
        )
        print_row(title, f"{found} of {len(tables)}")


if __name__ == "__main__":
    main()
