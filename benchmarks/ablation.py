"""What each tuner and each proposer adds: laws found from the same uniform rows in the same time."""

import argparse
import itertools

from benchmarks.campaign import print_header, print_row
from benchmarks.laws import Instrument
from benchmarks.suites import add_suite_arguments, read_suite
from lawseeker.library import fit
from lawseeker.search.settings import Settings

VARIANTS = {
    "everything": Settings(),
    "no-evolution": Settings(proposers=("matching", "edits")),
    "no-bison": Settings(tuning="levenberg"),
    "no-levenberg": Settings(tuning="bison"),
    "no-matching": Settings(proposers=("evolution", "edits")),
    "no-edits": Settings(proposers=("evolution", "matching")),
}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add_suite_arguments(arguments)
    arguments.add_argument("--rows", type=int, default=20)
    arguments.add_argument("--seconds", type=float, default=1.0)
    arguments.add_argument("--relative", type=float, default=0.0, help="noise, as a share of each label")
    arguments.add_argument("--seeds", type=int, default=5, help="of the search")
    arguments.add_argument("--every", type=int, default=1, help="run only one law in this many")
    arguments.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS)[:3])
    options = arguments.parse_args()
    instrument = Instrument(options.relative)
    tables = [instrument.table(law, options.rows) for law in read_suite(options)[:: options.every]]
    print_header("Search", f"Found, of {len(tables) * options.seeds}")
    found = dict.fromkeys(options.variants, 0)
    for (law, inputs, labels), seed, name in itertools.product(tables, range(options.seeds), found):
        result = fit(inputs, labels, seconds=options.seconds, seed=seed, settings=VARIANTS[name], catalogue=False)
        found[name] += instrument.accepts(law, result.best.formula)
    for row in found.items():
        print_row(*row)


if __name__ == "__main__":
    main()
