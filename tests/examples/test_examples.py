"""Each example runs as its reader would run it, and finds what it should."""

import math
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
DOSES = {"LS-101": 12, "LS-102": 150, "LS-103": 2400}  # the EC50s with which plate1.csv was simulated


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a program with this checkout's `lawseeker` and this `python` on its path."""
    for name, arguments in (("lawseeker", "-m lawseeker"), ("python", "")):
        (tmp_path / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n')
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def run_program(*words):
        result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=280)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run_program


def last_formula(output, **point):
    return eval(output.splitlines()[-1].split("=")[-1], vars(math) | point)


def test_study_file(daemon, client, run):
    run("lawseeker", "create", EXAMPLES / "reactor.toml")
    point = client.study("reactor").ask().point
    assert point["T"] + 20 * point["c"] <= 420 and point["stirring"] in (200, 400, 800)


def test_lab_script(daemon, run):
    expected = re.search(r"expect ([\d.]+)", run("python", EXAMPLES / "lab_script.py"))
    assert float(expected[1]) == pytest.approx(21, rel=0.1)


def test_simulator(daemon, run):
    found = last_formula(run("python", EXAMPLES / "simulator.py"), level=2, tank=1, hole=0.01)
    assert found == pytest.approx(1e4 * (math.sqrt(2) - 1) * math.sqrt(2 / 9.81))


def test_async_instruments(daemon, client, run):
    assert last_formula(run("python", EXAMPLES / "async_instruments.py"), voltage=12, resistance=48) == pytest.approx(3)
    trials = client.study("heater").trials()
    assert {trial.owner for trial in trials} == {"meter-1", "meter-2", "meter-3"}


def test_shell_loop(daemon, run):
    if not shutil.which("jq"):
        pytest.skip("jq is not installed")
    assert last_formula(run(EXAMPLES / "shell_loop.sh"), radius=2, density=3) == pytest.approx(12 * math.pi)


def test_node_client(daemon, run, tmp_path):
    if not (shutil.which("node") and shutil.which("npm")):
        pytest.skip("Node.js and npm are not installed")
    shutil.copytree(EXAMPLES / "node", tmp_path, ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True)
    run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts")
    assert last_formula(run("node", "spring.js"), stiffness=200, mass=2) == pytest.approx(5 / math.pi)


def test_simulator_tutorial(daemon, client, run, tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorials/simulator.md").read_text(), re.DOTALL)
    shown = run("sh", "-ec", "".join(blocks).replace("--tolerance 1%", "--tolerance 1% --round-seconds 0.7"))
    assert client.study("pipe").status().verdict == "within_tolerance"
    assert "It holds only for" in (tmp_path / "friction.py").read_text()
    assert float(re.search(r"Off by under (.+?)% at 95%", shown)[1]) < 2


def test_dose_response_tutorial(daemon, client, run, tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorials/dose-response.md").read_text(), re.DOTALL)
    shown = run("sh", "-ec", "".join(blocks).replace("--report", "--seconds 1 --report"))
    assert "EC50[LS-103]" in shown and "compound = LS-102" in (tmp_path / "potency.html").read_text()
    found = {each.level: each for each in client.study("potency").best().parameters if each.name == "EC50"}
    assert all(found[level].low < truth < found[level].high for level, truth in DOSES.items())
    plate = (tmp_path / "plate2.csv").read_text(encoding="utf-8-sig").splitlines()
    assert len(plate) == 25 and {line.split(",")[2] for line in plate[1:]} == set(DOSES)
    (tmp_path / "plate2.csv").write_text("\n".join([plate[0], *(line.replace(",,", ",50,", 1) for line in plate[1:])]))
    for expected in ("Imported 24 rows", "Imported 0 rows"):
        assert expected in run("lawseeker", "import", "potency", "plate2.csv")


def test_two_robots_and_a_person(run):
    day = run("python", EXAMPLES / "shared_lab.py")
    assert "clogged tip" in day and "is infeasible" in day and "T=310:340" in day
    before, after = re.search(r"The robot had (\[.+\]), and has (\[.+\])", day).groups()
    assert before == after
    assert "Converged" in day.splitlines()[-2]
    assert last_formula(day, dye=0.5, salt=0.2, T=300) == pytest.approx(2.5)
