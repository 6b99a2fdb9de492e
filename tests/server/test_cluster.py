"""Islands on a real Dask cluster."""

import contextlib
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lawseeker.server.private import PrivateDaemon

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


def test_a_round_survives_a_cluster_worker_that_dies_or_hangs(tmp_path, client, name):
    noise = random.Random(0)
    rows = [{"point": {"x": noise.random()}, "value": noise.random()} for _ in range(20)]
    rehearsal = client.create_study(name, {"x": (0, 1)}, round_steps=1)  # no compilation may count as a hang below
    rehearsal.tell_many(rows)
    rehearsal.ask()
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **LOOPBACK) as cluster,
        distributed.Client(cluster, set_as_default=False) as dask,
        PrivateDaemon(
            tmp_path / "daemon", scheduler=cluster.scheduler_address, workers=None, worker_timeout=4
        ) as daemon,
        daemon.client() as client,
        ThreadPoolExecutor(1) as caller,
    ):
        pids = dask.run(os.getpid)
        study = client.create_study("cluster", {"x": (0, 1)}, round_seconds=0.3, idle_seconds=0)
        while client.health().ready_workers < 2:
            time.sleep(0.05)
        doomed, survivor = pids.values()
        for pid in doomed, survivor:
            os.kill(pid, signal.SIGSTOP)  # so that the round is certain to be under way at the kill
        try:
            study.tell_many(rows)
            status = caller.submit(study.status)
            while sum(map(len, dask.processing().values())) < 2 and not status.done():
                time.sleep(0.01)
            assert not status.done()
        finally:
            os.kill(doomed, signal.SIGKILL)
            os.kill(survivor, signal.SIGCONT)
        assert status.result().current and status.result().candidates > 0
        assert client.health().workers == 2 and study.models()

        dask.wait_for_workers(2)
        hung = next(address for address, pid in pids.items() if pid == survivor)
        os.kill(survivor, signal.SIGSTOP)
        try:
            study.tell_many(rows)
            assert study.status().current and hung not in dask.nthreads()
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.kill(survivor, signal.SIGKILL)


def test_a_connection_that_dask_gave_up_is_made_again():
    from lawseeker.server.cluster import Cluster  # needs Dask

    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as local,
        contextlib.closing(Cluster(local.scheduler_address)) as cluster,
    ):
        cluster.client().close()
        assert cluster.client().processing() == {}
