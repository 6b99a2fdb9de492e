"""What a user may say of the noise, apart from `specification` so that the daemon can check it without NumPy."""

from typing import Literal

NoiseKind = Literal["auto", "additive", "relative"]
