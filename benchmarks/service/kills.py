"""Kill the daemon at random moments under writing clients, then check that each change is there exactly once."""

import itertools
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import click

from benchmarks.service.bench import VARIABLES, measure, print_table, random_point, random_rows
from lawseeker.server.private import PrivateDaemon
from lawseeker_client import Study, Trial

Step = tuple[int, str, float | None]  # a trial, an action in its history, and the label that this left


def write(daemon: PrivateDaemon, seed: int, asked: list[Trial], done: threading.Event) -> list[Step]:
    """Returns every acknowledged change. It handles no error: the client must ride out each kill by itself.

    The first writer also asks. An ask waits for a worker to start, so the others keep to what needs none.
    """
    rng, steps = random.Random(seed), []
    with daemon.client() as client:
        study = client.study("kills")
        while not done.is_set():
            if seed == 0:
                asked.append(study.ask(wait=False))
                steps.append((asked[-1].id, "ask", None))
            steps += some_changes(study, asked.pop() if asked else None, rng)
            time.sleep(rng.uniform(0, 0.01))
    return steps


def some_changes(study: Study, trial: Trial | None, rng: random.Random) -> list[Step]:
    if trial and rng.random() < 0.2:
        return [(study.fail(trial).id, "fail", None)]
    if not trial and rng.random() < 0.2:
        rows = random_rows(rng.choice([3, 3, 3, 120]), rng)
        return [(each, "observe", row["value"]) for each, row in zip(study.tell_many(rows).ids, rows, strict=True)]
    point = trial.point if trial else random_point(rng)
    value = measure(point, rng)
    told = study.tell(trial, value) if trial else study.observe(point, value)
    steps: list[Step] = [(told.id, "tell" if trial else "observe", value)]
    if rng.random() < 0.3:
        steps.append((study.amend(told, value + 1).id, "amend", value + 1))
    if rng.random() < 0.2:
        steps.append((study.retract(told).id, "retract", None))
    return steps


def lives(rng: random.Random) -> Iterator[float]:
    """How long each daemon lives. Most die before a worker is ready, but every 15 s one gets a round under way.

    A client rightly gives up on a daemon that for 30 s never lives long enough to answer its ask or its ping.
    """
    while True:
        until = time.monotonic() + 15
        while time.monotonic() < until:
            yield rng.uniform(0.05, 0.5)
        yield 4


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True)
@click.option("--clients", default=4, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(kills: int, clients: int, seed: int) -> None:
    rng, done = random.Random(seed), threading.Event()
    with PrivateDaemon() as daemon, daemon.client() as client, ThreadPoolExecutor(clients) as pool:
        study = client.create_study("kills", VARIABLES, strategy="uniform")
        asked = study.ask_batch(20)
        steps: list[Step] = [(trial.id, "ask", None) for trial in asked]
        writers = [pool.submit(write, daemon, number, asked[number::clients], done) for number in range(clients)]
        try:
            for life in itertools.islice(lives(rng), kills):
                time.sleep(life)
                daemon.kill()
                daemon.start()
        finally:
            done.set()
        acknowledged = Counter(steps + [step for writer in writers for step in writer.result()])
        study.pause()
        histories = ((trial, study.history(trial)) for trial in study.trials())
        stored = Counter((trial.id, each.action, each.trial.value) for trial, changes in histories for each in changes)
    lost, extra = (acknowledged - stored).total(), (stored - acknowledged).total()
    print_table(["Kills", "Acknowledged changes", "Lost", "Doubled"], [[kills, acknowledged.total(), lost, extra]])
    sys.exit(bool(lost or extra))


if __name__ == "__main__":
    main()
