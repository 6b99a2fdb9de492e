"""Candidates a second on one study, with one worker and with more."""

import random
import time

import click

from benchmarks.service.bench import measure, print_table, random_point, seeded_study, warm_daemon


def candidates_a_second(workers: int, rounds: int) -> float:
    """By the clock on the wall, so that handing out the work and merging the islands count too."""
    rng = random.Random(0)
    with warm_daemon(workers=workers) as (_, client):
        study = seeded_study(client, "islands", 30, idle_seconds=0)
        before, started = study.status().candidates, time.perf_counter()
        for point in (random_point(rng) for _ in range(rounds)):
            study.observe(point, measure(point, rng), wait=True)
        return (study.status().candidates - before) / (time.perf_counter() - started)


@click.command(help=__doc__)
@click.option("--workers", default=2, show_default=True)
@click.option("--rounds", default=20, show_default=True)
def main(workers: int, rounds: int) -> None:
    rates = {count: candidates_a_second(count, rounds) for count in (1, workers)}
    rows: list[list[object]] = [[count, f"{rate:,.0f}", f"{rate / rates[1]:.2f}x"] for count, rate in rates.items()]
    print_table(["Workers", "Candidates a second", "Against one"], rows)


if __name__ == "__main__":
    main()
