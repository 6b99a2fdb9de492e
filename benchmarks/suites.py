"""Where the laws of a benchmark come from: a TOML file, the Feynman file, or a seed."""

import argparse
import csv
import tomllib
from pathlib import Path

from benchmarks.laws import Law
from benchmarks.random_laws import random_laws

SUITES = Path(__file__).parent / "data"


def add_suite_arguments(arguments: argparse.ArgumentParser) -> None:
    arguments.add_argument("suite", help="a TOML file, FeynmanEquations.csv, or random:COUNT:SEED")
    arguments.add_argument("--subset", type=Path, help="a CSV file whose feynman_id column names the laws to run")
    arguments.add_argument("--least-variables", type=int, default=1, help="skip laws with fewer")


def read_suite(options: argparse.Namespace) -> list[Law]:
    path = Path(options.suite)
    if options.suite.startswith("random:"):
        laws = random_laws(*map(int, options.suite.split(":")[1:]))
    else:
        laws = read_toml(path) if path.suffix == ".toml" else read_feynman(path, options.subset)
    return [law for law in laws if len(law.variables) >= options.least_variables]


def read_toml(path: Path) -> list[Law]:
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    return [
        Law(name, table["formula"], {key: tuple(bounds) for key, bounds in table["variables"].items()})
        for name, table in tables.items()
    ]


def read_feynman(path: Path, subset: Path | None = None) -> list[Law]:
    """Udrescu and Tegmark's file, or those of its laws that the `feynman_id` column of `subset` names."""
    laws = []
    for row in read_rows(path):
        places = [f"v{place}" for place in range(1, 11) if row.get(f"v{place}_name")]
        variables = {row[f"{v}_name"]: (float(row[f"{v}_low"]), float(row[f"{v}_high"])) for v in places}
        if variables:
            laws.append(Law(row["Filename"], row["Formula"], variables))
    wanted = subset and {row["feynman_id"] for row in read_rows(subset)}
    return [law for law in laws if not wanted or law.name in wanted]


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
