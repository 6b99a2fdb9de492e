"""A small cut of the regression run, and the judge that it rests on."""

import numpy as np
import pytest

from benchmarks.driving import discover
from benchmarks.laws import Instrument, Law
from benchmarks.regression import PROTOCOLS, Outcome, compare, read_record, sample
from benchmarks.suites import SUITES, read_folder, read_toml
from lawseeker.formula.parser import parse

WIDE = Law("wide", "x**3", {"x": (1e-4, 1e4, "log"), "idle": (1, 2)})


def test_the_projects_own_laws_are_found_as_soon_as_in_the_recorded_run(client):
    record, chosen = read_record(), sample(read_folder(SUITES))
    names = [name for name in chosen if name.startswith("clean lab")][:10]
    names += [name for name in chosen if name.startswith("noisy lab")][:4]
    runs = {name: discover(client, chosen[name][1], 0, PROTOCOLS[chosen[name][0]]) for name in names}
    outcomes = {name: Outcome.of(run, PROTOCOLS[chosen[name][0]]) for name, run in runs.items()}
    assert set(names) <= set(record) and not compare(record, outcomes)
    assert not any(outcome.false_verdict for outcome in outcomes.values())


def test_the_comparison_fails_a_run_that_needs_more_labels():
    record = read_record()
    assert not compare(record, record)
    assert compare(record, {name: each._replace(right_from=each.right_from + 1) for name, each in record.items()})


@pytest.mark.parametrize("instrument", [Instrument(), Instrument(relative=0.01)])
@pytest.mark.parametrize(("text", "is_false"), [("x**3", False), ("x**3 + 1", True), ("x**3 + 1e-30*idle", True)])
def test_the_judge_sees_the_small_end_and_an_idle_input(instrument, text, is_false):
    assert instrument.refutes(WIDE, parse(text, list(WIDE.variables))) == is_false


def test_every_third_law_of_a_new_suite_is_held_out_and_rates_are_laws(tmp_path):
    laws = [f'[law{n}]\nformula = "x"\nvariables = {{ x = [1, 2] }}' for n in range(5)]
    (tmp_path / "new.toml").write_text("\n".join([*laws, '[decay]\nrhs = ["-0.1*x0"]\ninit = [[2.0]]']))
    read = read_toml(tmp_path / "new.toml")
    assert [law.is_held_out for law in read] == [False, False, True] * 2
    np.testing.assert_allclose(read[-1].variables["x0"], (2 / np.e, 2), rtol=0.01)
