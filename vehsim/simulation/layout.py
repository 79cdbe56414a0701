"""The kernels' memory for a run, filled in by the paths of its cells."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..declarations.block import Array
from ..kernels.lanes.memory import allocate, column_offset, row_of, rows_in
from ..kernels.solver.batch_entries import Rows
from ..kernels.solver.block import LevelEvent, RunState

Place = str | int
"""A cell's dotted path from `RunState`, or its row. The car comes first, so rows are its too."""


class Pointed(NamedTuple):
    """The numbers that a `Column` field points to."""

    numbers: Any


@cache
def row(place: Place) -> int:
    return place if isinstance(place, int) else row_of(RunState, place)


def rows_of(places: Iterable[Place]) -> Any:
    return np.array([row(place) for place in places], np.int64)


def first_spare_row(levels: int) -> int:
    return rows_in(RunState) + levels * rows_in(LevelEvent)


class Layout:
    """Each cell takes a number, an array with one for each case, or something `Pointed` to."""

    def __init__(self, cells: Mapping[Any, Any], size: int) -> None:
        self._template, self._tail = np.zeros(size), np.empty(0)
        self._by_case: dict[int, Array] = {}
        for place, value in cells.items():
            if type(value) is np.ndarray:
                self._by_case[row(place)] = value
            elif type(value) is Pointed:
                self._template[row(place)] = column_offset(row(place), size, self._tail.size)
                self._tail = np.append(self._tail, value.numbers)
            else:
                self._template[row(place)] = value

    def set(self, place: Place, value: float) -> None:
        self._template[row(place)] = value

    def memory(self) -> Array:
        return allocate(self._template, self._tail)

    def inputs(self, cases: slice = slice(None)) -> Rows:
        """What differs from case to case."""
        columns = [column[cases] for column in self._by_case.values()]
        return Rows(rows_of(self._by_case), np.array(columns, float, ndmin=2))
