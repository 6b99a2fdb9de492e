"""The store's file: its format, and copies of it."""

import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from lawseeker.server.config import SetupError
from lawseeker.server.private import PrivateDaemon
from lawseeker.study import views
from lawseeker.study.database import FILE_NAME, FORMAT, backup, connect
from lawseeker.study.store import Selection, Store
from lawseeker.study.study import Study
from lawseeker_client import StorageFailed

FIXTURES = Path(__file__).parent / "stores"


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_store_of_each_format_is_read(tmp_path, format):
    shutil.copy(FIXTURES / f"format-{format}.sqlite", tmp_path / FILE_NAME)
    with closing(Store(tmp_path)) as store:
        (header,) = store.headers()
        study = Study.load(store, header)
        trials = views.trials(study, store.records(header.id, Selection()))
        history = [(action, record.values) for _, action, record in store.history(header.id, 2)]
    assert (header.name, header.original.variables["T"].high, header.definition.variables["T"].high) == (
        "kinetics",
        400,
        380,
    )
    assert [trial.state for trial in trials] == ["labelled", "labelled", "retracted", "infeasible", "pending"]
    assert (trials[0].values, trials[0].sigmas, trials[0].tags) == (
        {"rate": 1.5, "purity": 0.9},
        {"rate": 0.1},
        ["plate=1"],
    )
    assert history == [("ask", {}), ("tell", {"rate": 314}), ("amend", {"rate": 3.14})]
    assert study.pending[5].owner == "robot"


def test_commits_survive_a_loss_of_power(tmp_path):
    with closing(connect(tmp_path / FILE_NAME)) as connection:
        settings = [
            connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous", "fullfsync")
        ]
    assert settings == ["wal", 2, 1]


@pytest.mark.parametrize(
    ("pragma", "cause"), [(f"user_version = {FORMAT + 1}", "upgrade"), ("application_id = 7", "not a Lawseeker")]
)
def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path, pragma, cause):
    path = Path(shutil.copy(FIXTURES / "format-1.sqlite", tmp_path / FILE_NAME))
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA {pragma}")
    before = path.read_bytes()
    with pytest.raises(StorageFailed, match=cause):
        Store(tmp_path)
    assert path.read_bytes() == before


def test_a_damaged_trial_is_refused_with_advice(tmp_path):
    (tmp_path / "data").mkdir()
    path = shutil.copy(FIXTURES / "format-1.sqlite", tmp_path / "data" / FILE_NAME)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE trials SET record = substr(record, 1, 20) WHERE id = 2")
    with pytest.raises(SetupError, match="Restore it from a backup"):
        PrivateDaemon(tmp_path).start()


def test_a_backup_of_a_live_store_has_every_acknowledged_label(daemon, client, name, tmp_path):
    client.create_study(name, {"x": (0, 1)}, round_steps=1).observe({"x": 0.5}, 42)
    backup(daemon.data, tmp_path / FILE_NAME)
    assert stat.S_IMODE((tmp_path / FILE_NAME).stat().st_mode) == 0o600
    with pytest.raises(StorageFailed, match="exists"):
        backup(daemon.data, tmp_path / FILE_NAME)
    with closing(Store(tmp_path)) as copy:
        (header,) = [header for header in copy.headers() if header.name == name]
        assert copy.record(header.id, 1).values == {"y": 42}


def test_a_released_study_keeps_its_findings_and_goes_on(tmp_path):
    """Its variables bear names that have since become functions, and its script left the operators out."""
    (tmp_path / "data").mkdir()
    shutil.copy(FIXTURES / "format-1-searched.sqlite", tmp_path / "data" / FILE_NAME)
    variables, point = {"abs": (1, 2), "max": (1, 3), "sinh": (1, 4), "block": (1, 5)}, [1.5, 2.0, 3.0, 4.0]
    with PrivateDaemon(tmp_path) as daemon, daemon.client() as client:
        study = client.create_study("plate", variables, round_steps=3, guesses=["k*abs*max"])
        assert study.status(wait=False).converged and "erf" in study.definition["operators"]
        assert study.predict([point])[0].value == pytest.approx(6.5)
        assert "double sinh_" in study.exports()["c"]
        study.observe(dict(zip(variables, point, strict=True)), 6.5)
        assert eval(study.best().formula, dict(zip(variables, point, strict=True))) == pytest.approx(6.5)
        assert study.ask().point.keys() == variables.keys()


def test_a_released_guess_keeps_its_meaning(tmp_path):
    path = shutil.copy(FIXTURES / "format-1-searched.sqlite", tmp_path / FILE_NAME)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(
            "UPDATE studies SET definition = replace(definition, 'k*abs*max', 'k*abs*exp(k_2*abs)/e + k')"
        )
    with closing(Store(tmp_path)) as store:
        assert store.headers()[0].definition.guesses == {"y": ["k*abs*exp(k_2*abs)/exp(1) + k_3"]}
