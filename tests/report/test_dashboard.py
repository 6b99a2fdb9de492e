"""The dashboard as a user meets it: a real daemon, the real command and a real browser."""

import http.client
import socket
from functools import partial
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from benchmarks.browser import dashboard, seconds_until_shown
from lawseeker.cli import main

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> &amp; {{ 7 * 7 }}</td></script>'
POINT = {"T": 350, "c": 1}


def fetch(url, method="GET", **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request(method, f"{parts.path}?{parts.query}", headers=headers)
    reply = connection.getresponse()
    return reply.status, reply.read().decode(), reply.headers


def shown(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for()
    return page.inner_text(selector)


def test_an_empty_study_is_explained_and_a_tell_appears_within_a_second(page, url, make_study):
    study = make_study()
    page.goto(url)
    page.get_by_role("link", name=study.name).click()
    assert "lawseeker label" in shown(page, "#finding-1", "no labels yet")
    # A busy computer may hold up any one tell, and a page that is too slow holds up them all.
    tell = partial(study.observe, POINT, 830)
    assert any(seconds_until_shown(page, tell, "#labels", f"{count} label") < 1 for count in range(1, 11))
    assert "830" in page.inner_text("#trials")


def test_every_view_is_there_and_marks_follow_the_trials(page, url, make_study):
    study = make_study(20)
    wild = study.observe(POINT, 9000)
    assert study.status().suspects == [wild.id]
    pending = study.ask()
    page.goto(f"{url}?study={study.name}")
    assert "±" in shown(page, ".parameters", "2.3")
    assert page.locator(".leader math mi").all_text_contents()[-2:] == ["T", "c"]
    charts = {view: page.locator(f"#{view}-1 figure").count() for view in ("finding", "slices", "rivals", "residuals")}
    assert charts == {"finding": 1, "slices": 2, "rivals": 1, "residuals": 4}
    assert page.locator("#finding-1 .dot.label").count() == 20
    assert page.locator("#slices-1 .dot.suspect").count() == 2
    assert page.locator("#slices-1 .line.pending").count() == 2
    assert "c, log scale" in page.text_content("#slices-1")
    assert page.inner_text("tr.suspect td") == str(wild.id)
    assert page.inner_text("tr.pending td") == str(pending.id)

    page.click("#code-1 summary")
    study.amend(wild, 830)
    study.tell(pending, 2.37 * pending.point["T"] * pending.point["c"], wait=True)
    shown(page, "#progress-1", "Progress")
    assert page.locator("tr.suspect, tr.pending, .dot.suspect").count() == 0
    assert page.locator("#code-1 pre").first.is_visible()
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_names_and_notes_stay_text(page, url, make_study):
    study = make_study(4, title=f"<i>a</i>&study=b#{url[-9:-1]}", outputs={MARKUP: None, "other": None}, guesses=[])
    study.observe(POINT, {MARKUP: 830}, note=MARKUP, tags=[MARKUP], wait=True)
    page.goto(url)
    page.get_by_role("link", name=study.name).wait_for()
    assert page.locator("main img, main b, td i").count() == 0
    page.get_by_role("link", name=study.name).click()
    assert shown(page, "td.note", "bold") == f"{MARKUP} {MARKUP}"
    assert page.inner_text("h1") == study.name
    assert page.text_content(".leader mtext") == MARKUP
    assert page.locator("main img, main b, main script, h1 i").count() == 0
    assert page.title() == f"{study.name} · Lawseeker"
    page.get_by_role("link", name="other").click()
    shown(page, "#finding-1", "measured other")
    assert page.locator("#finding-1 .dot").count() == 4


def test_many_trials_are_paged_and_filtered(page, url, make_study):
    study = make_study()
    study.tell_many({"point": {"T": 300 + row / 20, "c": 1}, "value": row} for row in range(2050))
    study.retract(7)
    page.goto(f"{url}?study={study.name}")
    shown(page, "#trials", "Page 1 of 21")
    assert page.inner_text("#trials td") == "2050"
    page.get_by_role("link", name="oldest").click()
    shown(page, "#trials", "Page 21 of 21")
    assert page.locator("#trials tbody tr").count() == 50
    page.get_by_role("link", name="retracted (1)").click()
    shown(page, "#trials [aria-current]", "retracted")
    assert page.locator("#trials td:first-child").all_inner_texts() == ["7"]


def test_a_stopped_daemon_and_a_stopped_dashboard_are_explained(page, own_daemon, tmp_path):
    def fill(*notes):
        with own_daemon.client() as client:
            study = client.create_study("beam", {"x": (0, 1)}, round_steps=1)
            study.tell_many({"point": {"x": 0.5}, "value": 1, "note": note} for note in notes)

    with dashboard(own_daemon) as url:
        page.goto(url)
        shown(page, "#studies", "no studies yet")
        page.goto(f"{url}?study=beam")
        shown(page, "#problem", "beam")
        fill("first", "second")
        shown(page, "#labels", "2 labels")
        own_daemon.stop()
        assert "lawseeker serve" in shown(page, "#problem", "not answering")
        assert "second" in page.inner_text("#trials")

        own_daemon.data = tmp_path / "other data"
        own_daemon.start()
        fill("another")
        shown(page, "#labels", "1 label")
        assert page.locator("td.note").all_inner_texts() == ["another"]
        assert page.inner_text("#problem") == ""
    assert "lawseeker dashboard" in shown(page, "#problem", "dashboard has stopped")


@pytest.mark.parametrize("path", ["", "view", "report?study=x", "static/live.js"])
def test_nothing_is_served_without_the_token_or_under_another_host_name(url, path):
    root = url[: url.index("/", len("http://")) + 1]
    assert root.startswith("http://127.0.0.1:")
    for wrong in (root, url[:-2] + "/", url[:-1] + "x/", root + "%C3%A9/"):
        status, body, _ = fetch(wrong + path)
        assert (status, "token" in body) == (403, True)
    assert fetch(url + path, Host="elsewhere.test")[:2] == (400, "Invalid host header")
    assert fetch(url + path, "POST")[0] == 405


def test_looking_changes_nothing_and_an_unchanged_view_is_not_sent_again(url, make_study):
    study = make_study(3)
    before = study.status(wait=False)
    status, _, headers = fetch(f"{url}view?study={study.name}")
    assert status == 200
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert fetch(f"{url}view?study={study.name}", **{"X-Version": headers["X-Version"]})[0] == 204
    assert "seed 41" in fetch(f"{url}report?study={study.name}")[1]
    assert study.status(wait=False) == before


@pytest.mark.parametrize(("query", "cause"), [("page=many", "page"), ("output=%3Cb%3E", "&lt;b&gt;")])
def test_a_wrong_address_is_explained(url, make_study, query, cause):
    status, body, _ = fetch(f"{url}view?study={make_study().name}&{query}")
    assert (status, cause in body) == (400, True)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["dashboard", "--port", port])
    assert (result.exit_code, f"cannot use port {port}" in result.output) == (1, True)
