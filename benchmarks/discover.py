"""Finds each law of a suite through ask and tell, and counts the labels and the false verdicts.

Each finished run is appended to a file, and a second start skips what is there.
"""

import argparse
import dataclasses
import json
from pathlib import Path

from benchmarks.discoveries import plot, print_by_suite, print_summary, read_runs
from benchmarks.driving import WILD_FACTOR, Protocol, discover, on_daemons
from benchmarks.laws import Instrument
from benchmarks.suites import add_suite_arguments, read_suite

RESULTS = Path(__file__).parent / "results"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add_suite_arguments(arguments)
    arguments.add_argument("--name", required=True, help="of the files of results and of the plot")
    arguments.add_argument("--labels", type=int, default=30, help="the most in a run")
    arguments.add_argument("--until", choices=("right", "converged", "identified", "labels"), default="converged")
    arguments.add_argument("--seeds", type=int, default=1)
    arguments.add_argument("--relative", type=float, default=0.0, help="noise, as a share of each label")
    arguments.add_argument("--additive", type=float, default=0.0, help="noise, as a share of the law's spread")
    arguments.add_argument("--noisy", action="store_true", help="draw the kind and size of the noise for each run")
    arguments.add_argument("--digits", type=int, default=17, help="to which labels are rounded")
    arguments.add_argument("--wild", action="store_true", help=f"multiply one label by {WILD_FACTOR}")
    arguments.add_argument("--study", default="{}", help="options of each study, as JSON")
    arguments.add_argument("--jobs", type=int, default=1, help="daemons at once")
    options = arguments.parse_args()
    instrument = None if options.noisy else Instrument(options.relative, options.additive, options.digits)
    protocol = Protocol(instrument, options.labels, options.until, options.wild, json.loads(options.study))

    RESULTS.mkdir(exist_ok=True)
    path = RESULTS / f"{options.name}.jsonl"
    done = {(run.suite, run.law, run.seed) for run in read_runs(path)}
    laws = read_suite(options)
    wanted = [(law, seed) for seed in range(options.seeds) for law in laws if (law.suite, law.name, seed) not in done]
    for run in on_daemons(lambda client, task: discover(client, *task, protocol), wanted, options.jobs):
        with path.open("a") as file:
            print(json.dumps(dataclasses.asdict(run)), file=file)
    runs = read_runs(path)
    print_summary(runs)
    print()
    print_by_suite(runs)
    plot(runs, options.labels, path.with_suffix(".png"))


if __name__ == "__main__":
    main()
