"""`lawseeker run`, with small Python programs as simulators."""

import signal
import subprocess
import sys

PYTHON = (sys.executable, "-IS", "-c")
BY_TRIAL = """
import sys, time
trial = int(sys.argv[1])
print("starting")
if trial == 1: sys.exit("mesh is broken")
if trial == 2: time.sleep(1000)
print(["", "", "", "infeasible", "nan", "-1.5D+00", "y = 2, T=350", '{"y": 3, "steps": 9}'][trial])
"""


def test_each_outcome_becomes_a_label_or_a_failure(cli, make_study):
    study = make_study()
    options = ("--jobs", 7, "--trials", 7, "--timeout", 3)
    cli.process("run", study.name, *options, "--", *PYTHON, BY_TRIAL, "{trial}", "{T}", "{c}")
    trials = study.trials()
    assert [trial.state for trial in trials[:4]] == ["failed", "failed", "infeasible", "failed"]
    assert [trial.note for trial in trials[:2]] == ["exit code 1: mesh is broken", "no result within 3 s"]
    assert [trial.value for trial in trials[4:]] == [-1.5, 2, 3]
    assert trials[5].point["T"] == 350


def test_named_outputs_are_read_as_programs_print_them(cli, make_study):
    study = make_study(outputs=["a", "b"], budget=4)
    lines = ["a=1.5D+00,b=-2d1", "a=1 b=nan", '{"a": NaN, "b": 2}', "a=3,14"]
    program = f"import sys; print({lines}[int(sys.argv[1]) - 1])"
    command = ("run", study.name, "--jobs", 4, "--trials", 4, "--", *PYTHON, program, "{trial}", "{T}", "{c}")
    cli.process(*command)
    assert [trial.values for trial in study.trials()] == [{"a": 1.5, "b": -20}, {"a": 1}, {"b": 2}, {}]
    study.pause()
    assert "paused" in cli.process(*command, code=4).stderr


def test_arguments_arrive_exactly_and_the_budget_is_used_up(cli, make_study):
    study = make_study({"x": (0, 1), "n": (1, 99, "integer")}, budget=3)
    program = "import sys; assert sys.argv[3] == '$HOME; {z}'; print(float(sys.argv[1][2:]) * int(sys.argv[2]))"
    cli.process("run", study.name, "--jobs", 2, "--", *PYTHON, program, "x={x}", "{n}", "$HOME; {z}")
    assert [trial.value for trial in study.trials()] == [t.point["x"] * t.point["n"] for t in study.trials()]
    assert study.status(wait=False).labels == 3


def test_a_wrong_command_is_given_up(cli, make_study):
    study = make_study()
    assert "has no {c}" in cli.process("run", study.name, "--", *PYTHON, "{T}", code=2).stderr
    assert "no program" in cli.process("run", study.name, "--", "./absent", "{T}", "{c}", code=2).stderr
    assert (
        "2 trials failed" in cli.process("run", study.name, "--failures", 2, "--", *PYTHON, "", "{T}{c}", code=1).stderr
    )


def test_termination_ends_the_programs_and_fails_their_trials(cli, make_study):
    study = make_study()
    program = f"import os, time; os.kill(os.getppid(), {signal.SIGTERM:d}); time.sleep(1000)"
    process = subprocess.run(cli.line("run", study.name, "--", *PYTHON, program, "{T}", "{c}"), timeout=200)
    assert process.returncode == 130
    assert [(trial.state, trial.note) for trial in study.trials()] == [("failed", "interrupted")]
