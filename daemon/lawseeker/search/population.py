"""What one round hands to the next, and to everything that reads its result."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple, Self

import msgspec
import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.formula.formula import Formula

_FORECASTS_KEPT = 100


class Forecast(NamedTuple):
    """What the leader of the time said about a point before it saw any label there."""

    point_key: int
    value: float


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
    depth: int = 0  # that matching has reached on them
    stale_steps: int = 0  # since a proposer last improved on the leader
    effort: float = 0.0  # steps of search so far, each counted by the share of the present labels that it had

    def to_bytes(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), level=1)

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
        rows = np.flatnonzero(~np.isin(data.point_keys, np.frombuffer(self.point_keys, np.int32)))[-_FORECASTS_KEPT:]
        new = dict(zip(data.point_keys[rows].tolist(), self.models[0].predict(data.inputs[rows]).tolist(), strict=True))
        old = [forecast for forecast in self.forecasts if forecast.point_key not in new]
        return (*old, *map(Forecast._make, new.items()))[-_FORECASTS_KEPT:]
