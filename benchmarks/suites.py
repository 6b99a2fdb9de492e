"""Where the laws of a benchmark come from: a TOML file, the Feynman file, a folder of those, or a seed."""

import argparse
import csv
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp

from benchmarks.laws import Law
from benchmarks.random_laws import random_laws
from lawseeker.formula.parser import parse

SUITES = Path(__file__).parent / "data"
FEYNMAN_FILE = "FeynmanEquations.csv"
_WHOLLY_TUNED_ON = {"lab", "more_lab", "traps", "regimes", "composed"}
_WHOLLY_HELD_OUT = {"textbook", "fresh_lab", "fresh_regimes", "fresh_composed"}
_ODE_TIMES = np.linspace(0, 10, 150)


def add_suite_arguments(arguments: argparse.ArgumentParser) -> None:
    arguments.add_argument("suite", help=f"a TOML file, {FEYNMAN_FILE}, a folder of those, or random:COUNT:SEED")
    arguments.add_argument("--subset", type=Path, help="a CSV file whose feynman_id column names the laws to run")
    arguments.add_argument("--least-variables", type=int, default=1, help="skip laws with fewer")
    arguments.add_argument("--part", choices=("all", "tuning", "held-out"), default="all")


def read_suite(options: argparse.Namespace) -> list[Law]:
    path = Path(options.suite)
    if options.suite.startswith("random:"):
        laws = random_laws(*map(int, options.suite.split(":")[1:]))
    elif path.is_dir():
        laws = read_folder(path)
    else:
        laws = read_toml(path) if path.suffix == ".toml" else read_feynman(path, options.subset)
    laws = [law for law in laws if options.part in ("all", "held-out" if law.is_held_out else "tuning")]
    return [law for law in laws if len(law.variables) >= options.least_variables]


def read_folder(folder: Path) -> list[Law]:
    laws = [law for path in sorted(folder.glob("*.toml")) for law in read_toml(path)]
    return laws + [law for path in folder.glob(FEYNMAN_FILE) for law in read_feynman(path)]


def read_toml(path: Path) -> list[Law]:
    """Every third entry of a suite is held out, unless all or none of that suite is."""
    laws, suite = [], path.stem
    for place, (name, table) in enumerate(tomllib.loads(path.read_text(encoding="utf-8")).items()):
        is_held_out = suite in _WHOLLY_HELD_OUT or (place % 3 == 2 and suite not in _WHOLLY_TUNED_ON)
        parts = _rates(name, table) if "rhs" in table else [(name, table["formula"], table["variables"])]
        for label, text, ranges in parts:
            laws.append(Law(label, text, {key: tuple(bounds) for key, bounds in ranges.items()}, suite, is_held_out))
    return laws


def _rates(name: str, system: dict) -> Iterator[tuple[str, str, dict]]:
    """Each rate of a system of differential equations, as a law on the box that its trajectories span."""
    names = [f"x{index}" for index in range(len(system["rhs"]))]
    rates = [parse(text, names) for text in system["rhs"]]

    def slopes(_: float, state: np.ndarray) -> list[float]:
        return [rate.evaluate(state[None])[0] for rate in rates]

    states = np.hstack([solve_ivp(slopes, (0, 10), start, "LSODA", _ODE_TIMES).y for start in system["init"]])
    box = {
        key: (float(f"{line.min():.3g}"), float(f"{line.max():.3g}")) for key, line in zip(names, states, strict=True)
    }
    for key, text, rate in zip(names, system["rhs"], rates, strict=True):
        if rate.columns:
            yield f"{name}_{key}", text, box


def read_feynman(path: Path, subset: Path | None = None) -> list[Law]:
    """Udrescu and Tegmark's file, or those of its laws that the `feynman_id` column of `subset` names."""
    laws = []
    for row in read_rows(path):
        places = [f"v{place}" for place in range(1, 11) if row.get(f"v{place}_name")]
        variables = {row[f"{v}_name"]: (float(row[f"{v}_low"]), float(row[f"{v}_high"])) for v in places}
        if variables:
            laws.append(Law(row["Filename"], row["Formula"], variables, "feynman"))
    wanted = subset and {row["feynman_id"] for row in read_rows(subset)}
    return [law for law in laws if not wanted or law.name in wanted]


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
