"""What a worker does before its first task, so that no task pays for imports or compilation."""

import importlib


def for_queries() -> None:
    importlib.import_module("lawseeker.study.jobs.models")


def for_rounds() -> None:
    importlib.import_module("lawseeker.study.jobs.rounds")
    importlib.import_module("lawseeker.search.rounds").warm_up()
