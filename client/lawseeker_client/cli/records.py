"""Commands that show where a study, a trial or the daemon stands."""

import time
from datetime import timedelta
from typing import get_args

import click

from lawseeker_client.blocking import Client, Study
from lawseeker_client.cli.group import Failure
from lawseeker_client.cli.options import Result, prints_result, schema_of, wait_option, with_client, with_study
from lawseeker_client.cli.terminal import show_fields, show_table
from lawseeker_client.cli.views import leaders, show_trials, trial_cells, trial_headers
from lawseeker_client.results import TrialState


@click.command()
@prints_result
@with_study
@wait_option
def status(study: Study, wait: bool) -> Result:
    """Say where a study stands.

    Example: lawseeker status kinetics --json
    """
    found = study.status(wait=wait)
    several = len(found.outputs) > 1
    fields = {
        "study": found.study + f" ({found.state})" * (found.state != "active"),
        "labels": f"{found.labels:,}" + f" of a budget of {found.budget}" * (found.budget is not None),
        "pending": found.pending,
        "failed": found.failed or None,
        "infeasible": found.infeasible or None,
        "suspect trials": ", ".join(map(str, found.suspects)),
        "formula": leaders(found),
        "verdict": [f"{name}: " * several + output.message for name, output in found.outputs.items()],
        "search": "has not caught up with the latest labels" * (not found.current),
    }
    return Result(found, lambda: show_fields(fields))


@click.command()
@prints_result
@with_study
@click.option("--state", type=click.Choice(get_args(TrialState)), help="Only the trials in this state.")
@click.option("--tagged", metavar="TAG", help="Only the trials with this tag.")
def trials(study: Study, state: TrialState | None, tagged: str | None) -> Result:
    """List a study's trials.

    Example: lawseeker trials kinetics --state pending
    """
    found = study.trials(state=state, tag=tagged)
    if not found:
        return Result.saying(found, "No trials match." if state or tagged else "No trials yet.")
    return Result(found, lambda: show_trials(found, schema_of(study)))


@click.command()
@prints_result
@with_study
@click.argument("trial", type=int)
def history(study: Study, trial: int) -> Result:
    """Show every change to a trial.

    Example: lawseeker history kinetics 7
    """
    changes, schema = study.history(trial), schema_of(study)
    rows = [
        [time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(c.time)), c.action, *trial_cells(c.trial, schema)]
        for c in changes
    ]
    return Result(changes, lambda: show_table(["time", "action", *trial_headers(schema)], rows))


@click.command()
@prints_result
@with_client
def health(client: Client) -> Result:
    """Show the daemon's workers, queue and round times.

    The exit code is 0 only if the daemon answers and its latest write succeeded.

    Example: lawseeker health --address tcp://lab-server:5577
    """
    found = client.health()
    if found.storage_error:
        raise Failure(f"the daemon at {client.address} cannot write to its disk: {found.storage_error}")
    fields = {
        "daemon": f"at {client.address}, up {timedelta(seconds=round(found.uptime_seconds))}",
        "studies": found.studies,
        "workers": f"{found.ready_workers} of {found.workers} ready, {found.busy_workers} busy, "
        f"{found.worker_restarts} restarted",
        "waiting requests": found.waiting_requests,
        "rounds": f"{found.rounds:,} done, {found.queued_rounds} queued",
        "time in the queue": _times(found.queue_seconds),
        "time for a round": _times(found.round_seconds),
    }
    return Result(found, lambda: show_fields(fields))


def _times(seconds: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f} s" for name, value in seconds.items())
