"""Random numbers inside kernels: SplitMix64, whose whole state is one word that the caller owns."""

import math

import numpy as np
from numpy.typing import NDArray

from lawseeker.formula.compiler import inlined

Stream = NDArray[np.uint64]

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIXER, _SECOND_MIXER = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def new_stream(rng: np.random.Generator) -> Stream:
    return rng.integers(2**64, size=1, dtype=np.uint64)


@inlined
def scramble(word: np.uint64) -> np.uint64:
    """A one-to-one map in which every bit of the result depends on every bit of `word`. It also serves as a hash."""
    word = (word ^ (word >> np.uint64(30))) * _FIRST_MIXER
    word = (word ^ (word >> np.uint64(27))) * _SECOND_MIXER
    return word ^ (word >> np.uint64(31))


@inlined
def _bits(stream: Stream, count: int) -> int:
    stream[0] += _STEP
    return int(np.int64(scramble(stream[0]) >> np.uint64(64 - count)))


@inlined
def uniform(stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * (_bits(stream, 53) * 2.0**-53)


@inlined
def below(stream: Stream, count: int) -> int:
    """A whole number from 0 to `count - 1`, for a count under 2**31."""
    return (_bits(stream, 32) * count) >> 32


@inlined
def chance(stream: Stream, probability: float) -> bool:
    return uniform(stream, 0.0, 1.0) < probability


@inlined
def gaussian(stream: Stream) -> float:
    return math.sqrt(-2.0 * math.log(uniform(stream, 1.0, 0.0))) * math.cos(uniform(stream, 0.0, math.tau))
