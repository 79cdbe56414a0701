"""How kernels are compiled."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from .cache import KeptCode
from .host import numba_settings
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
        if build.name not in self._builds:
            self._add(build._replace(entry_constants=self.constants), arguments)
        compiled: Callable[..., R] = self._builds[build.name]
        return compiled(*arguments)

    def _add(self, build: Build, arguments: tuple[Any, ...]) -> None:
        with global_compiler_lock:
            # Another thread may have been first.
            if build.name not in self._builds:
                signature = tuple(map(numba.typeof, arguments))
                compiled = _compile(self._function, build, signature, self.releases_gil)
                self._builds[build.name] = compiled


class ThreadedEntry(Entry[P, R]):
    """Lets other threads run meanwhile."""

    releases_gil = True


@cache
def _announce() -> None:
    log.warning("Compiling vehsim's kernels for this machine. Later runs reuse them.")


@contextmanager
def _compiling(build: Build) -> Iterator[None]:
    _announce()
    earlier_build = present_build.set(build)
    try:
        with numba_settings(**LIGHT_TOUCH):
            yield
    finally:
        present_build.reset(earlier_build)


def _compile(function: Any, build: Build, signature: tuple[Any, ...], nogil: bool) -> Any:
    # Cache files and symbols are named for the function, so each build needs a copy of its own.
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ += f"_{build.name}"
    dispatcher, kept = numba.njit(nogil=nogil, **OPTIONS)(copy), KeptCode(copy, signature)
    if code := kept.load():
        dispatcher.add_overload(code)
    else:
        with _compiling(build):
            dispatcher.compile(signature)
        kept.save(dispatcher.overloads[signature])
    dispatcher.disable_compile()
    return dispatcher
