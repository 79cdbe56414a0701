"""A car, or a batch of cars of one structure, laid out for the kernels."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..config.config import Config
from ..declarations.block import Array
from ..declarations.methods import ATOL_PER_RTOL, DEFAULT_RTOL
from ..declarations.states import ALL_STATES
from ..kernels.builds import CORE
from ..kernels.lanes.primitives import LANES
from ..kernels.solver.block import NO_CASE
from .car_cells import car_cells
from .layout import Layout, Place, Pointed, first_spare_row, rows_of
from .milestones import levels_of
from .readout import Readout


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
        self.build = CORE
        self.states = tuple(ALL_STATES)
        self.held: dict[str, Place] = {}
        """The values that change only between steps."""
        self.kept = (*self.states, *self.held)
        """With the time, these give every signal."""
        packed = (f"step.first.{n}" for n in range(len(self.states)))
        self.present = LANES * rows_of(["step.start", *packed, *self.held.values()])
        """Where in memory the first lane's time and kept values are."""

        cells: dict[Any, Any] = car_cells(values, self.states) | self.readout.requests()
        cells |= {"car.solver.rtol": self.rtol, "car.solver.atol": self.atol, "case": NO_CASE}
        cells |= {"held_count": len(self.held), "held_rows": Pointed(rows_of(self.held.values()))}
        layout = Layout(cells, first_spare_row(len(self.levels)))
        self.memory, self.inputs = layout.memory, layout.inputs
