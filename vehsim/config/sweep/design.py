"""Which cases a batch has. Case i follows from the design alone."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...declarations.block import Array
from .sampling import Indices, Sample


@dataclass(frozen=True, eq=False)
class Options:
    """A column whose values are not numbers: each picks one of several settings."""

    settings: list[Any]
    picks: Indices

    @classmethod
    def of(cls, items: list[Any]) -> "Options":
        settings = {repr(item): item for item in items}
        places = {name: i for i, name in enumerate(settings)}
        return cls(list(settings.values()), np.array([places[repr(item)] for item in items]))

    def __len__(self) -> int:
        return len(self.picks)

    def __getitem__(self, index: Indices) -> Indices:
        return self.picks[index]

    @property
    def labels(self) -> list[str]:
        return ["null" if setting is None else str(setting) for setting in self.settings]


@dataclass(frozen=True)
class Span:
    """Evenly spaced values, worked out as they are needed."""

    first: float
    last: float
    count: int
    logarithmic: bool = False

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: Indices) -> Array:
        intervals = max(self.count - 1, 1)
        if self.logarithmic:
            values = self.first * (self.last / self.first) ** (index / intervals)
        else:
            values = self.first + index * ((self.last - self.first) / intervals)
        return np.where(index == intervals, self.last, values)

    def max(self) -> float:
        return max(self.first, self.last)


Column = Array | Span | Options


@dataclass(frozen=True)
class Design:
    """The table's rows, crossed with each axis of the grid, then with the sample."""

    table: dict[str, Column] = field(default_factory=dict)
    grid: dict[str, Column] = field(default_factory=dict)
    sample: Sample | None = None
    signals: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()

    @property
    def _factors(self) -> list[tuple[int, dict[str, Column]]]:
        """Columns that vary together, with their length."""
        groups = [self.table, *({key: axis} for key, axis in self.grid.items())]
        return [(max(map(len, group.values())), group) for group in groups if group]

    @property
    def shape(self) -> tuple[int, ...]:
        lengths = tuple(length for length, _ in self._factors)
        return (*lengths, self.sample.count) if self.sample else lengths

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def keys(self) -> list[str]:
        return [*self.table, *self.grid, *(self.sample.parameters if self.sample else ())]

    @property
    def options(self) -> dict[str, Options]:
        listed = self.table | self.grid
        return {key: column for key, column in listed.items() if isinstance(column, Options)}

    @property
    def variant_shape(self) -> list[int]:
        return [len(column.settings) for column in self.options.values()]

    def columns(self, start: int, stop: int) -> dict[str, Any]:
        """Each key's values for a run of cases; for options, which one is picked."""
        columns: dict[str, Any] = {}
        rest = np.arange(start, stop)
        if self.sample:
            rest, index = np.divmod(rest, self.sample.count)
            columns |= self.sample.columns(index)
        for length, group in reversed(self._factors):
            rest, index = np.divmod(rest, length)
            columns |= {key: column[index] for key, column in group.items()}
        return {key: columns[key] for key in self.keys}

    def most(self, key: str) -> float | None:
        """An upper bound on a key, if it is swept over numbers."""
        if self.sample and key in self.sample.parameters:
            return self.sample.parameters[key].high
        column = (self.table | self.grid).get(key)
        return None if column is None or isinstance(column, Options) else float(column.max())
