"""What the service benchmarks share."""

import contextlib
import math
import random
import time
from collections.abc import Iterator, Mapping
from typing import Any

import psutil

from lawseeker.server.private import PrivateDaemon
from lawseeker_client import Client, Study

VARIABLES = {"a": (1, 5), "b": (1, 5), "c": (1, 5)}


def measure(point: Mapping[str, float], rng: random.Random) -> float:
    """A noisy law with a step in it. No formula is exact, so the search never runs out of work."""
    return (point["a"] * math.sqrt(point["b"]) + 3 * (point["c"] > 3)) * rng.gauss(1, 0.01)


def random_point(rng: random.Random) -> dict[str, float]:
    return {name: rng.uniform(*bounds) for name, bounds in VARIABLES.items()}


def random_rows(count: int, rng: random.Random) -> list[dict[str, Any]]:
    return [{"point": point, "value": measure(point, rng)} for point in (random_point(rng) for _ in range(count))]


def seeded_study(client: Client, name: str, labels: int, **options: Any) -> Study:
    study = client.create_study(name, VARIABLES, **options)
    study.tell_many(random_rows(labels, random.Random(name)))
    return study


def await_workers(client: Client) -> None:
    while (health := client.health()).ready_workers < health.workers:
        time.sleep(0.1)


@contextlib.contextmanager
def warm_daemon(**options: Any) -> Iterator[tuple[PrivateDaemon, Client]]:
    with PrivateDaemon(**options) as daemon, daemon.client() as client:
        await_workers(client)
        yield daemon, client


def processes(daemon: PrivateDaemon) -> list[psutil.Process]:
    parent = psutil.Process(daemon.pid)
    return [parent, *parent.children()]


def megabytes(daemon: PrivateDaemon) -> float:
    """Resident memory of the daemon and its workers, with shared libraries counted in each."""
    return sum(process.memory_info().rss for process in processes(daemon)) / 1e6


def proportional_megabytes(daemon: PrivateDaemon) -> float:
    """The same with each shared page divided among its users, as Linux reports it."""
    return sum(process.memory_full_info().pss for process in processes(daemon)) / 1e6


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
