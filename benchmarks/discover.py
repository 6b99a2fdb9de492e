"""Drives a real daemon through ask and tell on a suite of laws, and judges its leader after every label.

Variables are shuffled and renamed. Each finished run is appended to a file, and a second start skips what is there.
"""

import argparse
import dataclasses
import json
import re
import time
import zlib
from pathlib import Path

import numpy as np
import psutil

from benchmarks.discoveries import FIRST_JUDGED, Run, plot, print_summary, read_runs
from benchmarks.laws import Instrument, Law
from benchmarks.suites import add_suite_arguments, read_suite
from lawseeker.formula.parser import parse
from lawseeker.server.private import PrivateDaemon
from lawseeker_client import Client, Study

RESULTS = Path(__file__).parent / "results"
WILD_FACTOR = 100


def discover(client: Client, law: Law, seed: int, options: argparse.Namespace) -> Run:
    rng = np.random.default_rng([seed, zlib.crc32(law.name.encode())])
    law, instrument = law.disguised(rng), Instrument(options.relative, options.additive, options.digits)
    study = client.create_study(
        f"study{rng.integers(2**62)}", law.variables, seed=int(rng.integers(2**31)), **json.loads(options.study)
    )
    run = Run(law.name, seed)
    wild, wild_trial = rng.integers(1, options.labels + 1) if options.wild else 0, None
    start = time.monotonic()
    for labels in range(1, options.labels + 1):
        trial = study.ask()
        label = instrument.measure(law, np.array([[trial.point[name] for name in law.variables]]), rng)[0]
        wild_trial = trial.id if labels == wild else wild_trial
        study.tell(trial, label * WILD_FACTOR if labels == wild else label)
        if labels < FIRST_JUDGED:
            continue
        status, best = study.status(), study.best()
        formula = parse(best.formula, list(law.variables))
        is_right = instrument.accepts(law, formula)
        run.right.append(is_right)
        run.formula, run.flagged = best.text, wild_trial in status.suspects if wild else None
        if status.converged:
            run.converged_at = run.converged_at or labels
            run.false_verdict |= not is_right if instrument.is_clean else instrument.excess_error(law, formula) > 2
        if {"right": is_right, "converged": status.converged, "labels": False}[options.until]:
            break
    run.seconds = time.monotonic() - start
    run.coverage = None if instrument.is_clean else _coverage(study, law, instrument, rng)
    run.worker_megabytes = _peak_megabytes(client.health().worker_pids[0])
    study.archive()  # or its idle search would take the worker from the next
    return run


def _coverage(study: Study, law: Law, instrument: Instrument, rng: np.random.Generator) -> float:
    inputs = law.fresh[0]
    predictions = study.predict([dict(zip(law.variables, row, strict=True)) for row in inputs])
    labels = instrument.measure(law, inputs, rng)
    return float(np.mean([each.low <= label <= each.high for each, label in zip(predictions, labels, strict=True)]))


def _peak_megabytes(pid: int) -> float:
    """Linux keeps a high-water mark. Elsewhere this is the present size."""
    status = Path(f"/proc/{pid}/status")
    peak = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return int(peak[1]) / 1024 if peak else psutil.Process(pid).memory_info().rss / 2**20


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add_suite_arguments(arguments)
    arguments.add_argument("--name", required=True, help="of the files of results and of the plot")
    arguments.add_argument("--labels", type=int, default=30, help="the most in a run")
    arguments.add_argument("--until", choices=("right", "converged", "labels"), default="converged")
    arguments.add_argument("--seeds", type=int, default=1)
    arguments.add_argument("--relative", type=float, default=0.0, help="noise, as a share of each label")
    arguments.add_argument("--additive", type=float, default=0.0, help="noise, as a share of the law's spread")
    arguments.add_argument("--digits", type=int, default=17, help="to which labels are rounded")
    arguments.add_argument("--wild", action="store_true", help=f"multiply one label by {WILD_FACTOR}")
    arguments.add_argument("--study", default="{}", help="options of each study, as JSON")
    options = arguments.parse_args()

    RESULTS.mkdir(exist_ok=True)
    path = RESULTS / f"{options.name}.jsonl"
    done = {(run.law, run.seed) for run in read_runs(path)}
    laws = read_suite(options)
    wanted = [(law, seed) for seed in range(options.seeds) for law in laws if (law.name, seed) not in done]
    with PrivateDaemon() as daemon, daemon.client() as client:
        while not client.health().ready_workers:
            time.sleep(0.1)
        for law, seed in wanted:
            run = discover(client, law, seed, options)
            with path.open("a") as file:
                print(json.dumps(dataclasses.asdict(run)), file=file)
    runs = read_runs(path)
    print_summary(runs)
    plot(runs, options.labels, path.with_suffix(".png"))


if __name__ == "__main__":
    main()
