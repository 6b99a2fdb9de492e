"""Numbers as a page prints them: with a true minus sign and powers of ten."""

import math
from datetime import datetime

from lawseeker_client.cli import terminal
from lawseeker_client.results import Parameter

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_PLAIN_POWERS = range(-4, 6)
_FLOAT_DIGITS = 15
_MOST_DECIMALS = 9  # beyond them, an error is all leading zeros


def number(value: float | str, digits: int = terminal.DIGITS) -> str:
    if isinstance(value, str):  # a level
        return value
    if not math.isfinite(value):
        return "–"
    mantissa, _, exponent = terminal.number(value + 0.0, digits).partition("e")
    return signed(mantissa) + (f"×{power_of_ten(int(exponent))}" if exponent else "")


def with_error(value: float, error: float) -> str:
    """Both to the second digit of the error, as in 9.812 ± 0.034."""
    if not error < math.inf:
        return f"{number(value)}, not determined"
    if not error:
        return number(value, _FLOAT_DIGITS)
    power = magnitude(max(abs(value), error))
    if power - magnitude(error) >= _MOST_DECIMALS:
        return f"{number(value, _FLOAT_DIGITS - 3)} ± {number(error, 1)}"
    if power in _PLAIN_POWERS and error < 100:
        power = 0
    decimals = power - magnitude(error) + 1
    pair = signed(f"{value / 10.0**power:.{decimals}f} ± {error / 10.0**power:.{decimals}f}")
    return f"({pair})×{power_of_ten(power)}" if power else pair


def interval(parameter: Parameter) -> str:
    ends = (
        number(end, parameter.digits) if math.isfinite(end) else signed(f"{end}").replace("inf", "∞")
        for end in (parameter.low, parameter.high)
    )
    return " to ".join(ends)


def moment(seconds: float) -> str:
    """In this computer's time zone."""
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M:%S}"


def magnitude(value: float) -> int:
    """The power of ten of the first digit."""
    return math.floor(math.log10(max(abs(value), 1e-300)))


def is_plain(value: float) -> bool:
    """Whether it reads well without a power of ten."""
    return magnitude(value) in _PLAIN_POWERS


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_RAISED)


def signed(digits: str) -> str:
    return digits.replace("-", "−")
