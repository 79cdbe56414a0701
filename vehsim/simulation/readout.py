"""Which cells a run must fill for its metrics, and the metrics from those cells."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..declarations.outputs import EFFORT, FAILED, LEDGER, METRICS, TOTALS
from ..declarations.states import POSITION, STATES
from ..kernels.solver.block import NOT_A_STOP
from .layout import row, rows_of
from .milestones import TIMING_LINE, Level

# Kernels track the largest of a cell times a sign. A `min_` metric is minus that.
_PEAKS = {
    "peak_slip": [("now.slip", 1), ("now.slip", -1)],
    "min_slip": [("now.slip", -1)],
    "max_slip": [("now.slip", 1)],
    "peak_spin": [("overrun", 1)],
    "peak_skid": [("overrun", -1)],
    "min_speed": [("now.speed", -1)],
    "max_speed": [("now.speed", 1)],
    "peak_acceleration": [("now.acceleration", 1), ("now.acceleration", -1)],
    "min_front_load": [("now.front_load", -1)],
    "min_rear_load": [("now.rear_load", -1)],
    "max_rear_load": [("now.rear_load", 1)],
}
_PATHS = {
    "end_time": "step.start",
    **{f"end_{state}": f"step.first.{i}" for i, state in enumerate(STATES)},
    "steps": "steps",
    "rhs_calls": "rhs_calls",
    **{name: f"effort.{name}" for name in EFFORT},
    **{name: f"ledger.{name}" for name in LEDGER},
}


def type_of(metric: str) -> type:
    return int if metric in METRICS and METRICS[metric].whole else float


class Readout:
    """`rows` are the cells to copy out at a run's end. The first is its status."""

    def __init__(self, metrics: Iterable[str], levels: list[Level], rollout: Any) -> None:
        self._metrics = list(dict.fromkeys([*TOTALS, *metrics]))
        self._levels, self._rollout = levels, rollout
        peaks = (peak for name in self._metrics for peak in _PEAKS.get(name, ()))
        self._peaks = {peak: f"extremes.{i}" for i, peak in enumerate(dict.fromkeys(peaks))}
        self._paths = ["status", *(_PATHS[name] for name in self._metrics if name in _PATHS)]
        self._paths += [f"{extreme}.best" for extreme in self._peaks.values()]
        for i in range(len(levels)):
            self._paths += [f"levels.{i}.time", f"levels.{i}.position", f"levels.{i}.speed"]
        self.rows = rows_of(self._paths)

    def requests(self) -> dict[str, Any]:
        """The cells that tell the kernels what to track."""
        cells: dict[str, Any] = {
            "keeps_ledger": any(name in LEDGER for name in self._metrics),
            "extreme_count": len(self._peaks),
            "level_count": len(self._levels),
        }
        for (path, sign), extreme in self._peaks.items():
            cells |= {f"{extreme}.row": row(f"car.{path}"), f"{extreme}.sign": sign}
        for i, level in enumerate(self._levels):
            cells[f"levels.{i}.state"], cells[f"levels.{i}.level"] = level.state, level.value
            cells[f"levels.{i}.status"] = NOT_A_STOP if level.status is None else level.status
        return cells

    def read(self, results: Array) -> dict[str, Any]:
        """The status, metrics and milestones, from `rows` as (row, case) or (row,)."""
        cells = dict(zip(self._paths, results, strict=True))
        metrics = {
            name: cells[_PATHS[name]] if name in _PATHS else self._extreme(name, cells)
            for name in self._metrics
        }
        return {"status": cells["status"]} | metrics | self._milestones(cells)

    def _extreme(self, name: str, cells: dict[str, Any]) -> Any:
        best = np.maximum.reduce([cells[f"{self._peaks[peak]}.best"] for peak in _PEAKS[name]])
        # A run that failed on its first step has seen nothing.
        return np.where(
            best > -math.inf, 0.0 - best if name.startswith("min_") else best + 0.0, math.nan
        )

    def _milestones(self, cells: dict[str, Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        clock_start: Any = 0.0
        for i, level in enumerate(self._levels):
            time = cells[f"levels.{i}.time"]
            if level is TIMING_LINE:
                clock_start = np.where(self._rollout > 0, time, 0.0)
            elif level.names:
                other = "speed" if level.state == POSITION else "position"
                found[level.names[0]] = time - clock_start
                found[level.names[1]] = cells[f"levels.{i}.{other}"]
        failed = cells["status"] == FAILED
        return {name: np.where(failed, math.nan, value) for name, value in found.items()}
