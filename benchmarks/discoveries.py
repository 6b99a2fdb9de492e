"""The record of runs that `discover` keeps, its summary and its plot."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.campaign import print_header, print_row

FIRST_JUDGED = 3  # labels, as in Haut's paper
_SUPPORTS, _NEAR = (0.1, 0.3, 0.5, 0.7, 0.9), 0.09
_MARKS = (3, 5, 12, 20, 30, 40)


@dataclass
class Run:
    law: str
    seed: int
    suite: str = ""
    is_held_out: bool = False
    right: list[bool] = field(default_factory=list)  # solved, or with noise of the right form, after each judged label
    converged_at: int | None = None
    false_verdict: bool = False
    identified_at: int | None = None
    false_identity: bool = False  # `identified` without the right form
    supports: list[float] = field(default_factory=list)  # of the leader, after each judged label
    formula: str = ""
    truth: str = ""  # the law in its disguise
    message: str = ""
    seconds: float = 0.0
    coverage: float | None = None  # of fresh labels by the 95% intervals
    flagged: bool | None = None  # the wild label
    worker_megabytes: float = 0.0

    @property
    def labels(self) -> int:
        return FIRST_JUDGED + len(self.right) - 1

    @property
    def right_from(self) -> float:
        """The number of labels from which the leader was right to the end of the run."""
        streak = [*reversed(self.right), False].index(False)
        return self.labels + 1 - streak if streak else np.inf

    def is_right_at(self, labels: int) -> bool:
        """A run that stopped earlier keeps its last leader."""
        return self.right[min(labels, self.labels) - FIRST_JUDGED]


def read_runs(path: Path) -> list[Run]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [Run(**json.loads(line)) for line in lines]


def median_labels(runs: list[Run]) -> dict[str, float]:
    by_law = defaultdict(list)
    for run in runs:
        by_law[run.law].append(run.right_from)
    return {law: float(np.median(counts)) for law, counts in by_law.items()}


def print_summary(runs: list[Run]) -> None:
    print_header("Measure", "Result")
    longest = max(run.labels for run in runs)
    for labels in sorted({*(mark for mark in _MARKS if mark < longest), longest}):
        print_row(f"Right at {labels} labels", f"{sum(run.is_right_at(labels) for run in runs)} of {len(runs)}")
    medians = np.array(list(median_labels(runs).values()))
    if (found := medians[np.isfinite(medians)]).size:
        print_row(f"Geometric mean of the median labels, {len(found)} laws", np.exp(np.log(found).mean()))
    print_row("Converged", sum(run.converged_at is not None for run in runs))
    print_row("False verdicts", sum(run.false_verdict for run in runs))
    claims = [run for run in runs if run.identified_at]
    print_row("Identified, and of those wrongly", f"{len(claims)}, {sum(run.false_identity for run in claims)}")
    judged = np.array([pair for run in runs for pair in zip(run.supports, run.right, strict=False)]).reshape(-1, 2)
    for support in _SUPPORTS:
        if len(near := judged[np.abs(judged[:, 0] - support) < _NEAR]):
            print_row(f"Right among {len(near)} leaders of mean support {near[:, 0].mean():.2f}", near[:, 1].mean())
    if gaps := [run.converged_at - run.right_from for run in runs if run.converged_at and run.right[-1]]:
        print_row("Labels from right to converged, median", np.median(gaps))
    if coverages := [run.coverage for run in runs if run.coverage is not None]:
        print_row("Fresh labels inside the 95% intervals", f"{np.mean(coverages):.1%}")
    if flags := [run.flagged for run in runs if run.flagged is not None]:
        print_row("Wild label flagged", f"{sum(flags)} of {len(flags)}")
    print_row("Seconds a run, median", np.median([run.seconds for run in runs]))
    print_row("Worker's peak memory, MB", round(max(run.worker_megabytes for run in runs)))
    print_row("Missed", ", ".join(dict.fromkeys(run.law for run in runs if not run.right[-1])) or "none")
    print_row("False", ", ".join(dict.fromkeys(run.law for run in runs if run.false_verdict)) or "none")


def print_by_suite(runs: list[Run]) -> None:
    """The laws that were held out of all tuning stand apart."""
    print_header("Suite", "Tuning: right", "Converged", "False", "Held out: right", "Converged", "False")
    for suite in [*dict.fromkeys(run.suite for run in runs), None]:
        cells = []
        for is_held_out in (False, True):
            part = [run for run in runs if suite in (None, run.suite) and run.is_held_out == is_held_out]
            right, converged = sum(run.right[-1] for run in part), sum(bool(run.converged_at) for run in part)
            cells += (
                [f"{right} of {len(part)}", converged, sum(run.false_verdict for run in part)] if part else [""] * 3
            )
        print_row(suite or "All", *cells)


def plot(runs: list[Run], most_labels: int, path: Path) -> None:
    counts = range(FIRST_JUDGED, most_labels + 1)
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.step(counts, [100 * np.mean([run.is_right_at(count) for run in runs]) for count in counts], where="post")
    axes.set(xlabel="Labels", ylabel="Runs with the right law, %", ylim=(0, 101), title=path.stem)
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=120)
