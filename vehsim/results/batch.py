"""The result of many cases."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ..config.config import Config
from ..config.stored import stored_config
from ..config.sweep.design import Design
from ..container import decoded
from ..declarations.block import Array
from ..declarations.outputs import STATUSES, ended_well
from ..errors import InputError, suggestion
from . import frames, hdf5
from .batch_file import write_batch
from .files import Destination, check_destination

# A larger file is read a column at a time, as it is asked for.
LARGEST_READ_WHOLE = 50_000_000
CASES_AT_ONCE = 250_000
_ATTRIBUTES = (
    "fingerprint",
    "checked_cases",
    "checked_on",
    "largest_difference",
    "most_different_case",
)


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """The results of many cases. `len(batch)` counts them.

    `batch["end_speed"]` is (case,). A kept signal is (case, time), and NaN after an end.
    """

    config: Config
    columns: Mapping[str, Any]
    """The swept keys, the status, the metrics and the kept signals, by name."""
    time: Array
    """The times of the kept signals."""
    attributes: dict[str, Any] = field(default_factory=dict)
    """For a sweep's file: its fingerprint, and how far its checked cases were from Radau."""

    @property
    def design(self) -> Design:
        assert self.config.design is not None
        return self.config.design

    @property
    def method(self) -> str:
        """The solver that ran."""
        return str(self.config["solver.method"])

    @property
    def status(self) -> Any:
        """Each case's outcome as text. `batch["status"]` has the codes."""
        return np.array(STATUSES)[self["status"]]

    @property
    def signals(self) -> list[str]:
        """The names of the kept signals."""
        return [name for name, column in self.columns.items() if column.ndim == 2]

    @property
    def metrics(self) -> list[str]:
        """The names of the kept metrics."""
        others = {"status", *self.design.keys, *self.signals}
        return [name for name in self.columns if name not in others]

    def __len__(self) -> int:
        return len(self.columns["status"])

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> Any:
        return self.time if name == "time" and self.signals else self.part(name, slice(None))

    def __repr__(self) -> str:
        return f"<Batch on {self.method}: {len(self):,} cases of {', '.join(self.design.keys)}>"

    def _repr_html_(self) -> str:
        from .notebook import batch_table

        return batch_table(self)

    def part(self, name: str, cases: slice) -> Any:
        """Some cases of one column, read without the rest."""
        if name not in self.columns:
            raise KeyError(f"This batch did not keep {name}. {suggestion(name, self.columns)}")
        return decoded(self.columns[name][cases])

    def sound(self, name: str, cases: slice = slice(None)) -> Array:
        """A column, with NaN for each case that failed or lifted."""
        return np.where(ended_well(self.part("status", cases)), self.part(name, cases), np.nan)

    def slices(self, at_once: int = CASES_AT_ONCE) -> list[slice]:
        return [slice(i, min(i + at_once, len(self))) for i in range(0, len(self), at_once)]

    def counts(self) -> dict[str, int]:
        """How many cases had each outcome."""
        totals = np.zeros(len(STATUSES), int)
        for cases in self.slices():
            totals += np.bincount(self.part("status", cases), minlength=len(STATUSES))
        return {name: count for name, count in zip(STATUSES, totals.tolist(), strict=True) if count}

    def to_pandas(self) -> Any:
        """A `DataFrame` with one row a case, and the status as text."""
        columns = {name: self[name] for name in self.columns if name not in self.signals}
        return frames.frame({"case": range(len(self)), **columns, "status": self.status}, "case")

    def to_xarray(self) -> Any:
        """A `Dataset`. A grid has one dimension for each of its keys, and other designs `case`."""
        design, sizes = self.design, {"case": len(self)}
        if design.grid:
            axes = [*["row"] * bool(design.table), *design.grid, *["sample"] * bool(design.sample)]
            sizes = dict(zip(axes, design.shape, strict=True))
        variables: dict[str, hdf5.Variable] = (
            {"time": (("time",), self.time)} if self.signals else {}
        )
        for name in self.columns:
            column = self[name].reshape(*sizes.values(), *self.columns[name].shape[1:])
            if name in design.grid:
                variables[name] = (
                    (name,),
                    column[tuple(np.s_[:] if a == name else 0 for a in sizes)],
                )
            else:
                variables[name] = (*sizes, "time")[: column.ndim], column
        return frames.dataset(variables, {"method": self.method} | self.attributes)

    def save(self, path: Destination, *, force: bool = False) -> None:
        """Write HDF5. Replacing any file needs `force`."""
        slices = self.slices(1 + CASES_AT_ONCE // max(1, len(self.time)))
        parts = ({name: column[cases] for name, column in self.columns.items()} for cases in slices)
        write_batch(
            check_destination(path, None, force), self.config, self.time, self.attributes, parts
        )

    @classmethod
    def from_file(cls, file: Any) -> Self:
        columns, config = hdf5.datasets(file), stored_config(file)
        if config.design is None or config.design.size != len(columns.pop("case")):
            raise InputError(f"{file.filename} is damaged: its cases do not match its config")
        time = columns.pop("time", np.empty(0))[()]
        if sum(column.nbytes for column in columns.values()) <= LARGEST_READ_WHOLE:
            columns = {name: dataset[()] for name, dataset in columns.items()}
        notes = {
            name: value for name, value in hdf5.attributes(file).items() if name in _ATTRIBUTES
        }
        return cls(config, columns, time, notes)
