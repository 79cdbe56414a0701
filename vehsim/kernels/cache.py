"""Where compiled code is kept between runs."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache, NullCache
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from .host import cpu_features, cpu_name, lane_count, numba_settings


@cache
def source_digest() -> str:
    """A hash of all that is compiled: numba's own cache misses edits to a callee."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("kernels/**/*.py"), *package.glob("declarations/*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


@cache
def cache_folder() -> Path:
    """One folder for each combination of sources, compiler and CPU."""
    key = f"{source_digest()} {sys.version} {numba.__version__} {cpu_name()} {cpu_features()}"
    key += f" {lane_count()}"
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("vehsim")
    return Path(root, hashlib.sha256(key.encode()).hexdigest()[:16])


class _LoadingContext:
    """numba's target context, for code that is compiled already.

    The real one would first import all that numba can compile, which takes a third of a second.
    """

    def refresh(self) -> None:
        rtsys.initialize(cpu_target.target_context)

    def __getattr__(self, name: str) -> Any:
        return getattr(cpu_target.target_context, name)


class KeptCode:
    """One function's machine code on disk. With nowhere to write, or a full disk, none is kept."""

    def __init__(self, function: Callable[..., Any], signature: tuple[Any, ...]) -> None:
        self._files, self._signature, folder = NullCache(), signature, cache_folder()
        with numba_settings(CACHE_DIR=str(folder)), suppress(OSError, RuntimeError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                self._files = FunctionCache(function)

    def load(self) -> Any:
        try:
            return self._files.load_overload(self._signature, _LoadingContext())
        except (EOFError, UnpicklingError):
            # A crash can leave a file cut short.
            self._files.flush()
            return None

    def save(self, code: Any) -> None:
        with suppress(OSError):
            self._files.save_overload(self._signature, code)
