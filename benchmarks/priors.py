"""What each prior is worth: right forms on noisy tables of the tuning laws, with it and without."""

import argparse
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.campaign import print_header, print_row
from benchmarks.laws import Instrument, Law
from benchmarks.suites import SUITES, read_folder
from lawseeker.fitting.priors import Priors
from lawseeker.library import fit
from lawseeker.search.settings import Settings

ROWS, STEPS = 14, 6
_NOT_OPTIONAL = ("leaf", "least_constant", "wild_label", "shared_error", "centred_variable")


def outcome(priors: Priors, law: Law) -> tuple[bool, float]:
    """Whether the form is right, and the logarithm of its error in units of the noise."""
    instrument = Instrument.drawn(np.random.default_rng(zlib.crc32(law.text.encode())))
    law, inputs, labels = instrument.table(law, ROWS)
    if not np.isfinite(labels).all():
        return False, 0.0
    formula = fit(inputs, labels, steps=STEPS, settings=Settings(priors=priors, catalogue=False)).best.formula
    return law.has_form_of(formula), float(np.log(np.clip(instrument.excess_error(law, formula), 0.1, 1000)))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, nargs="?", help="of public suites, to run beside the project's own")
    arguments.add_argument("--every", type=int, default=1, help="run only one law in this many")
    arguments.add_argument(
        "--entries", nargs="+", help="each NAME to leave out, or NAME=VALUE,... to try; by default all"
    )
    arguments.add_argument("--jobs", type=int, default=2)
    options = arguments.parse_args()
    laws = [law for folder in filter(None, (SUITES, options.folder)) for law in read_folder(folder)]
    laws = [law for law in laws if not law.is_held_out and law.suite != "traps"][:: options.every]
    print_header("Without", f"Right forms of {len(laws)}", "Gained", "Lost", "Error / noise")
    with ProcessPoolExecutor(options.jobs) as pool:
        whole = None
        for entry in ["", *(options.entries or [name for name in Priors._fields if name not in _NOT_OPTIONAL])]:
            changes = {
                name: float(value or 0) for name, _, value in (each.partition("=") for each in entry.split(",")) if name
            }
            right, errors = np.transpose(list(pool.map(partial(outcome, Priors(**changes)), laws, chunksize=4)))
            whole = right if whole is None else whole
            print_row(entry, int(right.sum()), (right > whole).sum(), (right < whole).sum(), np.exp(errors.mean()))


if __name__ == "__main__":
    main()
