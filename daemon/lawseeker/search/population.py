"""What one round hands to the next, and to everything that reads its result."""

import math
import zlib
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import msgspec
import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise
from lawseeker.formula.formula import Formula
from lawseeker.search.approximation.fitter import Descent

FORECASTS_KEPT = _ROUNDS_KEPT = 100


class Forecast(NamedTuple):
    """What the leader of the time said about a point before it saw any label there."""

    point_key: int
    value: float  # of the leading law
    approximation: float = math.nan  # the likeliest truth, if approximations led
    deviation: float = math.nan  # of that, before forecasts had their say


class Progress(NamedTuple):
    labels: int
    error: float  # of the most accurate approximation, or infinite if there was none


class Piece(NamedTuple):
    """A formula that fits some of the labels."""

    formula: Formula
    noise: Noise
    cost: float  # of describing it


class Memory(NamedTuple):
    """What the sources of offspring carry from round to round."""

    depth: int = 0  # that matching has reached on these labels
    credits: tuple[tuple[str, float], ...] = ()  # toward each source's next turn
    gains: tuple[tuple[str, float], ...] = ()
    pieces: tuple[Piece, ...] = ()


NO_MEMORY = Memory()


@dataclass(frozen=True)
class Population:
    models: tuple[Model, ...] = ()  # the leader and its distinct rivals, best first
    front: tuple[Model, ...] = ()  # each fits better than any smaller one; smallest first
    formulas: tuple[Formula, ...] = ()  # everything retained, fitted to the labels
    candidates: int = 0  # tried in the last round
    settled: bool = False  # more search on the same labels has nothing to gain
    forecasts: tuple[Forecast, ...] = ()
    point_keys: bytes = b""  # of the rows that it has seen
    digest: int = 0  # of those rows
    memory: Memory = NO_MEMORY
    stale_steps: int = 0  # since a proposer last improved on the leader
    effort: float = 0.0  # steps of search so far, each counted by the share of the present labels that it had
    displaced: tuple[Model, ...] = ()  # the leading laws, while `models` are approximations
    approximations: tuple[Descent, ...] = ()
    progress: tuple[Progress, ...] = ()  # since the space or the specification last changed
    task: int = 0  # a digest of those two
    guesses: tuple[Model, ...] = ()  # each of the user's, wherever it ranks
    only_guesses: bool = False

    @property
    def laws(self) -> tuple[Model, ...]:
        """The leader of the search for a law, and its rivals."""
        return self.displaced or self.models

    @property
    def listed(self) -> tuple[Model, ...]:
        """The leader, its rivals and then the other guesses."""
        shown = {model.guess for model in self.models}
        share = 0.0 if self.displaced else 1.0
        return *self.models, *(replace(e, support=share * e.support) for e in self.guesses if e.guess not in shown)

    def to_bytes(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self, enc_hook=np.generic.item), level=1)

    @classmethod
    def from_bytes(cls, checkpoint: bytes) -> Self:
        try:
            return msgspec.msgpack.decode(zlib.decompress(checkpoint), type=cls)
        except (zlib.error, msgspec.DecodeError) as error:
            raise ValueError(f"damaged checkpoint: {error}") from None

    def forecasts_with(self, data: Data) -> tuple[Forecast, ...]:
        """The record of forecasts, with the leader's for the points of `data` that it has not seen."""
        if not self.models:
            return self.forecasts
        rows = np.flatnonzero(~np.isin(data.point_keys, np.frombuffer(self.point_keys, np.int32)))[-FORECASTS_KEPT:]
        points, columns = data.inputs[rows], [self.laws[0].predict(data.inputs[rows])]
        if misfit := self.models[0].misfit:
            truth, deviation = misfit.predict(points)
            columns += [truth, deviation / misfit.factor]
        new = dict(zip(data.point_keys[rows].tolist(), np.transpose(columns).tolist(), strict=True))
        old = [forecast for forecast in self.forecasts if forecast.point_key not in new]
        return (*old, *(Forecast(key, *said) for key, said in new.items()))[-FORECASTS_KEPT:]

    def after(self, previous: Population, data: Data) -> Self:
        """With its own error added to the progress that `previous` had made."""
        task = zlib.crc32(data.extent.tobytes() + repr(data.specification).encode())
        earlier = [each for each in previous.progress if each.labels < len(data) and previous.task == task]
        error = min((model.accuracy.high for model in self.models if model.accuracy), default=math.inf)
        return replace(self, progress=(*earlier, Progress(len(data), error))[-_ROUNDS_KEPT:], task=task)
