"""A car, or a batch of cars of one structure, laid out for the kernels."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np

from ..config.car.inputs import Cosine, Table, varies
from ..config.config import Config
from ..declarations.block import Array
from ..declarations.keys import TORQUE_CURVE
from ..declarations.methods import ATOL_PER_RTOL, DEFAULT_RTOL
from ..kernels.car.block import Car
from ..kernels.car.inputs import COSINE, OVER_DISTANCE, OVER_TIME
from ..kernels.lanes.memory import allocate, column_offset, row_of, rows_in
from ..kernels.solver.batch_entries import Rows
from ..kernels.solver.block import NO_CASE, LevelEvent, RunState
from ..kernels.tire.cells import number_cells, tire_cells
from .milestones import levels_of
from .options import option_cells
from .pieces import linear_form
from .readout import Readout


@cache
def _car_row(path: str) -> int:
    return row_of(RunState, f"car.{path}")


class Job:
    """`method` is a solver's name or class. `columns` gives keys one value for each case."""

    def __init__(
        self,
        config: Config,
        method: Any,
        metrics: Iterable[str] = (),
        columns: Mapping[str, Array] | None = None,
    ) -> None:
        self.config, self.method = config, method
        values = config.case_values(columns or {})
        self.levels = levels_of(config, values)
        self.readout = Readout(metrics, self.levels, values["initial.rollout"])
        self.rtol = values.get("solver.rtol", DEFAULT_RTOL.get(method, min(DEFAULT_RTOL.values())))
        self.atol = values.get("solver.atol", self.rtol * ATOL_PER_RTOL)
        self._template = np.zeros(rows_in(RunState) + len(self.levels) * rows_in(LevelEvent))
        self._tail = np.empty(0)

        car = option_cells(values) | tire_cells(values) | number_cells(values)
        car |= self._signal_cells(values) | {"solver.rtol": self.rtol, "solver.atol": self.atol}
        run = self.readout.requests() | {"case": NO_CASE}
        cells = {_car_row(path): value for path, value in car.items()}
        cells |= {row_of(RunState, path): value for path, value in run.items()}
        self._columns = {
            row: cells.pop(row) for row in list(cells) if type(cells[row]) is np.ndarray
        }
        self._template[list(cells)] = list(cells.values())

    def _table_cells(self, key: str, table: Table) -> dict[str, Any]:
        knots, values = linear_form(table)
        cells = {"kind": OVER_TIME if table.axis == "time" else OVER_DISTANCE, "size": len(knots)}
        for name, column in (("knots", knots), ("values", values)):
            row = _car_row(f"{key}.{name}")
            cells[name] = column_offset(row, self._template.size, self._tail.size)
            self._tail = np.append(self._tail, column)
        return cells

    def _signal_cells(self, values: Mapping[str, Any]) -> dict[str, Any]:
        varying = {key: signal for key, signal in values.items() if varies(signal)}
        rows = [row_of(Car, key) for key in varying if key != TORQUE_CURVE]
        cells = {"varying_count": len(rows)} | {f"varying_rows.{i}": r for i, r in enumerate(rows)}
        for key, signal in varying.items():
            is_cosine = isinstance(signal, Cosine)
            parts = vars(signal) | {"kind": COSINE} if is_cosine else self._table_cells(key, signal)
            cells |= {f"{key}.{name}": part for name, part in parts.items()}
        return cells

    def memory(self) -> Array:
        return allocate(self._template, self._tail)

    def inputs(self, cases: slice = slice(None)) -> Rows:
        """What differs from case to case."""
        columns = [column[cases] for column in self._columns.values()]
        return Rows(np.array(list(self._columns), np.int64), np.array(columns, float, ndmin=2))
