"""What numba compiles for, and with which settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding
import numba


def cpu_name() -> str:
    return str(numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name())


def cpu_features() -> str:
    """What numba compiles for, as in "+avx2,-avx512f"."""
    return str(numba.config.CPU_FEATURES or llvmlite.binding.get_host_cpu_features().flatten())


def lane_count() -> int:
    """Four registers to a value: dependent chains need several in flight, and more would spill."""
    chosen = os.environ.get("VEHSIM_LANES")
    return int(chosen) if chosen in ("16", "32") else 32 if "+avx512f" in cpu_features() else 16


@contextmanager
def numba_settings(**settings: Any) -> Iterator[None]:
    """For vehsim's kernels only: the user's own numba code keeps its settings."""
    usual = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(usual)
