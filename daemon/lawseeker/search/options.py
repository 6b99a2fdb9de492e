"""The choices that a search offers, apart from `settings` so that the daemon can check them without loading numba."""

from typing import Literal

Proposer = Literal["evolution", "matching", "edits"]
Tuning = Literal["both", "bison", "levenberg", "none"]
Inheritance = Literal["lamarck", "baldwin"]
