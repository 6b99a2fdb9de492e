"""How a daemon is set up."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from lawseeker_client.errors import LawseekerError
from lawseeker_client.protocol import DEFAULT_ADDRESS


class SetupError(LawseekerError):
    """The daemon cannot start, or its keys cannot change, as asked."""

    code = "setup"


def default_data_folder() -> Path:
    return platformdirs.user_data_path("lawseeker")


def default_workers() -> int:
    """All cores but one, and no more than four, because each worker holds a few hundred megabytes."""
    return min(max((os.cpu_count() or 1) - 1, 1), 4)


@dataclass(frozen=True)
class Config:
    data: Path = field(default_factory=default_data_folder)
    bind: str = DEFAULT_ADDRESS  # the port * picks a free one
    workers: int | None = None  # by default `default_workers()`, or all that the cluster has
    scheduler: str | None = None  # the address of a Dask cluster
    open: bool = False  # no authentication
    worker_timeout: float = 60.0  # seconds by which a job may overrun before its worker counts as hung
