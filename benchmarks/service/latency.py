"""Durable ask plus tell against Optuna on SQLite, start-up times and idle memory."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import click
import optuna

from benchmarks.service.bench import (
    VARIABLES,
    await_workers,
    measure,
    megabytes,
    print_table,
    proportional_megabytes,
    seeded_study,
    warm_daemon,
)
from lawseeker.server.private import PrivateDaemon


def milliseconds(action: Callable[[], object], repeats: int) -> list[float]:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - started))
    return times


def lawseeker_times(repeats: int, **options: bool) -> list[float]:
    rng = random.Random(0)
    with warm_daemon(**options) as (_, client):
        study = seeded_study(client, "latency", 20)
        study.status()
        while not client.health().busy_workers:
            time.sleep(0.01)

        def ask_and_tell() -> None:
            trial = study.ask(wait=False)
            study.tell(trial, measure(trial.point, rng))

        return milliseconds(ask_and_tell, repeats)


def optuna_times(repeats: int) -> list[float]:
    """With its random sampler, the quickest that it has."""
    rng = random.Random(0)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space = {name: optuna.distributions.FloatDistribution(*bounds) for name, bounds in VARIABLES.items()}
    with tempfile.TemporaryDirectory() as folder:
        study = optuna.create_study(storage=f"sqlite:///{folder}/optuna.db", sampler=optuna.samplers.RandomSampler(0))

        def ask_and_tell() -> None:
            trial = study.ask(space)
            study.tell(trial, measure(trial.params, rng))

        return milliseconds(ask_and_tell, repeats)


def memory(daemon: PrivateDaemon) -> str:
    time.sleep(1)  # a worker counts as idle after half of this
    return f"{megabytes(daemon):.0f} MB resident, {proportional_megabytes(daemon):.0f} MB proportional"


def start_up() -> list[list[object]]:
    with warm_daemon() as (daemon, client):
        study = seeded_study(client, "start", 20, idle_seconds=0)
        study.ask_batch(2)
        after_search = memory(daemon)
        daemon.stop()
        started = time.perf_counter()
        daemon.start()
        study.status()
        answering = time.perf_counter() - started
        await_workers(client)
        searching = time.perf_counter() - started
        study.ask()
        command, environment = [sys.executable, "-m", "lawseeker", "status", "start"], os.environ | daemon.environment
        status = milliseconds(lambda: subprocess.run(command, env=environment, check=True, capture_output=True), 7)
        return [
            ["Warm start, to the first reply", f"{answering:.2f} s"],
            ["Warm start, to a worker with its kernels loaded", f"{searching:.2f} s"],
            ["`lawseeker status`, median", f"{statistics.median(status) / 1000:.2f} s"],
            ["Idle daemon with one worker, after a start", memory(daemon)],
            ["Idle daemon with one worker, after a search", after_search],
        ]


@click.command(help=__doc__)
@click.option("--repeats", default=1000, show_default=True)
def main(repeats: int) -> None:
    times = {
        "Optuna on SQLite": optuna_times(repeats),
        "Lawseeker, with keys": lawseeker_times(repeats),
        "Lawseeker, `--open`": lawseeker_times(repeats, open=True),
    }
    peer = statistics.median(times["Optuna on SQLite"])
    rows: list[list[object]] = [
        [
            name,
            f"{statistics.median(each):.2f}",
            f"{statistics.mean(each):.2f}",
            f"{peer / statistics.median(each):.1f}x",
        ]
        for name, each in times.items()
    ]
    print_table(["Ask plus tell, while a search runs", "Median ms", "Mean ms", "Speed by median"], rows)
    print()
    print_table(["What", "Measured"], start_up())


if __name__ == "__main__":
    main()
