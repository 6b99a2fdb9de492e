"""Nothing is lost to restarts, kills, a full disk or lost workers."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from lawseeker.server.private import PrivateDaemon
from lawseeker.study.database import FILE_NAME
from lawseeker_client import BadRequest, StorageFailed

ROWS = [{"point": {"x": x}, "value": 3 * x**2} for x in (1.1, 1.7, 2.3, 3.9, 4.3)]


def test_random_kills_lose_and_double_nothing():
    command = [sys.executable, "-m", "benchmarks.service.kills", "--kills", "4", "--seed", "1"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.rstrip().endswith("| 0 | 0 |")


def test_a_restart_resumes_findings_and_rebuilds_damaged_ones(own_daemon):
    with own_daemon.client() as client:
        kept, damaged = (client.create_study(name, {"x": (1, 5)}, round_steps=2) for name in ("kept", "damaged"))
        for study in kept, damaged:
            study.tell_many(ROWS)
        best, pending = damaged.best(), kept.ask(owner="robot")
        before = kept.overview()
        assert own_daemon.stop(signal.SIGINT) == 0
        with closing(sqlite3.connect(own_daemon.data / FILE_NAME)) as store, store:
            store.execute("UPDATE checkpoints SET findings = substr(findings, 1, 200) WHERE study = 2")
        own_daemon.start()
        after = kept.overview(wait=False)
        assert (after.models, after.progress, after.status.current) == (before.models, before.progress, True)
        assert kept.ask(owner="robot") == pending
        assert damaged.models(wait=False) == []
        assert damaged.best().text == best.text
    assert "checkpoint_damaged" in own_daemon.log.read_text()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
def test_a_full_disk_gives_errors_until_there_is_room(own_daemon):
    with own_daemon.client() as client:
        study = client.create_study("full", {"x": (1, 5)}, round_steps=1)
        study.observe({"x": 1}, 1)
        room = resource.prlimit(own_daemon.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(own_daemon.pid, resource.RLIMIT_FSIZE, (1, room[1]))
        for rows in ROWS[:1], ROWS * 3000:
            with pytest.raises(StorageFailed, match="make room"):
                study.tell_many(rows)
        assert study.status(wait=False).labels == len(study.trials()) == 1
        with pytest.raises(BadRequest):  # a refusal needs no room, and is no sign that there is any
            study.tell_many([{"value": 1}] * 200)
        assert client.health().storage_error
        resource.prlimit(own_daemon.pid, resource.RLIMIT_FSIZE, room)
        assert study.observe({"x": 2}, 4).id == 2
        assert client.health().storage_error is None
        own_daemon.kill()
        own_daemon.start()
        assert [trial.value for trial in study.trials()] == [1, 4]


def test_a_dead_or_hung_worker_is_replaced_and_none_outlives_the_daemon(tmp_path, client, name):
    rehearsal = client.create_study(name, {"x": (1, 5)}, round_steps=1)  # no compilation may count as a hang below
    rehearsal.tell_many(ROWS[:3])
    rehearsal.ask()
    with PrivateDaemon(tmp_path, worker_timeout=4) as daemon, daemon.client() as client:
        study = client.create_study("lost", {"x": (1, 5)}, round_seconds=0.2, idle_seconds=0)
        study.tell_many(ROWS[:1])
        study.status()
        for labels, accident in enumerate((signal.SIGKILL, signal.SIGSTOP), start=2):
            searcher = client.health().worker_pids[0]
            os.kill(searcher, accident)
            study.tell_many(ROWS[labels - 1 : labels])
            assert study.overview().progress[-1].labels == labels
            assert searcher not in client.health().worker_pids
        workers = [psutil.Process(pid) for pid in client.health().worker_pids]
        daemon.kill()
    for worker in workers:
        _await_end(worker)


def _await_end(process):
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    for _ in range(600):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.1)
    pytest.fail("a worker outlived the daemon")
