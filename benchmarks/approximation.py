"""Simulators with no short law: the error for a number of labels, and the labels for a tolerance, beside the peers.

Error is the 95th percentile of the relative error on fresh points.
"""

import argparse
import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.campaign import print_header, print_row
from benchmarks.discover import RESULTS
from benchmarks.driving import on_daemons
from benchmarks.simulators import SIMULATORS, Simulator, read_simulators
from benchmarks.surrogates import PEERS, errors_of_peer, labels_needed
from lawseeker_client import Client, Study

JUDGED_AT = 30
_FALSE_BEYOND = 1.5  # times the tolerance
_COVERED = 0.85


@dataclass
class Run:
    name: str
    seed: int
    labels: int = 0
    is_done: bool = False
    verdict: str = ""
    message: str = ""
    size: int = 0
    seconds: float = 0.0
    errors: dict[str, float] = field(default_factory=dict)  # by the number of labels, and at the "end"
    covers: dict[str, float] = field(default_factory=dict)  # the share of fresh points inside the 95% intervals
    claims: dict[str, float] = field(default_factory=dict)  # its own estimate of the error


def drive(client: Client, simulator: Simulator, seed: int, options: argparse.Namespace) -> Run:
    """The README's loop."""
    given = {name: value for name in ("tolerance", "round_steps") if (value := getattr(options, name))}
    study = client.create_study(f"study{time.time_ns()}", simulator.variables, seed=seed, **given)
    run, start = Run(simulator.name, seed), time.monotonic()
    while not getattr(status := study.status(), "done", status.converged) and status.labels < options.labels:
        if status.labels and status.labels % 10 == 0:
            _judge(study, simulator, run, str(status.labels))
        trial = study.ask()
        study.tell(trial, float(simulator.run(*trial.point.values())))
    _judge(study, simulator, run, "end")
    run.labels, run.is_done = status.labels, getattr(status, "done", status.converged)
    run.verdict, run.message, run.size = status.verdict, status.message, study.best().size
    run.seconds = time.monotonic() - start
    study.archive()
    return run


def _judge(study: Study, simulator: Simulator, run: Run, moment: str) -> None:
    inputs, truths = simulator.fresh
    values, lows, highs = np.transpose([(each.value, each.low, each.high) for each in study.predict(inputs)])
    run.errors[moment], run.covers[moment] = (
        simulator.error(values),
        float(np.mean((lows <= truths) & (truths <= highs))),
    )
    accuracy = getattr(study.best(), "accuracy", None)
    run.claims[moment] = accuracy.high if accuracy else np.nan


def show_accuracy(runs: list[tuple[Simulator, Run]], peers: list[str]) -> None:
    titles = [f"Error at {JUDGED_AT}", "Own estimate", *peers, "Cover", "Done at", "Error then", "Cover then"]
    print_header("Simulator", "Inputs", *titles)
    ratios, covers = [], []
    for simulator, run in runs:
        moment = str(JUDGED_AT) if str(JUDGED_AT) in run.errors else "end"
        error = max(run.errors[moment], 1e-12)  # where it has found an exact law
        theirs = [errors_of_peer(peer, simulator, run.seed, [JUDGED_AT])[0] for peer in peers]
        ratios.append([each / error for each in theirs])
        covers.append(run.covers[moment])
        ending = run.labels if run.is_done else "never", run.errors["end"], run.covers["end"]
        print_row(simulator.name, len(simulator.ranges), error, run.claims[moment], *theirs, covers[-1], *ending)
    print()
    for peer, column in zip(peers, np.transpose(ratios), strict=True):
        gain, worse = np.exp(np.log(column).mean()), (column <= 0.5).sum()
        print(f"Accuracy over {peer}: {gain:.3g} times in geometric mean; twice as bad on {worse} of {len(runs)}")
    print(f"Intervals cover {_COVERED:.0%} or more on {np.greater_equal(covers, _COVERED).sum()} of {len(runs)}")
    done = [run.labels if run.is_done else np.inf for _, run in runs]
    print(f"Done on {np.isfinite(done).sum()} of {len(runs)}, in a median of {np.median(done):g} labels")


def show_tolerance(runs: list[tuple[Simulator, Run]], peers: list[str], tolerance: float) -> None:
    print_header("Simulator", "Inputs", "Claimed at", "Error", "Size", "Cover", *(f"{peer} needs" for peer in peers))
    claimed, shares, false = [], [], 0
    for simulator, run in runs:
        is_claimed = run.verdict in ("within_tolerance", "converged")
        false += is_claimed and run.errors["end"] > _FALSE_BEYOND * tolerance
        theirs = [labels_needed(peer, simulator, run.seed, tolerance) for peer in peers]
        claimed.append(run.labels if is_claimed else np.inf)
        shares.append(claimed[-1] / min(theirs, default=np.nan))
        print_row(
            simulator.name, len(simulator.ranges), claimed[-1], run.errors["end"], run.size, run.covers["end"], *theirs
        )
    print(
        f"\nClaimed in {np.isfinite(claimed).sum()} of {len(runs)} runs, in a median of {np.median(claimed):g} labels"
    )
    print(f"False claims: {false}")
    if peers:
        print(
            f"Labels over those of the best peer, which is told when it is there: a median of {np.median(shares):.2f}"
        )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    arguments.add_argument("--suite", type=Path, help="a TOML file of laws, in place of the simulators")
    arguments.add_argument("--part", choices=("all", "tuning", "held-out"), default="tuning")
    arguments.add_argument("--only", nargs="+", default=[], help="the beginnings of names")
    arguments.add_argument("--most-inputs", type=int, default=64)
    arguments.add_argument("--tolerance", type=float)
    arguments.add_argument("--labels", type=int, default=150, help="the most in a run")
    arguments.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments.add_argument("--round-steps", type=int, help="in place of the default seconds")
    arguments.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    arguments.add_argument("--jobs", type=int, default=2, help="daemons at once")
    options = arguments.parse_args()
    simulators = [
        each
        for each in (read_simulators(options.suite) if options.suite else SIMULATORS)
        if options.part in ("all", "held-out" if each.is_held_out else "tuning")
        and len(each.ranges) <= options.most_inputs
        and each.name.startswith(tuple(options.only or [""]))
    ]
    tasks, runs = [(simulator, seed) for simulator in simulators for seed in options.seeds], []
    RESULTS.mkdir(exist_ok=True)
    with (RESULTS / "approximation.jsonl").open("a") as file:
        for run in on_daemons(lambda client, task: drive(client, *task, options), tasks, options.jobs):
            runs.append((tasks[len(runs)][0], run))
            print(json.dumps(asdict(run)), file=file, flush=True)
    if options.tolerance:
        show_tolerance(runs, options.peers, options.tolerance)
    else:
        show_accuracy(runs, options.peers)


if __name__ == "__main__":
    main()
