"""How kernels are compiled and where their machine code is cached.

No decorator here turns on `fastmath`, which would remove the checks for NaN. Division by zero gives infinity.
Each sets `_nrt` and `forceinline`, because numba would otherwise inherit them from the first caller that it compiles.
"""

import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, cast

import numba
import platformdirs
from numba.core.caching import UserWideCacheLocator

_SOURCE_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from (lawseeker[\w.]*) import (\w*)", re.MULTILINE)
_HELPER_OPTIONS = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It may allocate arrays, and releases the interpreter lock."""
    return _compile_cached(function, nogil=True, _nrt=True)


def hot_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function of an inner loop. It counts no references, so it can neither allocate nor return arrays."""
    return _compile_cached(function, nogil=True, _nrt=False)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call, which is quicker. It cannot allocate arrays."""
    return cast(Function, numba.njit(function, forceinline=False, **_HELPER_OPTIONS))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a small helper into each of its callers, so that its arguments stay in registers."""
    return cast(Function, numba.njit(function, forceinline=True, **_HELPER_OPTIONS))


def pasted[Function: Callable[..., Any]](function: Function) -> Function:
    """Paste a helper with one caller into that caller's source, so that all that it calls is not compiled once more."""
    return cast(Function, numba.njit(function, inline="always", **_HELPER_OPTIONS))


def _compile_cached[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    others = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{SourceHashLocator.__name__}"
    try:
        return cast(
            Function,
            numba.njit(function, cache=True, error_model="numpy", no_cfunc_wrapper=True, forceinline=False, **options),
        )
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = others


class SourceHashLocator(UserWideCacheLocator):
    """Keys a module's cache on all the source that it imports, because numba misses edits to a callee elsewhere."""

    def __init__(self, py_func: Callable[..., Any], py_file: str) -> None:
        super().__init__(py_func, py_file)
        self._folder = _cache_folder(Path(py_file))

    def get_cache_path(self) -> str:
        return str(self._folder)

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> Self:
        return cls(py_func, py_file)


@functools.cache
def _cache_folder(source: Path) -> Path:
    root = platformdirs.user_cache_path("lawseeker") / "kernels"
    root.mkdir(mode=0o700, parents=True, exist_ok=True)  # private, because numba's cache files are pickles
    checked = "-checked" * bool(numba.config.BOUNDSCHECK)  # numba's own key leaves that out
    return root / f"{source.stem}-{_source_hash(source)[:16]}{checked}"


@functools.cache
def _source_hash(source: Path) -> str:
    text = source.read_text(encoding="utf-8")
    digest = hashlib.sha256(text.encode())
    for package, name in _OWN_IMPORT.findall(text):
        folder = _SOURCE_ROOT.joinpath(*package.split("."))
        imported = folder / f"{name}.py" if folder.is_dir() else folder.with_suffix(".py")
        digest.update(_source_hash(imported).encode())
    return digest.hexdigest()
