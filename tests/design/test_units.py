import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lawseeker.design.errors import DesignError
from lawseeker.design.units import MAX_GROUPS, dimensionless_groups, dimensions
from lawseeker.formula.printer import to_python


def groups(**units):
    return [to_python(group, list(units)) for group in dimensionless_groups(list(units.values()))]


@pytest.mark.parametrize("unit", ["m/s^2", "m / s**2", "m·s⁻²", "m s^-2", "km/(h*s)", "N/kg", "(µm/s)/min", "m/s²"])
def test_spellings_of_an_acceleration(unit):
    assert dimensions(unit) == {"[length]": 1, "[time]": -2}


@pytest.mark.parametrize(
    ("unit", "powers"),
    [("°C", {"[temperature]": 1}), ("%", {}), ("1/s", {"[time]": -1}), ("m^(1/2)", {"[length]": 0.5}), ("1", {})],
)
def test_other_units_of_the_lab(unit, powers):
    assert dimensions(unit) == powers


@pytest.mark.parametrize("unit", ["", "wombats", "m/", "(m", "m)", "9**9**9", "m^9^9^9", "m⁹⁹^99", "m + s", "m*" * 99])
def test_text_that_is_no_unit_is_refused(unit):
    with pytest.raises(DesignError, match="unit"):
        dimensions(unit)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(["m", "degC", "dB", "1", "99", "^", "^-2", "²", *"*/() %_"]), max_size=8).map("".join))
def test_any_text_is_a_unit_or_a_design_error(text):
    try:
        powers = dimensions(text)
    except DesignError:
        return
    assert all(name.startswith("[") for name in powers)


def test_the_reynolds_number_emerges_and_unitless_variables_stay_out():
    assert groups(rho="kg/m^3", v="m/s", D="mm", mu="Pa*s", n=None, share="%") == ["rho*v*D/mu"]


def test_groups_come_simplest_first():
    assert groups(g="m/s^2", t="s", L="m", h="cm") == ["L/h", "g*t**2/L", "g*t**2/h"]


def test_units_that_cannot_cancel_give_no_group():
    assert groups(T="K", c="mol/L") == []


def test_many_variables_give_a_bounded_number_of_groups():
    assert len(dimensionless_groups(["m", "s", "m/s"] * 70)) == MAX_GROUPS
