"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import llvmlite.binding
import numba
import platformdirs
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from .linking import UNFOLDED, Build, Constants, link, present_build

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R")

# `select` evaluates both arms, so a division by zero must not raise. Kernels never allocate, so
# they need no reference counts. There is no fastmath: what the compiler fuses could then differ
# between widths, so `fma` is written out where it matters.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# The kernels are vectors already. More optimising takes longer, and makes them no faster.
LIGHT_TOUCH = {"OPT": type(numba.config.OPT)(1), "LOOP_VECTORIZE": False}

log = logging.getLogger("vehsim")


def kernel(function: F) -> F:
    """Let compiled code call a function. From Python it stays a plain function."""
    return link(function, function)


def inlined_kernel(function: F) -> F:
    """A `kernel` that is copied into each caller, at a cost in compile time."""
    return link(function, function, inline=True)


def in_place_of(ufunc: Callable[[Any], Any]) -> Callable[[F], F]:
    """Like `kernel`, for a function of one number that is NumPy's when called from Python."""

    def decorate(function: F) -> F:
        def interpreted(x: Any) -> Any:
            return ufunc(x)

        return cast(F, link(interpreted, function))

    return decorate


class Entry(Generic[P, R]):
    """Lets Python call a kernel, which is compiled on first use and kept on disk.

    `entry[build]` is the kernel in one of the car's builds. An entry takes one set of argument
    types: numba takes no lock on its cache, and that way processes that race write the same files.
    It holds the GIL, so threads may share its memory.
    """

    releases_gil = False
    constants: Constants = ()
    """Fields that it fixes, besides those of the build."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._builds: dict[str, Callable[P, R]] = {}

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        return self[UNFOLDED](*arguments, **keywords)

    def __getitem__(self, build: Build) -> Callable[P, R]:
        return self._builds.get(build.name) or partial(self._compile_and_call, build)

    def _compile_and_call(self, build: Build, *arguments: Any, **_: Any) -> R:
        compiled: Callable[..., R] = self._builds.get(build.name) or self._compiled(
            build, arguments
        )
        return compiled(*arguments)

    def _compiled(self, build: Build, arguments: tuple[Any, ...]) -> Callable[P, R]:
        with global_compiler_lock:
            if build.name not in self._builds:
                fixed = build._replace(entry_constants=self.constants)
                signature = tuple(map(numba.typeof, arguments))
                self._builds[build.name] = _compile(
                    self._function, fixed, signature, self.releases_gil
                )
        return self._builds[build.name]


class ThreadedEntry(Entry[P, R]):
    """Lets other threads run meanwhile."""

    releases_gil = True


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says, once, why the first run is slow."""

    has_spoken = False

    def on_start(self, _: Any) -> None:
        if not _Announcer.has_spoken:
            log.warning("Compiling vehsim's kernels for this machine. Later runs reuse them.")
        _Announcer.has_spoken = True

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def _numba_settings(**settings: Any) -> Iterator[None]:
    """For vehsim's kernels only: the user's own numba code keeps its settings."""
    usual = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(usual)


def _cached(function: Callable[..., Any], nogil: bool) -> Any:
    dispatcher, folder = numba.njit(nogil=nogil, **OPTIONS)(function), cache_folder()
    # With nowhere to write, the code stays in memory.
    with _numba_settings(CACHE_DIR=str(folder)), suppress(OSError, RuntimeError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            dispatcher.enable_caching()
    return dispatcher


def _compile(function: Any, build: Build, signature: tuple[Any, ...], nogil: bool) -> Any:
    # Cache files and symbols are named for the function, so each build needs a copy of its own.
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ += f"_{build.name}"
    dispatcher, earlier_build = _cached(copy, nogil), present_build.set(build)
    try:
        with event.install_listener("numba:compile", _Announcer()), _numba_settings(**LIGHT_TOUCH):
            dispatcher.compile(signature)
    except OSError:
        # On a full disk the code was compiled, and only not saved.
        if not dispatcher.signatures:
            raise
    finally:
        present_build.reset(earlier_build)
    dispatcher.disable_compile()
    return dispatcher


@cache
def source_digest() -> str:
    """A hash of all that is compiled: numba's own cache misses edits to a callee."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("kernels/**/*.py"), *package.glob("declarations/*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def cpu_features() -> str:
    """What numba compiles for, as in "+avx2,-avx512f"."""
    return str(numba.config.CPU_FEATURES or llvmlite.binding.get_host_cpu_features().flatten())


def lane_count() -> int:
    """Four registers to a value: dependent chains need several in flight, and more would spill."""
    chosen = os.environ.get("VEHSIM_LANES")
    return int(chosen) if chosen in ("16", "32") else 32 if "+avx512f" in cpu_features() else 16


@cache
def cache_folder() -> Path:
    """One folder for each combination of sources, compiler and CPU."""
    cpu = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    key = f"{source_digest()} {sys.version} {numba.__version__} {cpu} {cpu_features()}"
    key += f" {lane_count()}"
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("vehsim")
    return Path(root, hashlib.sha256(key.encode()).hexdigest()[:16])
