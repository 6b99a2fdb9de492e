"""Real tables, with no guess: the rank of the model that the field uses, and how the leader does on rows left out.

Errors are those of the leader over those of the field's model, which is fitted to the same rows.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.campaign import print_header, print_row
from benchmarks.tables import Table, read_tables
from lawseeker.library import fit

PARTS = {
    "accepted": lambda table: table.facts.get("accepted"),
    "grouped": lambda table: "group" in table.facts,
    "physics": lambda table: table.name in ("fp_planck", "fp_rydberg"),
}
_OUTER = 0.2
_MOST_LEFT_OUT = 8  # folds


def error_ratio(table: Table, folds: list[np.ndarray], options: dict) -> float:
    """Of the median absolute errors on each fold, when the whole search runs without it."""
    errors = []
    for fold in folds:
        rest = np.delete(table.inputs, fold, axis=0), np.delete(table.labels, fold)
        fits = (
            fit(*rest, names=table.names, **options),
            fit(*rest, names=table.names, guesses=[table.facts["law"]], only_guesses=True),
        )
        errors.append([np.abs(each.predict(table.inputs[fold]).value - table.labels[fold]) for each in fits])
    ours, theirs = np.median(np.nan_to_num(np.hstack(errors), nan=np.inf), axis=1)
    return float(ours / theirs)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--part", choices=PARTS, default="accepted")
    arguments.add_argument("--no-catalogue", action="store_true")
    arguments.add_argument("--steps", type=int, default=120, help="of search")
    arguments.add_argument("--left-out", action="store_true", help="also refit without rows, in at most 8 folds")
    given = arguments.parse_args()
    options = {"steps": given.steps, "catalogue": not given.no_catalogue}
    print_header("Table", "Its model's rank", *["Rows left out", "Outer fifth"] * given.left_out, "Leader")
    ranks, ratios = [], []
    for table in filter(PARTS[given.part], read_tables(given.folder)):
        found = fit(table.inputs, table.labels, names=table.names, **options)
        matches = (rank for rank, rival in enumerate(found.rivals, 1) if table.is_law(rival.model.formula))
        ranks.append(next(matches, np.inf))
        if given.left_out:
            order = np.argsort(table.inputs[:, -1].astype(float), kind="stable")
            count, options["steps"] = min(len(order), _MOST_LEFT_OUT), given.steps // 4
            divisions = [order[first::count] for first in range(count)], [order[-round(_OUTER * len(order)) :]]
            ratios.append([error_ratio(table, folds, options) for folds in divisions])
            options["steps"] = given.steps
        print_row(table.name, ranks[-1], *(ratios[-1] if ratios else ()), f"`{found.rivals[0].form}`")
    print(f"\nFirst on {ranks.count(1)} of {len(ranks)}, and in the first three on {np.less_equal(ranks, 3).sum()}")
    if ratios:
        print("Geometric means of the errors:", np.exp(np.log(np.clip(ratios, 0.01, 100)).mean(axis=0)).round(2))


if __name__ == "__main__":
    main()
