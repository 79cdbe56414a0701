"""A car, or a batch of cars of one structure, laid out for the kernels."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..config.car.defaults import derived_defaults
from ..config.config import Config
from ..declarations.block import Array
from ..declarations.methods import ATOL_PER_RTOL, DEFAULT_RTOL
from ..declarations.options import options_of, signals_of, states_of
from ..kernels.builds import build_for
from ..kernels.lanes.primitives import LANES
from ..kernels.solver.block import NO_CASE
from .car_cells import car_cells
from .law_cells import LawCells
from .layout import Layout, Place, Pointed, first_spare_row, rows_of
from .milestones import levels_of
from .readout import Readout

_HELD_BY_GEARBOX = {name: f"car.held.{name}" for name in ("gear", "shifting", "shift_end")}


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
        values |= derived_defaults(values)
        options = options_of(values)
        self.build = build_for(values)
        self.states, self.signals = states_of(values), tuple(signals_of(values))
        self.levels = levels_of(config, values)
        self.readout = Readout(metrics, self.levels, values)
        self.rtol = values.get("solver.rtol", DEFAULT_RTOL.get(method, min(DEFAULT_RTOL.values())))
        self.atol = values.get("solver.atol", self.rtol * ATOL_PER_RTOL)

        cells: dict[Any, Any] = car_cells(values, self.states) | self.readout.requests()
        size = first_spare_row(len(self.levels))
        self.held: dict[str, Place] = dict(_HELD_BY_GEARBOX) if "gearbox" in options else {}
        """The values that change only between steps."""
        self.law = LawCells(values, size) if "controller" in options else None
        if self.law:
            cells |= self.law.cells
            self.held |= self.law.held
            size += self.law.row_count
        cells |= {"car.solver.rtol": self.rtol, "car.solver.atol": self.atol, "case": NO_CASE}
        held_rows = rows_of(self.held.values())
        cells |= {"car.held_count": len(held_rows), "car.held_rows": Pointed(held_rows)}
        self.layout = Layout(cells, size)

        self.kept = (*self.states, *self.held)
        """With the time, these give every signal."""
        packed = (f"step.first.{n}" for n in range(len(self.states)))
        self.present = LANES * rows_of(["step.start", *packed, *held_rows.tolist()])
        """Where in memory the first lane's time and kept values are."""
