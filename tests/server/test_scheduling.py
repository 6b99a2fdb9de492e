"""Who gets a worker. The workers are scripted, so that each search ends exactly when the test says."""

import asyncio
import subprocess
import sys

import pytest

from lawseeker.server.scheduler import Scheduler
from lawseeker.server.service import Service
from lawseeker.server.tasks import Tasks
from lawseeker.server.worker import Worker
from lawseeker.study import labels
from lawseeker.study.definition import define
from lawseeker.study.findings import Findings, OutputFindings, Searched
from lawseeker.study.store import Selection, Store
from lawseeker.study.study import Study
from lawseeker_client import WorkerFailed


class Scripted(Worker):
    def __init__(self, searches):
        super().__init__("warm_up", grace=0)
        self.ready, self._searches = True, searches

    async def _attempt(self, task, timeout):
        job = task.arguments[0]
        if task.function == "rounds:conclude":
            found = Findings({"y": OutputFindings()}, {}, job.version, False, job.number + 1, len(task.arguments[1]))
            return (found, []), None
        ended = asyncio.get_running_loop().create_future()
        self._searches.put_nowait((job, ended))
        await asyncio.wait([ended, task.stop], return_when=asyncio.FIRST_COMPLETED)
        return (ended.done() and ended.result()) or Searched({"y": b"so far"}, 0), None


class Lab:
    def __init__(self, folder, workers):
        self.searches = asyncio.Queue()
        tasks = Tasks()
        self.scheduler = Scheduler([Scripted(self.searches) for _ in range(workers)], tasks)
        self.service = Service(Store(folder), self.scheduler, [], tasks)

    def study(self, seed):
        store = self.service.store
        study = Study(store, store.add_study(str(seed), define({"variables": {"x": [0, 1]}, "seed": seed})))
        self.service.add(study)
        return study

    async def tell(self, study):
        await self.service.changes.make(
            study, None, lambda ledger: [labels.tell(ledger, labels.Label(point={"x": 0.0}, value=1.0))]
        )

    async def awaited(self, study):
        await self.tell(study)
        return asyncio.create_task(self.scheduler.cover(study))

    async def next_search(self):
        """The seed of its study, its job, and the function that ends it."""
        job, ended = await self.searches.get()
        return job.snapshot.definition.seed, job, lambda outcome=None: ended.set_result(outcome)


def in_lab(workers):
    def decorate(scenario):
        async def run(folder):
            await asyncio.wait_for(scenario(Lab(folder, workers)), 60)

        def test(tmp_path):
            asyncio.run(run(tmp_path))

        return test

    return decorate


def test_the_daemon_itself_loads_nothing_that_computes():
    script = "import sys, lawseeker.server.daemon; print({'numpy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@in_lab(workers=1)
async def test_a_burst_of_tells_makes_one_round(lab):
    study = lab.study(1)
    await asyncio.gather(*(lab.tell(study) for _ in range(20)))
    _, job, end = await lab.next_search()
    assert job.version == study.version and not job.idle
    end()
    assert (await lab.next_search())[1].idle


@in_lab(workers=1)
async def test_an_idle_search_gives_way_and_keeps_its_work(lab):
    first, second = lab.study(1), lab.study(2)
    await lab.tell(first)
    (await lab.next_search())[2]()
    assert (await lab.next_search())[1].idle
    waiting = await lab.awaited(second)
    seed, _, end = await lab.next_search()
    assert seed == 2
    end()
    await waiting
    seed, job, _ = await lab.next_search()
    assert (seed, job.idle, job.snapshot.populations) == (1, True, {"y": b"so far"})
    await lab.tell(first)
    seed, job, _ = await lab.next_search()
    assert (seed, job.idle) == (1, False)


@in_lab(workers=1)
async def test_awaited_studies_go_first_and_in_turn(lab):
    busy, unwatched, early, late = map(lab.study, range(4))
    waiting = [await lab.awaited(busy)]
    _, _, end = await lab.next_search()
    await lab.tell(unwatched)
    waiting += [await lab.awaited(study) for study in (busy, early, late)]
    await asyncio.sleep(0)
    order = []
    for _ in range(4):
        end()
        seed, _, end = await lab.next_search()
        order.append(seed)
    assert order == [2, 3, 0, 1] and all(each.done() for each in waiting)


@in_lab(workers=1)
async def test_a_caller_does_not_wait_for_a_round_on_older_labels(lab):
    study = lab.study(1)
    await lab.tell(study)
    await lab.next_search()
    waiting = await lab.awaited(study)
    _, job, end = await lab.next_search()
    assert job.version == study.version and not waiting.done()
    end()
    await waiting


@in_lab(workers=3)
async def test_spare_workers_are_islands_until_another_study_needs_one(lab):
    first, second = lab.study(1), lab.study(2)
    waiting = await lab.awaited(first)
    islands = [await lab.next_search() for _ in range(3)]
    await lab.tell(second)
    assert (await lab.next_search())[0] == 2
    islands[0][2]()
    await waiting
    assert first.findings.candidates == 3  # the scripted conclusion counts its islands


@in_lab(workers=1)
async def test_a_failed_round_tells_its_callers_and_the_next_starts_afresh(lab):
    study = lab.study(1)
    waiting = await lab.awaited(study)
    (await lab.next_search())[2](WorkerFailed("broken"))
    with pytest.raises(WorkerFailed, match="broken"):
        await waiting
    assert not lab.scheduler.is_searching(study)
    waiting = asyncio.create_task(lab.scheduler.cover(study))
    (await lab.next_search())[2]()
    await waiting
    assert (await lab.next_search())[1].idle


@in_lab(workers=1)
async def test_a_bulk_change_holds_up_its_own_study_alone(lab):
    big, other = lab.study(1), lab.study(2)

    def many(ledger):
        return (labels.tell(ledger, labels.Label(point={"x": 1.0}, value=2.0)) for _ in range(3000))

    before = asyncio.create_task(lab.tell(big))
    bulk = asyncio.create_task(lab.service.changes.make(big, None, many, bulk=True))
    after = asyncio.create_task(lab.tell(big))
    await before
    await lab.tell(other)
    assert lab.service.store.last_trial(big.header.id) == 1
    await after
    assert (await bulk).ids == list(range(2, 3002))
    stored = [record.values["y"] for record in lab.service.store.records(big.header.id, Selection())]
    assert stored == [1, *[2] * 3000, 1] and big.table.labels["y"] == 3002
