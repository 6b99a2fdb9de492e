"""A day on which two robots and a person share one study. It starts a daemon of its own, so as to restart it.

The robots use the Python client, and the person types commands and fills in a worklist.
"""

import csv
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lawseeker.server.private import PrivateDaemon
from lawseeker_client import Study, Trial

WELLS = 4
MOST_PLATES = 6


def signal(dye: float, salt: float, T: float) -> float | None:
    """The bench. Nothing can be measured where the salt comes out of solution."""
    return None if salt > 0.5 and T < 310 else 1800 * dye / (T * (1 + salt))


def finish_plate(study: Study, robot: str, wells: list[Trial]) -> None:
    for well in reversed(wells):  # the order does not matter
        if (value := signal(**well.point)) is None:
            study.fail(well, infeasible=True, note="precipitate")
            print(f"{robot}: trial {well.id} is infeasible")
        else:
            study.tell(well, value, tags={"robot": robot})


def run_plate(study: Study, robot: str, clogged: bool = False, **fixed: float) -> None:
    wells = study.ask_batch(WELLS, shared=[] if fixed else ["T"], fixed=fixed, owner=robot)
    print(f"{robot}: a plate of {len(wells)} at {wells[0].point['T']:g} K")
    if clogged:
        print(f"{robot}: trial {study.fail(wells.pop(), note='clogged tip').id} has a clogged tip")
    finish_plate(study, robot, wells)


def type_command(*words: object) -> None:
    print("$ lawseeker", *words, flush=True)
    subprocess.run([sys.executable, "-m", "lawseeker", *map(str, words)], check=True)


def measure_by_hand(worklist: Path) -> tuple[str, float]:
    """Fills in the worklist, with a slip in its last value. Returns that trial and what it should have been."""
    with worklist.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["signal"] = signal(float(row["dye"]), float(row["salt"]), float(row["T (K)"]))
    right = rows[-1]["signal"]
    rows[-1]["signal"] = 100 * right
    with worklist.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return rows[-1]["trial"], right


with PrivateDaemon() as daemon, daemon.client() as client, tempfile.TemporaryDirectory() as desk:
    os.environ.update(daemon.environment)
    temperature = {"low": 290, "high": 350, "step": 1, "unit": "K"}
    variables = {"dye": (0.05, 0.9), "salt": (0.05, 0.9), "T": temperature}
    study = client.create_study("dye", variables, outputs="signal", constraints=["dye + salt <= 1"], round_seconds=0.5)

    with ThreadPoolExecutor() as robots:
        plates = [robots.submit(run_plate, study, "left", clogged=True), robots.submit(run_plate, study, "right")]
    for plate in plates:
        plate.result()
    run_plate(study, "left", salt=0.7, T=295)  # someone wants to see the cold, salty corner

    worklist = Path(desk, "bench.csv")
    type_command("ask", "dye", "--batch", 2, "--fixed", "T=330", "--output", worklist)
    mistyped, right = measure_by_hand(worklist)
    type_command("import", "dye", worklist, "--tag", "bench")
    type_command("status", "dye")
    type_command("amend", "dye", mistyped, right, "--note", "slipped by two places")

    started = study.ask_batch(WELLS, owner="right")
    daemon.restart()
    resumed = study.ask_batch(WELLS, owner="right")
    print(f"The daemon restarted. The robot had {[well.id for well in started]}, and has {[w.id for w in resumed]}")
    finish_plate(study, "right", resumed)

    type_command("update", "dye", "--variable", "T=310:340")
    for plate_number in range(MOST_PLATES):
        run_plate(study, ("left", "right")[plate_number % 2])
        if study.status().done:
            break
    type_command("status", "dye")
    print("signal =", study.best().formula)
