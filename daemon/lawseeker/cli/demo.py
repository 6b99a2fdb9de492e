"""`lawseeker demo`: the whole loop, on a daemon of its own."""

import time

import click

from lawseeker_client.blocking import Client, Study
from lawseeker_client.cli.options import schema_of
from lawseeker_client.cli.progress import COMPILING, Progress
from lawseeker_client.cli.terminal import counted, number, say
from lawseeker_client.cli.views import describe

_VARIABLES = {
    "distance": {"low": 1e10, "high": 1e12, "scale": "log", "unit": "m"},
    "star": {"low": 1e29, "high": 1e31, "scale": "log", "unit": "kg"},
    "companion": {"low": 1e29, "high": 1e31, "scale": "log", "unit": "kg"},
}
_MOST_LABELS = 18
_OPENING = """\
A simulator integrates Newton's equations for two stars, and reports how long one orbit takes.
No formula for that time is in its code. Lawseeker chooses what to simulate, and looks for the law."""
_CLOSING = """
Now with your own data:
  lawseeker fit FILE.csv     for measurements that you already have
  lawseeker serve            to have Lawseeker choose them"""


@click.command()
@click.option("--seed", type=click.IntRange(0), default=0, help="For the choice of points and the search.")
def demo(seed: int) -> None:
    """Watch a law emerge from a simulator.

    It starts a daemon of its own, and leaves your studies alone.

    Example: lawseeker demo
    """
    from lawseeker.server.private import PrivateDaemon

    say(_OPENING)
    with PrivateDaemon() as daemon, daemon.client() as client:
        _wait_for_worker(client)
        study = client.create_study("orbits", _VARIABLES, outputs={"period": "s"}, seed=seed)
        start = time.monotonic()
        while not (status := study.status()).done and status.labels < _MOST_LABELS:
            _simulate_once(study)
        say(f"\nAfter {counted(status.labels, 'simulation')} and {time.monotonic() - start:.0f} s:")
        say(f"  period = {study.best()}", bold=True)
        say(f"  {status.message}")
    say(_CLOSING)


def _wait_for_worker(client: Client) -> None:
    with Progress("Starting the daemon", excuse=COMPILING):
        while not (health := client.health()).ready_workers and not health.worker_restarts:
            time.sleep(0.1)


def _simulate_once(study: Study) -> None:
    from lawseeker.cli.orbit import orbital_period

    with Progress("Simulating, then searching for formulas"):
        trial = study.ask()
        period = orbital_period(**trial.point)
        study.tell(trial, period)
        leader = study.best()
    inputs = describe(trial.point, schema_of(study), lambda value: number(value, 3))
    say(f"\n{trial.id:2}  {inputs} -> {number(period)} s")
    say(f"    period = {leader}", bold=True)
