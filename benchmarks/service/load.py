"""Many clients over many studies while searches run: durable tells a second, and the time of a status."""

import asyncio
import random
import statistics
import time
from collections import defaultdict

import click

from benchmarks.service.bench import measure, print_table, random_point, seeded_study, warm_daemon
from lawseeker.server.private import PrivateDaemon
from lawseeker_client import AsyncClient
from lawseeker_client.keys import OWN_KEY_FILE


async def drive(daemon: PrivateDaemon, clients: int, studies: int, seconds: float) -> tuple[dict, list[float]]:
    """Each client tells as fast as it can, and asks for the status after every fifth label."""
    acknowledged: dict[str, dict[int, float]] = defaultdict(dict)
    status_times: list[float] = []
    deadline = time.monotonic() + seconds

    async def one_client(number: int) -> None:
        rng = random.Random(number)
        async with AsyncClient(daemon.address, key_file=daemon.keys / OWN_KEY_FILE) as client:
            study = await client.study(f"load-{number % studies}")
            while time.monotonic() < deadline:
                for point in (random_point(rng) for _ in range(5)):
                    value = measure(point, rng)
                    trial = await study.observe(point, value)
                    acknowledged[study.name][trial.id] = value
                started = time.perf_counter()
                await study.status(wait=False)
                status_times.append(1000 * (time.perf_counter() - started))

    await asyncio.gather(*map(one_client, range(clients)))
    return acknowledged, status_times


@click.command(help=__doc__)
@click.option("--clients", default=50, show_default=True)
@click.option("--studies", default=20, show_default=True)
@click.option("--seconds", default=20.0, show_default=True)
def main(clients: int, studies: int, seconds: float) -> None:
    with warm_daemon() as (daemon, client):
        for number in range(studies):
            seeded_study(client, f"load-{number}", 10)
        started, rounds = time.monotonic(), client.health().rounds
        acknowledged, status_times = asyncio.run(drive(daemon, clients, studies, seconds))
        elapsed, rounds = time.monotonic() - started, client.health().rounds - rounds
        daemon.kill()
        daemon.start()
        stored = {name: {trial.id: trial.value for trial in client.study(name).trials()} for name in acknowledged}
    lost = sum(len(labels.items() - stored[name].items()) for name, labels in acknowledged.items())
    percentiles = statistics.quantiles(status_times, n=100)
    rows: list[list[object]] = [
        ["Durable tells a second", f"{sum(map(len, acknowledged.values())) / elapsed:,.0f}"],
        ["`status(wait=False)`, median and p99", f"{percentiles[49]:.1f} and {percentiles[98]:.1f} ms"],
        ["Rounds meanwhile", rounds],
        ["Labels lost after a kill", lost],
    ]
    print_table([f"{clients} clients over {studies} studies", "Measured"], rows)


if __name__ == "__main__":
    main()
