"""The commands that need the engine or look after the daemon."""

import math
import re
import signal
import sqlite3
import subprocess

import pytest


def test_fit_gives_a_formula_in_names_made_from_the_headers(cli, tmp_path):
    rows = [(0.31 * n + 0.2, 1.7 * math.cos(n) + 3) for n in range(12)]
    lines = [
        f"run {n};{flow!r};{wave!r};{2.5 * flow / wave!r}".replace(".", ",") for n, (flow, wave) in enumerate(rows)
    ]
    (tmp_path / "runs.csv").write_text("\n".join(["Runs", "name;Flow rate (L/s);exp;Yield", *lines]))
    found = cli.json("fit", tmp_path / "runs.csv", "--seconds", 2)
    assert eval(found["formula"], {"Flow_rate": 3.0, "exp_": 4.0}) == pytest.approx(1.875)
    assert (found["target"], found["rows"]) == ("Yield", 12)
    printed = cli("fit", tmp_path / "runs.csv", "--target", "flow rate", "--seconds", 0.1).stdout
    assert "Flow_rate =" in printed and "100%" not in printed and " 0%" not in printed
    assert "cannot read" in cli("fit", tmp_path / "runs.csv", "--guess", "a*(", code=1).stderr


def test_demo_finds_the_law_of_its_simulator(cli):
    from lawseeker.cli.orbit import orbital_period

    formula = re.findall(r"period = (.*)", cli.process("demo").stdout)[-1]
    point = {"distance": 3e11, "star": 2e30, "companion": 7e29}
    assert eval(formula, vars(math) | point) == pytest.approx(orbital_period(**point), rel=1e-4)


def test_serve_with_keys_health_and_backup(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LAWSEEKER_KEYS", str(tmp_path / "keys"))
    data, key = tmp_path / "data", tmp_path / "robot.key"
    serve = cli.line("serve", "--data", data, "--bind", "tcp://127.0.0.1:*", "--workers", 1)
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            address = daemon.stdout.readline().split()[-1]
            assert "1 ready" in cli("health", "--address", address).stdout
            cli("keys", "add", "robot", "--output", key, "--address", address)
            assert "robot" in cli("keys", "list").stdout
            assert cli.json("list", "--address", address, "--key-file", key) == []
            cli("keys", "revoke", "robot")
            assert "key" in cli("list", "--address", address, "--key-file", key, code=3).stderr
            cli("backup", tmp_path / "copy.sqlite", "--data", data)
            assert sqlite3.connect(tmp_path / "copy.sqlite").execute("pragma user_version").fetchone()[0] > 0
            assert str(data) in cli.process(*serve[3:], code=1).stderr
        finally:
            daemon.send_signal(signal.SIGTERM)
        assert "lawseeker create" in daemon.stdout.read()
    assert daemon.returncode == 0
    assert "lawseeker serve" in cli("health", "--address", address, code=3).stderr
