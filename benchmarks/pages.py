"""Seconds for the dashboard and the report to load in headless Chromium, and from a tell to its appearance."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from functools import partial

import numpy as np
from playwright.sync_api import Browser

from benchmarks.browser import CHROMIUM, NO_CHROMIUM, dashboard, headless, seconds_until_shown
from benchmarks.campaign import print_header, print_row
from lawseeker.server.private import PrivateDaemon
from lawseeker_client import Client, Study

VARIABLES = dict.fromkeys("abcdef", (1, 5))


def noisy_rows(count: int, rng: np.random.Generator) -> list[dict]:
    points = rng.uniform(1, 5, (count, len(VARIABLES)))
    a, b, c, d, e, _ = points.T
    labels = (a * b**2 + 9 * c * d / e) * rng.normal(1, 0.02, count)
    return [
        {"point": dict(zip(VARIABLES, point, strict=True)), "value": label}
        for point, label in zip(points.tolist(), labels.tolist(), strict=True)
    ]


def searched_study(client: Client, labels: int, rng: np.random.Generator) -> Study:
    study = client.create_study(f"labels-{labels}", VARIABLES, idle_seconds=0)
    study.tell_many(noisy_rows(labels, rng))
    study.status()
    return study


def time_dashboard(browser: Browser, url: str, study: Study, tells: int, rng: np.random.Generator) -> list[float]:
    """The first load fetches every trial from the daemon. Each tell starts a round, as it does in use."""
    with browser.new_page() as page:
        visit = partial(page.goto, f"{url}?study={study.name}")
        loads = [seconds_until_shown(page, visit, "#settings") for _ in range(2)]
        delays = []
        for row in noisy_rows(tells, rng):
            time.sleep(rng.uniform(0.2, 0.5))  # so that tells fall anywhere between two looks of the page
            expected = f"{study.status(wait=False).labels + 1:,} label"
            delays.append(seconds_until_shown(page, partial(study.observe, **row), "#labels", expected))
    return [*loads, statistics.median(delays), max(delays)]


def time_report(browser: Browser, daemon: PrivateDaemon, study: Study) -> list[float]:
    file = daemon.folder / "report.html"
    study.status()
    start = time.perf_counter()
    command = [sys.executable, "-m", "lawseeker", "report", study.name, "--output", file]
    subprocess.run(command, env=os.environ | daemon.environment, check=True, stdout=subprocess.DEVNULL)
    writing = time.perf_counter() - start
    with browser.new_page() as page:
        loading = seconds_until_shown(page, partial(page.goto, file.as_uri()), "#files")
    return [writing, loading, file.stat().st_size / 1e6]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--labels", type=int, nargs="+", default=[3, 60, 10_000, 100_000], help="in each study")
    arguments.add_argument("--tells", type=int, default=10, help="timed in each study")
    options = arguments.parse_args()
    if not CHROMIUM:
        sys.exit(NO_CHROMIUM)
    rng = np.random.default_rng(0)
    live = "First load (s)", "Next load (s)", "Tell to page, median (s)", "Longest (s)"
    print_header("Labels, 6 variables", *live, "Report: write (s)", "Load (s)", "Size (MB)")
    with PrivateDaemon() as daemon, daemon.client() as client, dashboard(daemon) as url, headless() as browser:
        for labels in options.labels:
            study = searched_study(client, labels, rng)
            live_times = time_dashboard(browser, url, study, options.tells, rng)
            print_row(f"{labels:,}", *live_times, *time_report(browser, daemon, study))


if __name__ == "__main__":
    main()
