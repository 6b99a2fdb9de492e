"""The part of the trials that a page lists, since there may be too many for one."""

from collections.abc import Sequence
from dataclasses import dataclass

from lawseeker.report.subject import Subject
from lawseeker_client.results import Trial

PAGE = 100
_REPORT_ROWS = 500
_MARKED = ("pending", "suspect")


@dataclass(frozen=True)
class Listing:
    trials: Sequence[Trial]
    state: str | None = None
    page: int = 1
    pages: int = 1


def live_listing(subject: Subject, state: str | None, page: int) -> Listing:
    """One page of the trials in a state, or in any, newest first."""
    chosen = subject.by_state.get(state, []) if state else subject.trials.all
    pages = max(-(-len(chosen) // PAGE), 1)
    page = min(max(page, 1), pages)
    return Listing(chosen[::-1][(page - 1) * PAGE : page * PAGE], state, page, pages)


def report_listing(subject: Subject) -> Listing:
    """All trials in order or, of very many, those that are marked and the first of the rest."""
    chosen = sorted(subject.trials.all, key=lambda trial: subject.state_of(trial) not in _MARKED)
    return Listing(sorted(chosen[:_REPORT_ROWS], key=lambda trial: trial.id))
