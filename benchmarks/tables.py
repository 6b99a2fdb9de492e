"""Public tables, each with the model that its field uses, as the folder's `index.toml` lists them."""

import csv
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Table:
    name: str
    facts: dict
    names: list[str]
    inputs: np.ndarray  # a group comes first, as text
    labels: np.ndarray

    @cached_property
    def constant_names(self) -> list[str]:
        return [f"b{place + 1}" for place in range(len(self.facts["constants"]))]


def read_tables(folder: Path) -> list[Table]:
    tables = []
    for name, facts in tomllib.loads((folder / "index.toml").read_text(encoding="utf-8")).items():
        header, *rows = csv.reader((folder / f"{name}.csv").read_text(encoding="utf-8").splitlines())
        cells, groups = np.array(rows, object), int("group" in facts)
        cells[:, groups:] = cells[:, groups:].astype(float)
        inputs = cells[:, :-1] if groups else cells[:, :-1].astype(float)
        tables.append(Table(name, facts, header[:-1], inputs, cells[:, -1].astype(float)))
    return tables
