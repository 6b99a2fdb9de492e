"""The columns that a study's tables have."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lawseeker_client.files.headers import join_header


@dataclass(frozen=True)
class Schema:
    study: str
    definition: dict[str, Any]

    @property
    def variables(self) -> dict[str, dict[str, Any]]:
        return dict(self.definition["variables"])

    @cached_property
    def outputs(self) -> list[str]:
        return list(self.definition["outputs"])

    @cached_property
    def controlled(self) -> list[str]:
        return [name for name, variable in self.variables.items() if variable["controlled"]]

    @cached_property
    def units(self) -> dict[str, str | None]:
        """Of each variable, then of each output."""
        return {name: entry["unit"] for name, entry in (self.variables | self.definition["outputs"]).items()}

    def header(self, name: str) -> str:
        return join_header(name, self.units[name])

    def extra(self, name: str) -> str:
        """The name of a column such as `trial` or `note`, which gives way to a variable of that name."""
        while name in self.units:
            name += "_"
        return name

    def sigma(self, output: str) -> str:
        return self.extra("sigma" if len(self.outputs) == 1 else f"{output}_sigma")
