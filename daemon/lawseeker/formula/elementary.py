"""Elementary functions of eight values at once, right to a few units in the last place.

The C library's are scalar inside a kernel. Each function here reduces its argument to a short interval and sums a
Taylor series there. Outside its domain each gives NaN, as the C library does.
"""

import math

import numpy as np

from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import inlined
from lawseeker.formula.lanes import (
    Lanes,
    copy_sign,
    exponent_of,
    fma,
    if_equal,
    if_less,
    magnitude,
    nearest_integer,
    power_of_two,
    spread,
    sqrt,
)

# What float64 drops from ln 2 and π.
_LN2, _LN2_TAIL = math.log(2), 2.3190468138462996e-17
_PI_TAIL = 1.2246467991473532e-16
TWO_OVER_ROOT_PI = 2 / math.sqrt(math.pi)
_LARGEST_ANGLE = 1e12  # beyond it, neighbouring floats are too far apart for a phase to mean anything

# Highest power first.
_EXPM1_SERIES = np.array([1 / math.factorial(k) for k in range(13, 0, -1)])
_ATANH_SERIES = np.array([1 / k for k in range(21, 0, -2)])
_SIN_SERIES = np.array([(-1) ** (k // 2) / math.factorial(k) for k in range(21, 0, -2)])
_ATAN_SERIES = np.array([(-1) ** (k // 2) / k for k in range(39, 0, -2)])


@inlined
def _polynomial(coefficients: Floats, x: Lanes) -> Lanes:
    value = spread(coefficients[0])
    for index in range(1, len(coefficients)):
        value = fma(value, x, coefficients[index])
    return value


@inlined
def _split_exponential(x: Lanes) -> tuple[Lanes, Lanes]:
    """The whole k and the small m for which exp(x) = 2**k * (1 + m)."""
    doublings = nearest_integer(x * (1 / _LN2))
    rest = fma(doublings, -_LN2_TAIL, fma(doublings, -_LN2, x))
    return doublings, rest * _polynomial(_EXPM1_SERIES, rest)


@inlined
def exp(x: Lanes) -> Lanes:
    doublings, excess = _split_exponential(if_less(x, -750.0, -750.0, if_less(750.0, x, 750.0, x)))
    half = nearest_integer(doublings * 0.5)  # two steps, so that overflow and underflow come out right
    return (1.0 + excess) * power_of_two(half) * power_of_two(doublings - half)


@inlined
def tanh(x: Lanes) -> Lanes:
    size = magnitude(x)
    doublings, excess = _split_exponential(2.0 * if_less(20.0, size, 20.0, size))
    scale = power_of_two(doublings)
    expm1 = fma(scale, excess, scale - 1.0)
    return copy_sign(expm1 / (expm1 + 2.0), x)


@inlined
def cosh(x: Lanes) -> Lanes:
    growth = exp(magnitude(x))
    return 0.5 * growth + 0.5 / growth


@inlined
def sinh(x: Lanes) -> Lanes:
    return tanh(x) * cosh(x)  # a difference of exponentials would cancel near zero


@inlined
def log(x: Lanes) -> Lanes:
    shift = if_less(x, 1.0, 64.0, -64.0)  # keeps subnormal and huge values in the range of `exponent_of`
    shifted = x * power_of_two(shift)
    doublings = exponent_of(shifted * math.sqrt(2.0))
    mantissa = shifted * power_of_two(0.0 - doublings)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    value = fma(doublings - shift, _LN2, 2.0 * ratio * _polynomial(_ATANH_SERIES, ratio * ratio))
    return if_less(0.0, x, if_less(x, np.inf, value, x), if_equal(x, 0.0, -np.inf, np.nan))


@inlined
def _if_even(whole: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return if_equal(nearest_integer(whole * 0.5) * 2.0, whole, then, otherwise)


@inlined
def _sine_after(x: Lanes, half_turns: Lanes) -> Lanes:
    """sin(x - π·half_turns), for an argument that this brings within ±π/2."""
    rest = fma(half_turns, -_PI_TAIL, fma(half_turns, -math.pi, x))
    return if_less(magnitude(x), _LARGEST_ANGLE, rest * _polynomial(_SIN_SERIES, rest * rest), np.nan)


@inlined
def sin(x: Lanes) -> Lanes:
    half_turns = nearest_integer(x * (1 / math.pi))
    return _sine_after(x, half_turns) * _if_even(half_turns, 1.0, -1.0)


@inlined
def cos(x: Lanes) -> Lanes:
    half_turns = nearest_integer(fma(x, 1 / math.pi, -0.5))
    return _sine_after(x, half_turns + 0.5) * _if_even(half_turns, -1.0, 1.0)


@inlined
def atan(x: Lanes) -> Lanes:
    size = magnitude(x)
    low, high = math.sqrt(2.0) - 1, math.sqrt(2.0) + 1  # tan(π/8) and tan(3π/8)
    above = if_less(size, low, size, if_less(size, high, size - 1.0, -1.0))
    below = if_less(size, low, 1.0, if_less(size, high, size + 1.0, size))
    offset = if_less(size, low, 0.0, if_less(size, high, math.pi / 4, math.pi / 2))
    rest = above / below
    return copy_sign(fma(rest, _polynomial(_ATAN_SERIES, rest * rest), offset), x)


@inlined
def asin(x: Lanes) -> Lanes:
    return atan(x / sqrt((1.0 - x) * (1.0 + x)))


@inlined
def acos(x: Lanes) -> Lanes:
    return 2.0 * atan(sqrt((1.0 - x) / (1.0 + x)))


@inlined
def power(base: Lanes, exponent: Lanes) -> Lanes:
    sign_if_negative = if_equal(nearest_integer(exponent), exponent, _if_even(exponent, 1.0, -1.0), np.nan)
    value = exp(exponent * log(magnitude(base))) * if_less(base, 0.0, sign_if_negative, 1.0)
    return if_equal(exponent, 0.0, 1.0, value)
