"""What a round is given and what it finds. The daemon keeps findings, and never looks inside a population."""

import zlib
from typing import NamedTuple, Self

import msgspec

from lawseeker.study.table import Snapshot
from lawseeker_client.results import Milestone, Model, VerdictState


class OutputFindings(msgspec.Struct, frozen=True):
    verdict: VerdictState = "too_few_labels"
    message: str = "There are no labels yet."
    models: list[Model] = []
    front: list[Model] = []
    progress: list[Milestone] = []
    identified: bool = False


class Findings(msgspec.Struct, frozen=True):
    outputs: dict[str, OutputFindings]
    populations: dict[str, bytes] = {}
    version: int = 0  # of the study that they cover
    settled: bool = True  # more search on these labels has nothing to gain
    rounds: int = 0
    candidates: int = 0
    ending: str = ""  # why there is no reason to measure more, unless the verdicts say so

    def to_bytes(self) -> bytes:
        packed = msgspec.msgpack.encode(self)
        return zlib.crc32(packed).to_bytes(4) + packed

    @classmethod
    def from_bytes(cls, checkpoint: bytes) -> Self:
        """Raises ValueError if the checkpoint is damaged."""
        if zlib.crc32(checkpoint[4:]).to_bytes(4) != checkpoint[:4]:
            raise ValueError("the checksum is wrong")
        try:
            return msgspec.msgpack.decode(checkpoint[4:], type=cls)
        except msgspec.DecodeError as error:
            raise ValueError(str(error)) from None


class Job(NamedTuple):
    snapshot: Snapshot
    version: int
    number: int  # rounds before this one
    seconds: float  # for the search, unless the study counts steps
    idle: bool  # the labels are those of the round before


class Searched(NamedTuple):
    populations: dict[str, bytes]
    candidates: int
