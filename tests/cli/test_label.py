"""The manual loop."""

import os
import select
import subprocess

import pytest

from lawseeker_client import StorageFailed, Study


def test_records_what_is_typed_at_the_point_that_is_shown(cli, make_study):
    study = make_study()
    typed = "abc\n\nT = 350\n2,5 +- 0.1 # cloudy\ns\ni\nq\n"
    screen = cli("label", study.name, "--tag", "monday", typed=typed).output
    told, *others = study.trials()
    assert "'abc' is not a number" in screen and f"c = {told.point['c']!r}\n" in screen
    assert (told.point["T"], told.value, told.sigmas, told.note, told.tags) == (
        350,
        2.5,
        {"y": 0.1},
        "cloudy",
        ["monday"],
    )
    assert [trial.state for trial in others] == ["failed", "infeasible", "pending"]
    assert f"Trial {others[-1].id}" in cli("label", study.name, typed="").stdout
    assert len(study.trials()) == 4


def test_units_and_notes_go_with_inputs_and_values(cli, make_study):
    study = make_study(outputs={"y": "s"})
    typed = "T = 350 K, c=1 # drifted\n2 ms\n2 s +- 0.1 s\n9 # smudged\nu\n3\nT=399 # boils\ni\nq\n"
    screen = cli("label", study.name, typed=typed).output
    first, second, third, _ = study.trials()
    assert "'2 ms' is not a number" in screen and "Took back y = 9 s" in screen
    assert (first.point, first.value, first.sigmas, first.note) == ({"T": 350, "c": 1}, 2, {"y": 0.1}, "drifted")
    assert (second.value, second.note) == (3, "")
    assert (third.state, third.point["T"], third.note) == ("infeasible", 399, "boils")


def test_undo_goes_back_through_the_answers(cli, make_study):
    study = make_study()
    screen = cli("label", study.name, typed="u\n314\ni\nu\nu\n3.14\n5\n6\nq\n").output
    assert "Nothing to undo" in screen
    assert [trial.value for trial in study.trials()] == [3.14, 5, 6, None]


def test_the_last_label_of_a_budget_can_be_undone(cli, make_study):
    study = make_study(budget=1)
    assert "The study is done" in cli("label", study.name, typed="314\nu\n3.14\n\n").stdout
    assert [trial.value for trial in study.trials()] == [3.14]


def test_asks_for_observed_inputs_and_each_output(cli, make_study):
    study = make_study({"x": (0, 1), "h": {"low": 0, "high": 100, "controlled": False}}, outputs=["a", "b"])
    cli("label", study.name, typed="45\n-\n-\n-\n-7\nq\n")
    assert (study.trials()[0].point["h"], study.trials()[0].values) == (45, {"b": -7})


def test_a_value_that_cannot_be_saved_is_kept(cli, make_study, monkeypatch):
    def full_disk(*arguments, **options):
        raise StorageFailed("the disk is full")

    study = make_study()
    with monkeypatch.context() as patch:
        patch.setattr(Study, "tell", full_disk)
        complaints = cli("label", study.name, typed="2.5 +- 0.1\n\nq\n", code=3).stderr
    assert complaints.count("the disk is full") == 2
    cli(*complaints.split("later: lawseeker ")[1].split())
    assert (study.trials()[0].value, study.trials()[0].sigmas) == (2.5, {"y": 0.1})


def test_on_a_terminal_ctrl_d_quits_and_keeps_the_label(cli, make_study):
    pty = pytest.importorskip("pty")
    study = make_study()
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(cli.line("label", study.name), stdin=terminal, stdout=terminal, stderr=terminal)

    def await_text(text):
        screen = b""
        while text not in screen:
            assert select.select([keyboard], [], [], 200)[0], screen
            screen += os.read(keyboard, 4096)

    try:
        await_text(b"y: ")
        os.write(keyboard, b"1.55\x7f\r")
        await_text(b"y: ")
        os.write(keyboard, b"\x04")
        await_text(b"has 1 label")
        assert process.wait() == 0
    finally:
        process.kill()
        os.close(keyboard)
        os.close(terminal)
    assert study.trials()[0].value == 1.5
