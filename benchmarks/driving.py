"""Drives real daemons through ask and tell on laws in disguise, and judges the leader after every label."""

import contextlib
import queue
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import psutil

from benchmarks.discoveries import FIRST_JUDGED, Run
from benchmarks.laws import Instrument, Law
from lawseeker.formula.parser import parse
from lawseeker.server.private import PrivateDaemon
from lawseeker_client import Client, Study

WILD_FACTOR = 100


@dataclass(frozen=True)
class Protocol:
    instrument: Instrument | None  # None draws the noise afresh for each run
    labels: int = 30  # the most in a run
    until: Literal["right", "converged", "identified", "labels"] = "converged"
    wild: bool = False  # one label is multiplied by WILD_FACTOR
    study: dict = field(default_factory=dict)  # its options


def on_daemons[Task, Outcome](
    work: Callable[[Client, Task], Outcome], tasks: Iterable[Task], jobs: int
) -> Iterator[Outcome]:
    """The outcome of each task in turn, from `jobs` daemons of one worker each."""
    with contextlib.ExitStack() as stack:
        free: queue.Queue[PrivateDaemon] = queue.Queue()
        for _ in range(jobs):
            free.put(daemon := stack.enter_context(PrivateDaemon()))
            with daemon.client() as client:
                while not client.health().ready_workers:
                    time.sleep(0.1)

        def perform(task: Task) -> Outcome:
            daemon = free.get()
            try:
                with daemon.client() as client:
                    return work(client, task)
            finally:
                free.put(daemon)

        yield from stack.enter_context(ThreadPoolExecutor(jobs)).map(perform, tasks)


def discover(client: Client, law: Law, seed: int, protocol: Protocol) -> Run:
    rng = np.random.default_rng([seed, zlib.crc32(law.name.encode())])
    law = law.disguised(rng)
    instrument = protocol.instrument or Instrument.drawn(rng)
    study = client.create_study(
        f"study{time.time_ns()}", law.variables, seed=int(rng.integers(2**31)), **{"catalogue": False} | protocol.study
    )
    run = Run(law.name, seed, law.suite, law.is_held_out)
    wild, wild_trial = rng.integers(1, protocol.labels + 1) if protocol.wild else 0, None
    start, labels = time.monotonic(), 0
    while labels < protocol.labels:
        trial = study.ask()
        label = instrument.measure(law, np.array([[trial.point[name] for name in law.variables]]), rng)[0]
        if not np.isfinite(label):  # the law is undefined in a sliver of its box
            study.fail(trial, infeasible=True)
            continue
        labels += 1
        wild_trial = trial.id if labels == wild else wild_trial
        study.tell(trial, label * WILD_FACTOR if labels == wild else label)
        if labels < FIRST_JUDGED:
            continue
        status, best = study.status(), study.best()
        formula = parse(best.formula, list(law.variables))
        is_right = instrument.accepts(law, formula)
        run.right.append(is_right)
        run.supports.append(best.support)
        run.formula, run.flagged = best.text, wild_trial in status.suspects if wild else None
        run.truth, run.message = law.text, status.message
        if status.converged:
            run.converged_at = run.converged_at or labels
            run.false_verdict |= instrument.refutes(law, formula)
        if status.identified:
            run.identified_at = run.identified_at or labels
            run.false_identity |= not law.has_form_of(formula)
        ends = {"right": is_right, "converged": status.converged, "identified": status.identified, "labels": False}
        if ends[protocol.until]:
            break
    run.seconds = time.monotonic() - start
    run.coverage = None if instrument.is_clean else _coverage(study, law, instrument, rng)
    run.worker_megabytes = _peak_megabytes(client.health().worker_pids[0])
    study.archive()  # or its idle search would take the worker from the next
    return run


def _coverage(study: Study, law: Law, instrument: Instrument, rng: np.random.Generator) -> float:
    inputs = law.fresh[0]
    predictions = study.predict([dict(zip(law.variables, row, strict=True)) for row in inputs])
    labels = instrument.measure(law, inputs, rng)
    return float(np.mean([each.low <= label <= each.high for each, label in zip(predictions, labels, strict=True)]))


def _peak_megabytes(pid: int) -> float:
    """Linux keeps a high-water mark. Elsewhere this is the present size."""
    status = Path(f"/proc/{pid}/status")
    peak = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return int(peak[1]) / 1024 if peak else psutil.Process(pid).memory_info().rss / 2**20
