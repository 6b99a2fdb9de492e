"""`lawseeker run`: the loop for a simulator that is a program."""

import shutil
import signal
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import click

from lawseeker_client.blocking import Study
from lawseeker_client.cli.group import NO_TRIAL, NOTHING_TO_ASK, Failure
from lawseeker_client.cli.options import POSITIVE, json_option, schema_of, tag_option, with_study
from lawseeker_client.cli.progress import SEARCHING, Progress
from lawseeker_client.cli.simulator import Infeasible, RunFailed, Simulator
from lawseeker_client.cli.terminal import counted, remark, say, show_json, warn
from lawseeker_client.cli.views import describe, how_to_save, leaders, standing
from lawseeker_client.errors import BadRequest, LawseekerError
from lawseeker_client.protocol import MAX_BATCH
from lawseeker_client.results import FINAL_VERDICTS, Trial

_SIGNAL_CHECK_SECONDS = 0.5


@click.command()
@with_study
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--jobs", type=click.IntRange(1, MAX_BATCH), default=1, help="How many to run at once.")
@click.option("--trials", type=click.IntRange(1), default=100, help="The most trials to start.")
@click.option("--timeout", type=POSITIVE, metavar="SECONDS", help="Fail a trial that takes longer.")
@click.option("--failures", type=click.IntRange(1), default=5, help="Give up after this many in a row.")
@click.option("--keep-going", is_flag=True, help="Do not stop when the study is done.")
@tag_option
@json_option
def run(
    study: Study,
    command: tuple[str, ...],
    jobs: int,
    trials: int,
    timeout: float | None,
    failures: int,
    keep_going: bool,
    tags: tuple[str, ...],
    as_json: bool,
) -> None:
    """Drive a simulator program until the study is done.

    Each {NAME} in the command becomes that input's value, and {trial} the trial's number. No shell is involved.
    The last line that the program prints is its answer: a number, NAME=NUMBER pairs, a JSON object, or the word
    'infeasible'. A crash or a time-out fails the trial.

    Example: lawseeker run kinetics --jobs 4 --timeout 600 -- ./reactor --kelvin {T} --molar {c}
    """
    if not shutil.which(command[0]):
        raise click.UsageError(f"there is no program {command[0]!r} to run. For one in this folder, write ./NAME.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    campaign = _Campaign(study, Simulator(command, schema_of(study), timeout), tags, trials, failures, keep_going)
    campaign.run(jobs)
    if campaign.failures_in_a_row >= min(failures, campaign.started) > 0:
        raise Failure(f"the last {counted(campaign.failures_in_a_row, 'trial')} failed. Is the command right?")
    with Progress(SEARCHING):
        status = study.status()
    if as_json:
        show_json(status)
    else:
        say("\n".join([*leaders(status), standing(status)]))


class _Campaign:
    """This thread asks. Each job tells its own result at once, so that none is lost while an ask waits."""

    def __init__(
        self, study: Study, simulator: Simulator, tags: tuple[str, ...], trials: int, failures: int, keep_going: bool
    ) -> None:
        self._study, self._simulator, self._tags = study, simulator, tags
        self._most_trials, self._most_failures, self._keep_going = trials, failures, keep_going
        self._refusal = ""  # why the latest ask gave no trial
        self.started = 0
        self.failures_in_a_row = 0

    def run(self, jobs: int) -> None:
        with ThreadPoolExecutor(jobs) as pool, Progress("Running trials"):
            try:
                self._keep_busy(pool, jobs)
            except KeyboardInterrupt:
                self._simulator.stop()
                raise
        if self._refusal and not self.started:
            raise Failure(self._refusal, NO_TRIAL)
        if self._refusal:
            remark(f"Nothing more to ask: {self._refusal}")

    def _keep_busy(self, pool: ThreadPoolExecutor, jobs: int) -> None:
        running: set[Future[Trial]] = set()
        try:
            while running := running | {pool.submit(self._measure, trial) for trial in self._ask(jobs - len(running))}:
                finished: set[Future[Trial]] = set()
                while not finished:  # a signal that comes just before an endless wait would never be handled
                    finished, running = wait(running, _SIGNAL_CHECK_SECONDS, FIRST_COMPLETED)
                for job in finished:
                    self._note(job.result())
        except LawseekerError:
            wait(running)  # their results may have cost hours, and the daemon may be back by then
            raise

    def _ask(self, free: int) -> list[Trial]:
        count, self._refusal = min(free, self._most_trials - self.started), ""
        if not count or self.failures_in_a_row >= self._most_failures:
            return []
        if not self._keep_going and (status := self._study.status()).done:
            if not self.started and status.verdict not in FINAL_VERDICTS:
                self._refusal = status.message
            return []
        try:
            trials = self._study.ask_batch(count)
        except NOTHING_TO_ASK as error:
            self._refusal = str(error)
            return self._ask(count // 2) if count > 1 else []
        self.started += len(trials)
        return trials

    def _measure(self, trial: Trial) -> Trial:
        try:
            point, values = self._simulator.measure(trial)
            return self._study.tell(trial, values, point=point or None, tags=self._tags)
        except (RunFailed, BadRequest) as error:
            return self._study.fail(trial, isinstance(error, Infeasible), note=str(error))
        except LawseekerError:
            warn(how_to_save(self._study.name, trial, values | point, {}))
            raise

    def _note(self, trial: Trial) -> None:
        schema = schema_of(self._study)
        start = f"Trial {trial.id}: {describe(trial.point, schema)} ->"
        self.failures_in_a_row = self.failures_in_a_row + 1 if trial.state == "failed" else 0
        if trial.values:
            remark(f"{start} {describe(trial.values, schema)}")
        else:
            warn(f"{start} {trial.note}")
