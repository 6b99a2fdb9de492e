"""The error of every printed formula, leader or rival, over its error at full precision, on folders of tables."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.campaign import print_header, print_row
from lawseeker.formula.parser import parse
from lawseeker.library import fit


def ratios(path: Path, steps: int) -> list[float]:
    """The last column of numbers is the target, unless it holds sigmas."""
    table = pd.read_csv(path).select_dtypes("number")
    sigmas = table.pop(table.columns[-1]) if table.columns[-1].endswith("_sigma") else None
    inputs, labels = table.to_numpy(float)[:, :-1], table.to_numpy(float)[:, -1]
    found = fit(inputs, labels, sigmas=sigmas, steps=steps)
    trusted = np.setdiff1d(np.arange(len(labels)), found.best.suspects)

    def error(text: str) -> float:
        return float(np.linalg.norm((parse(text, found.names).evaluate(inputs) - labels)[trusted]))

    return [error(rival.text) / error(rival.formula) if rival.text != rival.formula else 1.0 for rival in found.rivals]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folders", type=Path, nargs="+")
    arguments.add_argument("--steps", type=int, default=20)
    options = arguments.parse_args()
    paths = [path for folder in options.folders for path in sorted(folder.glob("*.csv"))]
    found = {path.stem: np.nan_to_num(ratios(path, options.steps), nan=np.inf) for path in paths}
    worst, every = max(found, key=lambda name: found[name].max()), np.concatenate(list(found.values()))
    print_header("Tables", "Formulas", "Over 1.1 times", "Worst", "In")
    print_row(len(found), len(every), int((every > 1.1).sum()), float(every.max()), worst)


if __name__ == "__main__":
    main()
