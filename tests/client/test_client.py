"""The client's own behaviour: waiting, retrying, and the asynchronous twin."""

import asyncio
import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
import pytest

from lawseeker_client import AsyncClient, AsyncStudy, BadRequest, Client, Study, UnknownTrial, Unreachable


def test_the_client_imports_nothing_heavy():
    script = "import sys, lawseeker_client; print({'numpy', 'msgspec', 'asyncio', 'lawseeker'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_with_no_daemon_it_says_how_to_start_one(tmp_path):
    with Client(f"ipc://{tmp_path}/none", timeout=0.1) as client, pytest.raises(Unreachable, match="lawseeker serve"):
        client.studies()
    with pytest.raises(BadRequest, match="closed"):
        client.studies()
    with pytest.raises(BadRequest, match="tcp://"):
        Client("5577")


def test_a_long_round_is_not_taken_for_a_dead_daemon(daemon, name):
    with daemon.client(retry_seconds=2) as client, ThreadPoolExecutor(1) as caller:
        study = client.create_study(name, {"x": (0, 1)}, round_steps=1)
        study.observe({"x": 0}, 1)
        searcher = psutil.Process(client.health().worker_pids[0])
        searcher.suspend()
        try:
            status = caller.submit(study.status)
            assert study.ask(wait=False).id == 2
            with pytest.raises(TimeoutError):
                status.result(timeout=3.5)
        finally:
            searcher.resume()
        assert status.result().current


def test_a_stuck_daemon_is_given_up_on(daemon):
    with daemon.client(retry_seconds=0.1) as client:
        client.health()
        process = psutil.Process(daemon.pid)
        process.suspend()
        try:
            with pytest.raises(Unreachable):
                client.health()
        finally:
            process.resume()


def test_both_clients_have_the_same_calls():
    for blocking, awaiting in (Client, AsyncClient), (Study, AsyncStudy):
        for name, method in vars(awaiting).items():
            if inspect.isfunction(method) and not name.startswith("_"):
                assert inspect.signature(getattr(blocking, name)).parameters == inspect.signature(method).parameters


def test_tasks_share_one_asynchronous_client(daemon, name):
    async def run():
        async with AsyncClient() as client:
            study = await client.create_study(name, {"x": (1, 5)}, round_steps=2)

            async def measure(trial):
                await study.tell(trial, 2 * trial.point["x"])

            await asyncio.gather(*map(measure, await study.ask_batch(6)))
            return await study.predict(pd.DataFrame({"x": [10, 20]}))

    assert [each.value for each in asyncio.run(run())] == pytest.approx([20, 40])


def test_a_trial_of_another_study_is_refused(client, name):
    ours, theirs = (client.create_study(name + end, {"x": (0, 1)}, round_steps=1) for end in "ab")
    own, foreign = ours.ask(), theirs.ask()
    assert own.id == foreign.id and len({own, foreign}) == 2
    calls = [
        lambda trial: ours.tell(trial, 1),
        lambda trial: ours.tell_many([{"trial": trial, "value": 1}]),
        lambda trial: ours.amend(trial, 1),
        ours.retract,
        ours.fail,
        ours.history,
    ]
    for call in calls:
        with pytest.raises(UnknownTrial, match=theirs.name):
            call(foreign)
    assert ours.trials() == [own]


def test_an_array_in_place_of_a_number_is_named(client, name):
    study = client.create_study(name, {"x": (0, 1)}, round_steps=1)
    for point, value in (({"x": 1}, [1]), ({"x": [1]}, 1)):
        with pytest.raises(BadRequest, match=r"expected a number.*got `array`"):
            study.observe(point, value)


def test_a_data_frame_gives_rows_and_a_series_gives_a_point(client, name):
    study = client.create_study(name, {"x": (0, 9), "z": (0, 9)}, round_seconds=0.02, idle_seconds=0)
    frame = pd.DataFrame({"x": [1.0, 2.0], "z": [3.0, 4.0]})
    trials = study.ask_batch(2, fixed=frame.iloc[0][["x"]])
    study.tell_many(pd.DataFrame({"trial": [trial.id for trial in trials], "value": [5.0, 6.0]}))
    assert [(trial.point["x"], trial.value) for trial in study.trials()] == [(1, 5), (1, 6)]
    assert study.predict(frame.iloc[1])[0].value == study.predict(frame)[1].value
    with pytest.raises(BadRequest, match="list of rows"):
        study.tell_many([(trials[0], 5)])
