"""The columns that a study's tables have."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lawseeker_client.files.headers import join_header
from lawseeker_client.files.problems import quoted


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

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """Of each variable that is a group."""
        listed = {name: variable["values"] for name, variable in self.variables.items()}
        return {name: values for name, values in listed.items() if values and isinstance(values[0], str)}

    def level(self, name: str, text: str) -> str:
        """The level that was typed, in whatever letter case if that leaves no doubt."""
        known, text = self.levels[name], text.strip()
        alike = [level for level in known if level.casefold() == text.casefold()]
        if text not in known and len(alike) != 1:
            raise ValueError(f"{quoted(text)} is not one of the levels of {name} ({', '.join(known)})")
        return text if text in known else alike[0]

    def header(self, name: str) -> str:
        return join_header(name, self.units[name])

    def extra(self, name: str) -> str:
        """The name of a column such as `trial` or `note`, which gives way to a variable of that name."""
        while name in self.units:
            name += "_"
        return name

    def sigma(self, output: str) -> str:
        return self.extra("sigma" if len(self.outputs) == 1 else f"{output}_sigma")
