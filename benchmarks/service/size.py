"""A study of ever more labels: the time of a tell, of a round and of a restart, and memory."""

import random
import statistics
import time

import click
import psutil

from benchmarks.service.bench import measure, megabytes, print_table, random_point, seeded_study, warm_daemon

_TELLS = 200
_ROUNDS = 4


def figures(labels: int) -> list[object]:
    rng = random.Random(0)
    with warm_daemon() as (daemon, client):
        study = seeded_study(client, "size", labels, idle_seconds=0)

        def tell_seconds(wait: bool) -> float:
            point, started = random_point(rng), time.perf_counter()
            study.observe(point, measure(point, rng), wait=wait)
            return time.perf_counter() - started

        study.status()
        first_round = client.health().round_seconds["max"]
        longest_round = max(tell_seconds(wait=True) for _ in range(_ROUNDS))
        memory = psutil.Process(daemon.pid).memory_info().rss / 1e6, megabytes(daemon)
        tell = statistics.median(tell_seconds(wait=False) for _ in range(_TELLS))
        daemon.kill()
        started = time.perf_counter()
        daemon.start()
        assert study.status(wait=False).labels == labels + _ROUNDS + _TELLS
        seconds = first_round, longest_round, time.perf_counter() - started
    return [f"{labels:,}", f"{1000 * tell:.2f}", *(f"{each:.2f}" for each in seconds), *map(round, memory)]


@click.command(help=__doc__)
@click.option("--labels", multiple=True, default=(100, 1000, 10_000, 100_000), show_default=True)
def main(labels: tuple[int, ...]) -> None:
    header = [
        "Labels",
        "Tell, ms",
        "First round, s",
        "Longest later round, s",
        "Restart, s",
        "Daemon, MB",
        "With workers, MB",
    ]
    print_table(header, [figures(count) for count in labels])


if __name__ == "__main__":
    main()
