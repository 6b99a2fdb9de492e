"""A study's definition in TOML. Its keys are the arguments of `Client.create_study`, which the daemon checks."""

import re
import tomllib
from pathlib import Path
from typing import Any

from lawseeker_client.files.problems import FileError, quoted
from lawseeker_client.files.sheets import check_size, read_text

MOST_STUDY_BYTES = 5_000_000
_PASTED = {"\u00a0": "a no-break space", **dict.fromkeys("“”‘’„", "a curly quotation mark"), "−": "a long minus sign"}


def read_study_file(path: Path) -> dict[str, Any]:
    """The definition with its `name`, which defaults to the file's."""
    definition = _lowered(path, _read_toml(path))
    if not definition.get("variables") or not isinstance(definition["variables"], dict):
        raise FileError(f"{path.name} needs a [variables] table, with a line such as T = [300, 400] for each input")
    definition["variables"] = {name: _variable(path, name, form) for name, form in definition["variables"].items()}
    return {"name": path.stem, **definition}


def read_standards(path: Path) -> list[dict[str, Any]]:
    """A table for each standard model, under its name."""
    entries = _read_toml(path)
    if not all(isinstance(entry, dict) for entry in entries.values()):
        raise FileError(f'{path.name} needs a table for each model, such as [cubic] with formula = "a*x**3" below it')
    return [{"name": name, **_lowered(path, entry)} for name, entry in entries.items()]


def _read_toml(path: Path) -> dict[str, Any]:
    check_size(path, path.stat().st_size, MOST_STUDY_BYTES)
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise FileError(f"{path.name} is not valid TOML: {error}{_excerpt(text, str(error))}") from None
    except RecursionError:
        raise FileError(f"{path.name} is nested too deeply to be a study file") from None


def _variable(path: Path, name: str, form: object) -> object:
    if isinstance(form, dict):
        return _lowered(path, form)
    if not isinstance(form, list) or not form or isinstance(form[0], str):
        raise FileError(
            f"{path.name}: {name} = {form!r} is not a variable's range. Write numbers without quotes, and put "
            "the study's options at the top of the file: every line below [variables] is read as a variable."
        )
    return form


def _lowered(path: Path, table: dict[str, Any]) -> dict[str, Any]:
    lowered = {re.sub("[- ]", "_", key.lower()): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise FileError(f"{path.name} gives one key twice, in different spellings, among: {', '.join(table)}")
    return lowered


def _excerpt(text: str, complaint: str) -> str:
    place = re.search(r"at line (\d+)", complaint)
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1]
    pasted = next((f" It has {what}: type that again." for letter, what in _PASTED.items() if letter in line), "")
    return f". The line is {quoted(line)}.{pasted}"
