"""What a worker does before its first task, so that no task pays for imports or compilation."""

import importlib

from lawseeker.search.rounds import warm_up


def for_queries() -> None:
    importlib.import_module("lawseeker.study.jobs.models")


def for_rounds() -> None:
    importlib.import_module("lawseeker.study.jobs.rounds")
    warm_up()
