"""What an export holds, whatever its format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...declarations.outputs import STATUSES
from ...errors import InputError
from .. import hdf5
from ..batch import Batch
from ..run import Run
from ..stiffness import Stiffness
from ..stiffness_file import QUANTITIES
from .text import ROWS_AT_ONCE, Block, in_blocks

Result = Run | Batch | Stiffness


def unit(name: str) -> str:
    """As in the HDF5 file: in ASCII, and 1 for a ratio, a count or a word."""
    return str(hdf5.attributes_of(name)["units"])


def trial_unit(name: str) -> str:
    return QUANTITIES[f"trial_{name}"].unit if f"trial_{name}" in QUANTITIES else "1"


def heading(name: str, its_unit: str) -> str:
    return name if its_unit == "1" else f"{name} ({its_unit})"


@dataclass(frozen=True)
class Table:
    """Its blocks are read as they are needed, and only once."""

    name: str
    rows: int
    blocks: Iterable[Block]
    unit_of: Callable[[str], str] = unit

    def with_units(self) -> Iterator[Block]:
        for block in self.blocks:
            yield {heading(name, self.unit_of(name)): column for name, column in block.items()}


def _case_blocks(batch: Batch) -> Iterator[Block]:
    names = [name for name in batch.columns if name not in batch.signals]
    for cases in batch.slices(ROWS_AT_ONCE):
        block = {"case": np.arange(cases.start, cases.stop)} | {
            name: batch.part(name, cases) for name in names
        }
        yield block | {"status": np.array(STATUSES)[block["status"]]}


def _signal_blocks(batch: Batch) -> Iterator[Block]:
    for cases in batch.slices(max(1, ROWS_AT_ONCE // len(batch.time))):
        case, time = np.meshgrid(np.arange(cases.start, cases.stop), batch.time, indexing="ij")
        block = {"case": case, "time": time} | {
            name: batch.part(name, cases) for name in batch.signals
        }
        running = ~np.isnan(block[batch.signals[0]])
        yield {name: column[running] for name, column in block.items()}


def _trajectories(batch: Batch) -> Table:
    """One row for each case and each time up to its end."""
    if not batch.signals:
        raise InputError("the sweep kept no trajectories. Name some under sweep.signals.")
    ends = (batch.part("end_time", cases) for cases in batch.slices())
    rows = sum(int(np.searchsorted(batch.time, end, "right").sum()) for end in ends)
    return Table("signals", rows, _signal_blocks(batch))


def tables_of(result: Result, trajectories: bool) -> list[Table]:
    """A run's signals, a stiffness study's trials, or a sweep's cases and then its trajectories."""
    if isinstance(result, Run):
        signals = {"time": result.time} | result.signals
        return [Table("signals", len(result.time), in_blocks(signals))]
    if isinstance(result, Stiffness):
        return [Table("trials", len(result.trials), [result.trial_columns()], trial_unit)]
    cases = Table("cases", len(result), _case_blocks(result))
    return [cases, _trajectories(result)] if trajectories else [cases]


def notes_on(result: Result) -> dict[str, Any]:
    """How a result came about."""
    if isinstance(result, Stiffness):
        return {"verdict": result.diagnosis.verdict, "accuracy": result.accuracy}
    if isinstance(result, Batch):
        return {"method": result.method} | result.attributes
    return {name: getattr(result, name) for name in ("status", "method", "rtol", "atol")}
