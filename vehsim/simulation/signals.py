"""Signals along trajectories. They follow from time and state alone, whichever solver ran."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..declarations.outputs import SIGNALS, STATES
from ..kernels.solver.batch_entries import Rows, derive_in_lanes, derive_singly
from .job import Job
from .readout import rows_of

DERIVED = tuple(name for name in SIGNALS if name not in STATES)


@cache
def _rows(names: tuple[str, ...]) -> Any:
    return rows_of(f"car.now.{name}" if name in SIGNALS else f"car.{name}" for name in names)


def derive(
    job: Job, names: tuple[str, ...], times: Array, states: Iterable[Array]
) -> dict[str, Array]:
    """Signals, or other cells of the car, from states that are (time,) or (case, time)."""
    first, *others = states
    flat: Any = tuple(state.ravel() for state in (first, *others))
    out = Rows(_rows(names), np.empty((len(names), first.size)))
    if first.size:
        kernel = derive_singly if first.ndim == 1 else derive_in_lanes
        kernel(job.memory(), job.inputs(), times, flat, out)
    return dict(zip(names, out.values.reshape(len(names), *first.shape), strict=True))


def all_signals(job: Job, times: Array, states: Array) -> dict[str, Array]:
    return dict(zip(STATES, states, strict=True)) | derive(job, DERIVED, times, states)
