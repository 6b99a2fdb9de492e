"""`lawseeker label`: the loop for a person at a bench."""

import getpass
from dataclasses import replace

import click

from lawseeker_client.blocking import Study
from lawseeker_client.cli.group import NO_DAEMON, NOTHING_TO_ASK, Failure
from lawseeker_client.cli.options import schema_of, tag_option, with_study
from lawseeker_client.cli.progress import SEARCHING, WAITING, Progress
from lawseeker_client.cli.prompts import HINT, Answer, enable_line_editing, question, read_line
from lawseeker_client.cli.terminal import command, counted, exact, say, warn
from lawseeker_client.cli.views import describe, how_to_save, leaders, standing
from lawseeker_client.errors import BadRequest, Conflict, StorageFailed, Unreachable
from lawseeker_client.results import Trial, TrialState


@click.command()
@with_study
@tag_option
@click.option("--keep-going", is_flag=True, help="Do not stop when the study is done.")
@click.option("--owner", metavar="NAME", help="Who is measuring.  [default: your user name]")
def label(study: Study, tags: tuple[str, ...], keep_going: bool, owner: str | None) -> None:
    """Measure by hand: see a point, type its value, watch the formula.

    Each value is saved as you enter it. You can skip, undo, and quit at any time.

    Example: lawseeker label kinetics --tag monday
    """
    enable_line_editing()
    _Session(study, tags, owner or getpass.getuser(), keep_going).run()


class _Session:
    def __init__(self, study: Study, tags: tuple[str, ...], owner: str, keep_going: bool) -> None:
        self._keep_going, self._is_done = keep_going, False
        self._study, self._tags, self._owner = study, tags, owner
        self._schema = schema_of(study)
        self._answered: list[Trial] = []
        self._reopened: list[Trial] = []  # by undo, and to be answered again before any new trial
        self._suspects: set[int] = set()

    def run(self) -> None:
        say(f"Study {self._study.name}. {HINT}")
        try:
            self._show_standing()
            while self._step():
                pass
        except KeyboardInterrupt:
            say("")
        labels = counted(self._study.status(wait=False).labels, "label")
        say(f"\nThe study has {labels}. To go on: {command('label', self._study.name)}")

    def _step(self) -> bool:
        """Whether to go on."""
        if self._is_done and not (self._keep_going or self._reopened or self._study.status(wait=False).pending):
            say("\nThe study is done. To measure more all the same, add --keep-going.")
            return self._offer_undo()
        try:
            with Progress(SEARCHING):
                trial = self._reopened[-1] if self._reopened else self._study.ask(owner=self._owner)
        except NOTHING_TO_ASK as error:
            say(f"\nNothing more to measure: {error}")
            return self._offer_undo()
        answer = question(trial, self._schema)
        try:
            if answer.order == "undo":
                self._undo()
            elif answer.order != "quit":
                self._record(trial, answer)
        except (BadRequest, Conflict) as error:
            warn(f"Not saved: {error}")
            self._reopened.clear()
        return answer.order != "quit"

    def _offer_undo(self) -> bool:
        wants_undo = bool(self._answered) and read_line("u to undo, Enter to stop: ").lower() in ("u", "undo")
        if wants_undo:
            self._undo()
        return wants_undo

    def _record(self, trial: Trial, answer: Answer) -> None:
        if not answer.order:
            told = self._tell(trial, answer)
            say(f"Saved {describe(told.values, self._schema, exact)}.")
        else:
            told = self._fail(trial, answer)
            say("Skipped." if answer.order == "skip" else "Noted: points near this one will be avoided.")
        self._answered.append(told)
        del self._reopened[-1:]
        if told.values:
            self._show_standing()

    def _fail(self, trial: Trial, answer: Answer) -> Trial:
        """Through a row, which unlike `Study.fail` takes the inputs that were really tried."""
        state: TrialState = "infeasible" if answer.order == "infeasible" else "failed"
        point = answer.point if answer.point.keys() == self._schema.variables.keys() else None
        self._study.tell_many(
            [{"trial": trial, "point": point, "failure": state, "tags": self._tags, "note": answer.note}]
        )
        return replace(trial, state=state, values={})

    def _tell(self, trial: Trial, answer: Answer) -> Trial:
        """Holds on to what was typed for as long as the daemon cannot take it."""
        while True:
            try:
                with Progress(WAITING):
                    return self._study.tell(
                        trial, answer.value, answer.sigma or None, answer.point, tags=self._tags, note=answer.note
                    )
            except (Unreachable, StorageFailed) as error:
                warn(f"Not saved yet: {error}")
            except KeyboardInterrupt:
                warn("Not saved yet.")
            if read_line("Enter to try again, q to quit: ").lower() in ("q", "quit"):
                raise Failure(
                    how_to_save(self._study.name, trial, answer.value | answer.point, answer.sigma), NO_DAEMON
                )

    def _undo(self) -> None:
        if not self._answered:
            warn("Nothing to undo in this sitting. For older labels see `lawseeker amend` and `lawseeker retract`.")
            return
        trial = self._answered.pop()
        if trial.state == "labelled":
            self._study.retract(trial)
        elif trial.state == "infeasible":
            self._study.fail(trial)
        self._reopened.append(trial)
        self._suspects.discard(trial.id)
        self._is_done = False
        say(f"Took back {describe(trial.values, self._schema, exact) or 'the answer'} for trial {trial.id}.")

    def _show_standing(self) -> None:
        with Progress(SEARCHING):
            status = self._study.status()
        for line in leaders(status):
            say(f"  {line}", bold=True)
        if status.labels:
            say(f"  {standing(status)}")
        for suspect in sorted(set(status.suspects) - self._suspects):
            latest = self._answered and self._answered[-1].id == suspect
            remedy = "type u" if latest else f"use `{command('amend', self._study.name, suspect, 'VALUE')}`"
            warn(f"  Trial {suspect} is far from the formula. If it is a slip, {remedy}.")
        self._suspects, self._is_done = set(status.suspects), status.done
