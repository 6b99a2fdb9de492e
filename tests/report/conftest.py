import numpy as np
import pytest

from benchmarks.browser import CHROMIUM, NO_CHROMIUM, dashboard, headless


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip(NO_CHROMIUM)
    with headless() as running:
        yield running


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, the content security policy refuses anything, or the page goes online."""
    faults = []
    with browser.new_page() as opened:
        opened.set_default_timeout(60_000)
        opened.on("pageerror", faults.append)
        opened.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
        local = ("http://127.0.0.1:", "file:", "data:")
        opened.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield opened
    assert not faults


@pytest.fixture(scope="module")
def url(shared_daemon):
    with dashboard(shared_daemon) as address:
        yield address


@pytest.fixture
def make_study(client, name):
    """Makes a study of rate = 2.37 T c with 1% noise, whose rounds are short and repeatable."""

    def make(labels=0, title=name, **options):
        variables = {"T": {"low": 300, "high": 400, "unit": "K"}, "c": (0.01, 2, "log")}
        defaults = {"outputs": {"rate": "mol/s"}, "guesses": ["k*T*c"], "round_steps": 1, "seed": 41}
        study = client.create_study(title, variables, **defaults | options)
        rng = np.random.default_rng(0)
        for _ in range(labels):
            point = {"T": rng.uniform(300, 400), "c": 10 ** rng.uniform(-2, 0.3)}
            value = 2.37 * point["T"] * point["c"] * rng.normal(1, 0.01)
            study.observe(point, dict.fromkeys(study.definition["outputs"], value))
        return study

    return make
