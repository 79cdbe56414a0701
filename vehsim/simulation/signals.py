"""Signals along trajectories. They follow from the time and kept values, whichever solver ran."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..declarations.outputs import SIGNALS
from ..declarations.states import CORE_STATES, STATES
from ..kernels.solver.batch_entries import Rows, derive_in_lanes, derive_singly
from .job import Job
from .layout import Place, rows_of


def parts_of(kept: Array) -> list[Array]:
    """One run's (value, time) as the kernels take it: each core state, and then the rest."""
    return [*kept[:CORE_STATES], kept[CORE_STATES:]]


def flat(parts: Sequence[Array]) -> Any:
    return tuple(part.ravel() for part in parts)


def _cell(job: Job, name: str) -> Place:
    return job.held.get(name) or (f"car.now.{name}" if name in SIGNALS else f"car.{name}")


def derive(
    job: Job, names: tuple[str, ...], times: Array, parts: Sequence[Array]
) -> dict[str, Array]:
    """Signals, or other cells of the car, for one run or for each of a job's cases."""
    shape = parts[0].shape
    out = Rows(rows_of(_cell(job, name) for name in names), np.empty((len(names), parts[0].size)))
    if parts[0].size:
        entry = derive_singly if len(shape) == 1 else derive_in_lanes
        entry[job.build](job.layout.memory(), job.layout.inputs(), times, flat(parts), out)
    return dict(zip(names, out.values.reshape(len(names), *shape), strict=True))


def all_signals(job: Job, times: Array, kept: Array) -> dict[str, Array]:
    derived = job.signals[CORE_STATES:]
    return dict(zip(STATES, kept, strict=False)) | derive(job, derived, times, parts_of(kept))
