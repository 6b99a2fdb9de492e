"""Tolerances, limits and set points on the command line."""

import math

import pytest


def test_flags_set_and_clear_tolerances_limits_and_bounds(cli, client, name):
    flags = ["--measure", "gain:unit=%:low=0:high=100", "--measure", "waste:absolute_tolerance=0.2"]
    flags += ["--tolerance", "2%", "--goal", "80", "--limit", "waste < 5"]
    made = cli.json("create", name, "--variable", "x=1:2", *flags)
    assert (made["tolerance"], made["goal"], made["limits"]) == (0.02, 80, ["waste < 5"])
    assert "gain:unit=%:low=0:high=100" in cli("show", name).stdout
    changed = cli.json("update", name, "--measure", "gain:high=90", "--no-tolerance", "--no-limits")
    assert (changed["tolerance"], changed["limits"]) == (None, [])
    assert [changed["outputs"]["gain"][key] for key in ("unit", "low", "high")] == ["%", 0, 90]
    assert changed["outputs"]["waste"]["absolute_tolerance"] == 0.2


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        (["--tolerance", "5"], 1, "0.01 for 1%"),
        (["--tolerance", "tight"], 2, "tight"),
        (["--goal", "biggest"], 2, "not one of discover, minimize and maximize"),
        (["--limit", "y < 1"], 1, "limits need a goal"),
    ],
)
def test_a_bad_flag_names_its_cause(cli, client, name, flags, code, cause):
    assert cause in cli("create", name, "--variable", "x=1:2", *flags, code=code).stderr


def test_label_stops_at_a_set_point_unless_told_to_keep_going(cli, make_study):
    study = make_study(goal=7.0)
    assert "meets the set point" in cli("label", study.name, typed="3\n7\n\n").stdout
    cli("label", study.name, "--keep-going", typed="4\n5\nq\n")
    assert study.status().labels == 4


def test_a_table_is_fitted_to_a_tolerance_and_reported_with_its_error(cli, tmp_path):
    table, report = tmp_path / "table.csv", tmp_path / "report.html"
    table.write_text("x,y\n" + "".join(f"{n / 7},{math.gamma(n / 7)}\n" for n in range(3, 50)))
    shown = cli("fit", table, "--tolerance", "1%", "--seconds", 2, "--report", report).stdout
    assert "Within tolerance" in shown and "held-out rows" in shown
    assert "pproximation error" in report.read_text()
