"""Evolution alone under each of Haut's strategies, beside the median labels of his tables.

Our runs stop at a cap, so both sides are compared with every count cut to one above it.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.campaign import print_header, print_row
from benchmarks.discover import RESULTS
from benchmarks.discoveries import median_labels, read_runs
from benchmarks.suites import read_rows

OPERATORS = "+ - * / square reciprocal sqrt exp log sin cos tan asin acos atan tanh"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    arguments.add_argument("feynman", type=Path, help="FeynmanEquations.csv")
    arguments.add_argument("table", type=Path, help="columns: number, feynman_id, and the labels under each strategy")
    arguments.add_argument("--labels", type=int, default=20, help="the cap")
    arguments.add_argument("--steps", type=int, default=4, help="of evolution in a round")
    arguments.add_argument("--seeds", type=int, default=1)
    arguments.add_argument("--strategies", nargs="+", help="by default all in the table")
    options = arguments.parse_args()
    table = read_rows(options.table)
    print_header("Strategy", "Solved, ours", "Solved, paper", "Labels, ours", "Labels, paper")
    for strategy in options.strategies or list(table[0])[2:]:
        study = {"strategy": strategy, "proposers": ["evolution"], "round_steps": options.steps}
        study["operators"] = OPERATORS.split()
        name = f"paper-{strategy}"
        command = [sys.executable, "-m", "benchmarks.discover", options.feynman, "--subset", options.table]
        command += ["--name", name, "--until", "right", "--study", json.dumps(study)]
        command += ["--labels", str(options.labels), "--seeds", str(options.seeds)]
        command += ["--least-variables", "3" if strategy == "correlation" else "1"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        ours = median_labels(read_runs(RESULTS / f"{name}.jsonl"))
        pairs = [(ours[row["feynman_id"]], float(row[strategy].lstrip(">"))) for row in table if row[strategy]]
        counts = np.minimum(pairs, options.labels + 1)
        solved = [f"{count} of {len(pairs)}" for count in (counts <= options.labels).sum(axis=0)]
        print_row(strategy, *solved, *np.exp(np.log(counts).mean(axis=0)))


if __name__ == "__main__":
    main()
