"""Fills the templates. Everything that they print is escaped, unless it is a chart or a formula of our own making."""

from functools import partial
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from lawseeker.formula.exports import export_all
from lawseeker.report import mathml, numerals
from lawseeker.report.plots import agreement, errors, slices
from lawseeker.report.plots.labels import Labels
from lawseeker_client.cli.terminal import counted, percent, r_squared, with_unit

_VERDICTS = {
    "too_few_labels": "Too few labels",
    "rivals_disagree": "Rivals disagree",
    "confirming": "Not yet confirmed",
    "converged": "Converged",
    "within_tolerance": "Within tolerance",
    "no_compact_law": "No compact law",
}
_LANGUAGES = {
    "latex": "LaTeX",
    "sympy": "SymPy",
    "numpy": "NumPy",
    "c": "C",
    "matlab": "MATLAB",
    "spreadsheet": "Spreadsheet, with the variables in A2, B2 and so on",
}

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("lawseeker.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    number=numerals.number,
    with_error=numerals.with_error,
    interval=numerals.interval,
    percent=percent,
    r_squared=partial(r_squared, write=numerals.number),
    moment=numerals.moment,
    counted=counted,
    with_unit=with_unit,
    thousands="{:,}".format,
)
_templates.globals.update(
    VERDICTS=_VERDICTS,
    LANGUAGES=_LANGUAGES,
    Labels=Labels,
    mathml=mathml,
    agreement=agreement,
    errors=errors,
    slices=slices.slices,
    export_all=export_all,
    zip=zip,
)


def render(template: str, **values: Any) -> str:
    with np.errstate(all="ignore"):  # rivals have poles and gaps, which the charts leave out
        return _templates.get_template(template).render(values)


def compile_templates() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


def static_text(name: str) -> str:
    return (files("lawseeker.report") / "static" / name).read_text("utf-8")
