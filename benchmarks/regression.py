"""Runs a seeded sample of the tuning laws, by steps and not by the clock, and says what got worse than the record.

Any change to the engine moves single runs by chance, so only the totals fail it.
"""

import argparse
import dataclasses
import itertools
import json
import math
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.campaign import print_header, print_row
from benchmarks.discover import RESULTS
from benchmarks.discoveries import Run
from benchmarks.driving import Protocol, discover, on_daemons
from benchmarks.laws import Instrument, Law
from benchmarks.suites import SUITES, read_folder

RECORD = SUITES / "regression.json"
PROTOCOLS = {
    "clean": Protocol(Instrument(), labels=16, study={"round_steps": 10}),
    "noisy": Protocol(None, labels=24, study={"round_steps": 5}),
}
_LAWS_A_SUITE = {"clean": 5, "noisy": 3}
_WEIGHTS = {"lab": 4, "more_lab": 4, "feynman": 4}
_DEVIATIONS = 2.0  # by which a total may fall by chance


class Outcome(NamedTuple):
    """Counts of labels are one more than the most in a run where it never got there."""

    right_from: int
    converged_at: int
    false_verdict: bool

    @classmethod
    def of(cls, run: Run, protocol: Protocol) -> Outcome:
        never = protocol.labels + 1
        return cls(int(min(run.right_from, never)), run.converged_at or never, run.false_verdict)


def sample(laws: list[Law]) -> dict[str, tuple[str, Law]]:
    """The runs by name, each with its protocol's name. The choice within a suite depends on that suite alone."""
    chosen = {}
    tuning = {(law.suite, law.name): law for law in laws if not law.is_held_out}
    for suite, members in itertools.groupby(sorted(tuning), lambda key: key[0]):
        shuffled = sorted(members, key=lambda key: zlib.crc32(repr(key).encode()))
        for kind, count in _LAWS_A_SUITE.items():
            for key in shuffled[: count * _WEIGHTS.get(suite, 1)]:
                chosen[f"{kind} {suite} {key[1]}"] = kind, tuning[key]
    return chosen


def read_record() -> dict[str, Outcome]:
    return {name: Outcome(*row) for name, row in json.loads(RECORD.read_text()).items()}


def totals(kind: str, before: list[Outcome], after: list[Outcome]) -> Iterator[tuple[str, float, float, bool]]:
    """Each measure before and after, and whether it is worse by more than the paired runs' scatter explains."""
    old, new, most = np.array(before, float), np.array(after, float), PROTOCOLS[kind].labels
    measures = {
        "laws missed": (lambda table: table[:, 0] > most, np.sum),
        "labels to the law": (lambda table: np.log(table[:, 0]), lambda logs: np.exp(logs.mean())),
        "labels to converged": (lambda table: np.log(table[:, 1]), lambda logs: np.exp(logs.mean())),
        "false verdicts": (lambda table: table[:, 2], np.sum),
    }
    for name, (measure, total) in measures.items():
        changes = measure(new).astype(float) - measure(old)
        is_worse = changes.sum() > _DEVIATIONS * math.sqrt((changes**2).sum())
        yield f"{kind}: {name}", float(total(measure(old))), float(total(measure(new))), bool(is_worse)


def compare(record: dict[str, Outcome], outcomes: dict[str, Outcome]) -> bool:
    """Print what got worse, and tell whether any total did."""
    shared, failed = [name for name in outcomes if name in record], False
    print_header("Measure", "Recorded", "Now", "")
    for kind in PROTOCOLS:
        if names := [name for name in shared if name.startswith(kind)]:
            for *row, is_worse in totals(kind, [record[name] for name in names], [outcomes[name] for name in names]):
                print_row(*row, "WORSE" * is_worse)
                failed |= is_worse
    print()
    print_header("Run that got worse", "Recorded: law, converged, false", "Now")
    for name in shared:
        old, new = record[name], outcomes[name]
        if new.false_verdict > old.false_verdict or new.right_from >= 2 * old.right_from:
            print_row(name, tuple(old), tuple(new))
    return failed


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    arguments.add_argument("folder", type=Path, nargs="?", help="of public suites, to run beside the project's own")
    arguments.add_argument("--jobs", type=int, default=2, help="daemons at once")
    arguments.add_argument("--record", action="store_true", help="make this run the record")
    options = arguments.parse_args()
    chosen = sample(read_folder(SUITES) + (read_folder(options.folder) if options.folder else []))
    runs = on_daemons(
        lambda client, task: discover(client, task[1], 0, PROTOCOLS[task[0]]), chosen.values(), options.jobs
    )
    outcomes = {}
    RESULTS.mkdir(exist_ok=True)
    with (RESULTS / "regression.jsonl").open("w") as file:
        for (name, (kind, _)), run in zip(chosen.items(), runs, strict=True):
            outcomes[name] = Outcome.of(run, PROTOCOLS[kind])
            print(json.dumps(dataclasses.asdict(run)), file=file, flush=True)
    record = read_record() if RECORD.exists() else {}
    failed = compare(record, outcomes)
    if options.record:
        rows = (f"{json.dumps(name)}: {json.dumps(outcome)}" for name, outcome in sorted((record | outcomes).items()))
        RECORD.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    sys.exit(failed and not options.record)


if __name__ == "__main__":
    main()
