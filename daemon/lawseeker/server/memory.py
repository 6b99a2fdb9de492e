"""Returns memory that a process has finished with to the system."""

import ctypes
import sys

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def give_back() -> None:
    """glibc keeps freed pages for later use. Other allocators return them unasked."""
    if _trim:
        _trim(0)
