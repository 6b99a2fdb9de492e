"""Reports of a study and of a table, opened from disk."""

import csv
import json

import numpy as np
from click.testing import CliRunner

from lawseeker.cli import main


def run(*words, code=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def download(page, name):
    with page.expect_download() as started:
        page.click(f"a[download='{name}']")
    return started.value.path().read_text("utf-8-sig")


def test_a_report_holds_every_output_with_the_data_and_settings(page, client, make_study, tmp_path):
    study = make_study(12, outputs={"rate": "mol/s", "heat": "W"})
    study.observe({"T": 350, "c": 1}, {"rate": 830}, sigma={"rate": 8}, note="=1+1 <b>odd</b>")
    file = tmp_path / "report.html"
    assert json.loads(run("report", study.name, "--output", file, "--json").stdout)["file"] == str(file)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    assert requests == [file.as_uri()]
    assert page.locator("script, main b").count() == 0
    assert page.evaluate("getComputedStyle(document.querySelector('.split')).display") == "grid"
    assert page.locator("h2.output").all_inner_texts() == ["rate (mol/s)", "heat (W)"]
    assert [page.locator(f"#finding-{n} .dot").count() for n in (1, 2)] == [13, 12]
    assert "seed 41" in page.inner_text("#top")
    assert download(page, "data.csv") == run("export", study.name).stdout
    settings = json.loads(download(page, "settings.json"))
    assert client.create_study(f"{study.name}-again", **settings).definition == study.definition


def test_a_report_replaces_only_an_earlier_report(make_study, tmp_path):
    study, file = make_study(), tmp_path / "report.html"
    run("report", study.name, "--output", file)
    assert "no labels yet" in file.read_text()
    study.observe({"T": 350, "c": 1}, 830)
    run("report", study.name, "--output", file)
    assert "no labels yet" not in file.read_text()
    file.write_text("my notes")
    assert "not a report" in run("report", study.name, "--output", file, code=2).output
    assert file.read_text() == "my notes"
    assert "folder is missing" in run("report", study.name, "--output", tmp_path / "no" / "r.html", code=2).output


def test_a_fitted_table_has_the_same_views(page, tmp_path):
    rng = np.random.default_rng(0)
    lengths = rng.uniform(0.1, 2, 700)
    rows = np.column_stack([lengths, 2.006 * lengths**0.5 + rng.normal(0, 0.01, 700)])
    rows[650, 1] = 30
    table, file = tmp_path / "swing.csv", tmp_path / "swing.html"
    np.savetxt(table, rows, delimiter=",", header="length (m),period (s)", comments="")
    run("fit", table, "--seconds", 0.5, "--seed", 7, "--guess", "k*sqrt(length)", "--report", file, "--json")
    page.goto(file.as_uri())
    assert "seed 7" in page.inner_text("#top")
    assert "period (s)" in page.text_content("#slices-1")
    assert page.locator("#residuals-1 figure").count() == 3
    assert page.inner_text("tr.suspect td") == "652"
    assert "500 of 700" in page.inner_text("#trials")
    header, *data = csv.reader(download(page, "data.csv").splitlines())
    assert header == ["length (m)", "period (s)"]
    assert np.array_equal(np.array(data, float), rows)
