"""A dashboard and a headless Chromium to look at it, for the benchmark of the pages and for their tests."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from playwright.sync_api import Browser, Page, sync_playwright

from lawseeker.server.private import PrivateDaemon

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
NO_CHROMIUM = "there is no Chromium on PATH"

_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
_SHOWS = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"


@contextlib.contextmanager
def headless() -> Iterator[Browser]:
    flags = ["--disable-gpu", "--disable-quic"]
    with sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM, args=flags) as browser:
        yield browser


@contextlib.contextmanager
def dashboard(daemon: PrivateDaemon) -> Iterator[str]:
    """Runs `lawseeker dashboard`, and gives the address that it prints."""
    command = [sys.executable, "-m", "lawseeker", "dashboard"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | daemon.environment) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def seconds_until_shown(page: Page, action: Callable[[], object], selector: str, text: str = "") -> float:
    """From the start of `action` until a frame has been painted in which the element has the text."""
    start = time.perf_counter()
    action()
    page.wait_for_function(_SHOWS, arg=[selector, text])
    page.evaluate(_PAINTED)
    return time.perf_counter() - start
