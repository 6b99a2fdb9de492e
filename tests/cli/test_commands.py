"""The commands that make one call each, against a real daemon."""

import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from lawseeker.cli import main
from lawseeker_client.cli import main as client_alone

QUICK = ("--round-seconds", 0.02, "--idle-seconds", 0)


def every_command(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield command
        if isinstance(command, click.Group):
            yield from every_command(command)


def test_every_command_has_an_example():
    assert [command.name for command in every_command(main) if "Example" not in command.help] == []


def test_help_loads_no_heavy_library(cli):
    listing = subprocess.run(
        [sys.executable, "-X", "importtime", *cli.line("--help")[1:]], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in listing.stderr.splitlines()}
    assert "label" in listing.stdout and "click" in imported
    assert not imported & {"numpy", "numba", "scipy", "sympy", "pint", "openpyxl", "plotly", "asyncio"}


def test_create_from_flags_and_from_a_file_give_one_study(cli, daemon, name, tmp_path):
    ranges = ["T=300:400:step=5:unit=K", "c=0.01:2:log", "n=1:8:integer", "v=1,2,5", "h=20:80:observed"]
    flags = [word for text in ranges for word in ("--variable", text)]
    created = cli("create", name, *flags, "--measure", "rate:unit=mol/s", "--constraint", "c <= n", *QUICK)
    assert all(text in created.stdout for text in ranges)
    file = tmp_path / f"{name}.toml"
    file.write_text(
        'constraints = ["c <= n"]\n[variables]\nT = {low = 300, high = 400, step = 5, unit = "K"}\n'
        'c = [0.01, 2, "log"]\nn = [1, 8, "integer"]\nv = {values = [1, 2, 5]}\n'
        'h = {low = 20, high = 80, controlled = false}\n[outputs]\nrate = {unit = "mol/s"}'
    )
    assert cli.json("create", file, *QUICK) == cli.json("show", name)
    assert "seed" in cli("create", file, *QUICK, "--seed", 5, code=1).stderr
    assert name in cli("list").stdout


@pytest.mark.parametrize(
    ("variable", "code", "complaint"),
    [("T", 2, "'='"), ("T=5", 2, "range such as"), ("T=1:2:lg", 2, "'lg'"), ("T=2:1", 1, "below the high bound")],
)
def test_create_names_what_is_wrong_with_a_range(cli, client, name, variable, code, complaint):
    assert complaint in cli("create", name, "--variable", variable, code=code).stderr
    assert name not in [status.study for status in client.studies()]


def test_a_label_from_ask_to_retraction(cli, make_study):
    study = make_study()
    trial = cli.json("ask", study.name, "--fixed", "c=0.5", "--owner", "me")
    assert f"T = {trial['point']['T']!r} K, c = 0.5" in cli("ask", study.name, "--owner", "me").stdout
    told = cli.json("tell", study.name, trial["id"], "-1.5e-3", "T=350", "--sigma", "0,1", "--tag", "a")
    assert (told["value"], told["point"], told["sigmas"]) == (-0.0015, {"T": 350, "c": 0.5}, {"y": 0.1})
    assert "amend" in cli("tell", study.name, trial["id"], 2, code=1).stderr
    assert cli.json("amend", study.name, trial["id"], -2)["value"] == -2
    assert cli.json("amend", study.name, "--tagged", "a", "--scale", 10)[0]["value"] == -20
    cli("retract", study.name, "--tagged", "a", "--note", "bad \x1b[31mbuffer")
    history = cli("history", study.name, trial["id"]).stdout
    assert "retracted" in history.splitlines()[-1] and "bad  [31mbuffer" in history
    assert cli.json("status", study.name, "--no-wait")["labels"] == 0


@pytest.mark.parametrize("value", ["nan", "abc", "1,234", "z=1"])
def test_tell_refuses_what_is_not_clearly_a_value(cli, make_study, value):
    study = make_study()
    assert value.split("=")[0] in cli("tell", study.name, study.ask().id, value, code=2).stderr
    assert study.status(wait=False).labels == 0


def test_several_outputs_are_told_by_name(cli, make_study):
    study = make_study(outputs=["rate", "purity"])
    assert "say which output" in cli("observe", study.name, "T=1", "c=1", 5, code=2).stderr
    assert cli.json("observe", study.name, "T=1", "c=1", "purity=5")["values"] == {"purity": 5}
    assert cli.json("tell", study.name, 1, "rate=2", "--sigma", 0.1)["sigmas"] == {"rate": 0.1}
    assert cli.json("amend", study.name, 1, "purity=-")["values"] == {"rate": 2}


def test_batches_pools_and_failures(cli, make_study, tmp_path):
    study = make_study()
    plate = cli.json("ask", study.name, "--batch", 4, "--replicates", 2, "--shared", "T")
    assert [len({trial["point"][name] for trial in plate}) for name in ("T", "c")] == [1, 2]
    cli("fail", study.name, plate[0]["id"], "--infeasible")
    assert [trial["id"] for trial in cli.json("trials", study.name, "--state", "infeasible")] == [plate[0]["id"]]
    (tmp_path / "stock.csv").write_text("Stock\nbottle;C;T (K)\nA;0,5;310\n")
    assert cli("ask", study.name, "--pool", tmp_path / "stock.csv").stdout.split()[-3:] == ["310", "0.5", "3"]
    (tmp_path / "stock.csv").write_text("c,T\n\n1.5,320\n")
    cli("ask", study.name, "--pool", tmp_path / "stock.csv", "--output", tmp_path / "list.csv")
    assert (tmp_path / "list.csv").read_text().endswith(",row 3 of stock.csv\n")


def test_a_point_is_worth_measuring_once(cli, make_study):
    study = make_study()
    assert cli.json("offer", study.name, "T=399", "c=1.9")["state"] == "pending"
    assert cli.json("offer", study.name, "T=399", "c=1.9") is None


def test_steering_and_its_exit_codes(cli, make_study):
    study = make_study(constraints=["c <= 1"])
    changed = cli.json("update", study.name, "--variable", "T=310:320", "--budget", 1, "--no-constraints")
    assert (changed["variables"]["T"]["low"], changed["variables"]["T"]["unit"], changed["constraints"]) == (
        310,
        "K",
        [],
    )
    cli("ask", study.name)
    assert "budget" in cli("ask", study.name, code=4).stderr
    cli("update", study.name, "--no-budget")
    assert cli.json("guess", study.name, "-a*T")["guesses"] == {"y": ["-a*T"]}
    cli("pause", study.name)
    cli("ask", study.name, code=4)
    cli("archive", study.name)
    assert study.name not in cli("list").stdout and study.name in cli("list", "--archived").stdout
    cli("resume", study.name)
    cli("ask", study.name)


def test_results_of_a_study_with_a_law(cli, make_study):
    study = make_study(round_seconds=2, goal="maximize")
    points = [(310.5, 0.3), (333.1, 1.7), (391.9, 0.9), (352.3, 1.1), (371.7, 0.2), (305.3, 1.9)]
    study.tell_many({"point": {"T": T, "c": c}, "value": 3 * c / T} for T, c in points)
    best = cli.json("best", study.name)
    assert eval(best["formula"], {"T": 350, "c": 0.7}) == pytest.approx(0.006)
    assert cli("best", study.name).stdout == f"y = {best['text']}\n"
    assert best["text"] in cli("models", study.name).stdout.splitlines()[1]
    assert best["text"] in cli("status", study.name).stdout
    assert cli("formula", study.name).stdout == best["formula"] + "\n"
    assert "double" in cli("formula", study.name, "--as", "C").stdout
    assert "latex" in cli("formula", study.name, "--as", "cobol", code=2).stderr
    assert cli.json("predict", study.name, "T=350", "c=0.7")["value"] == pytest.approx(0.006)
    inside = cli("predict", study.name, "T=350", "c=0.7")
    assert "0.006" in inside.stdout and not inside.stderr
    assert "range of T," in cli("predict", study.name, "T=35", "c=0.7").stderr
    assert cli.json("optimum", study.name)["point"] == pytest.approx({"T": 300, "c": 2}, rel=0.02)
    assert "95% interval" in cli("optimum", study.name).stdout


def test_the_client_alone_says_where_the_other_commands_are():
    lacking = set(main.list_commands(None)) - set(client_alone.list_commands(None))
    assert "serve" in lacking
    for command in lacking:
        result = CliRunner().invoke(client_alone, [command])
        assert result.exit_code == 2 and "pip install ." in result.stderr


def test_the_version_is_the_installed_one(cli, tmp_path, monkeypatch):
    (tmp_path / "lawseeker-7.7.dist-info").mkdir()
    (tmp_path / "lawseeker-7.7.dist-info/METADATA").write_text("Name: lawseeker\nVersion: 7.7\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert cli("--version").stdout == "lawseeker 7.7\n"


def test_slips_of_the_hand_are_named(cli, make_study):
    study = make_study()
    assert "Did you mean 'status'" in cli("staus", code=2).stderr
    assert cli("trials", study.name).stdout == "No trials yet.\n"
    trial = study.ask().id
    for words in (("tell", study.name, trial), ("amend", study.name, trial), ("observe", study.name, "T=1", "c=1")):
        for slip in ("--sgima", "--sgima=1"):
            complaint = cli(*words, -5, slip, code=2).stderr
            assert "No such option" in complaint and "--sigma" in complaint
    assert study.status().labels == 0
    assert "not as the variable T" in cli("guess", study.name, "a*t*c").stderr
    assert "rate:unit=" in cli("create", "slip", "--variable", "x=0:1", "--measure", "y:units=m", code=2).stderr
    assert "give c too" in cli("predict", study.name, "T=350", code=2).stderr
