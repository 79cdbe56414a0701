"""Which cells a run must fill for its metrics, and the metrics from those cells."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..declarations.keys import Values
from ..declarations.options import metrics_of
from ..declarations.outputs import (
    DURATIONS,
    ECONOMY,
    EFFORT,
    FAILED,
    LEDGER,
    METRICS,
    ROAD_LEDGER,
    TOTALS,
)
from ..declarations.states import POSITION, STATES
from ..kernels.solver.block import NOT_A_STOP
from ..kernels.solver.extremes import DRIVE, FORCES, MOTION
from .layout import row, rows_of
from .milestones import TIMING_LINE, Level

# Kernels track the largest of a cell times a sign. A `min_` metric is minus that.
_PEAKS = {
    "peak_slip": (MOTION, "now.slip", (1, -1)),
    "min_slip": (MOTION, "now.slip", (-1,)),
    "max_slip": (MOTION, "now.slip", (1,)),
    "peak_spin": (MOTION, "overrun", (1,)),
    "peak_skid": (MOTION, "overrun", (-1,)),
    "min_speed": (MOTION, "now.speed", (-1,)),
    "max_speed": (MOTION, "now.speed", (1,)),
    "peak_speed_error": (MOTION, "speed_error", (1, -1)),
    "peak_battery_power": (DRIVE, "now.battery_power", (1,)),
    "peak_acceleration": (FORCES, "now.acceleration", (1, -1)),
    "min_front_load": (FORCES, "now.front_load", (-1,)),
    "min_rear_load": (FORCES, "now.rear_load", (-1,)),
    "max_rear_load": (FORCES, "now.rear_load", (1,)),
}
_PATHS = {
    "end_time": "step.start",
    **{f"end_{state}": f"step.first.{i}" for i, state in enumerate(STATES)},
    "steps": "steps",
    "rhs_calls": "rhs_calls",
    "shifts": "shifts",
    "end_gear": "car.held.gear",
    **{name: f"durations.{name}" for name in DURATIONS},
    **{name: f"effort.{name}" for name in EFFORT},
    **{name: f"ledger.{name}" for name in LEDGER},
}


def _peaks_of(metric: str) -> list[tuple[int, str, int]]:
    depth, cell, signs = _PEAKS.get(metric, (0, "", ()))
    return [(depth, cell, sign) for sign in signs]


def type_of(metric: str) -> type:
    return int if metric in METRICS and METRICS[metric].whole else float


class Readout:
    """`rows` are the cells to copy out at a run's end. The first is its status."""

    def __init__(self, metrics: Iterable[str], levels: list[Level], values: Values) -> None:
        had, self._levels, self._values = metrics_of(values), levels, values
        self._metrics = [name for name in dict.fromkeys([*TOTALS, *metrics]) if name in had]
        if not ECONOMY.keys().isdisjoint(self._metrics) and "battery_energy" not in self._metrics:
            self._metrics.append("battery_energy")
        peaks = sorted({peak for name in self._metrics for peak in _peaks_of(name)})
        self._peaks = {peak: f"extremes.{i}" for i, peak in enumerate(peaks)}
        self._paths = ["status", *(_PATHS[name] for name in self._metrics if name in _PATHS)]
        self._paths += [f"{extreme}.best" for extreme in self._peaks.values()]
        for i in range(len(levels)):
            self._paths += [f"levels.{i}.time", f"levels.{i}.position", f"levels.{i}.speed"]
        self.rows = rows_of(self._paths)

    def requests(self) -> dict[str, Any]:
        """The cells that tell the kernels what to track."""
        asked, light = set(self._metrics), [depth for depth, _, _ in self._peaks if depth < FORCES]
        cells: dict[str, Any] = {
            "keeps_drive_ledger": not asked.isdisjoint(LEDGER.keys() - ROAD_LEDGER.keys()),
            "keeps_road_ledger": not asked.isdisjoint(ROAD_LEDGER),
            "keeps_durations": not asked.isdisjoint(DURATIONS),
            "extreme_count": len(self._peaks),
            "light_count": len(light),
            "light_depth": max(light, default=MOTION),
            "level_count": len(self._levels),
        }
        for (_, path, sign), extreme in self._peaks.items():
            cells |= {f"{extreme}.row": row(f"car.{path}"), f"{extreme}.sign": sign}
        for i, level in enumerate(self._levels):
            cells[f"levels.{i}.state"], cells[f"levels.{i}.level"] = level.state, level.value
            cells[f"levels.{i}.status"] = NOT_A_STOP if level.status is None else level.status
        return cells

    def read(self, results: Array) -> dict[str, Any]:
        """The status, metrics and milestones, from `rows` as (row, case) or (row,)."""
        cells = dict(zip(self._paths, results, strict=True))
        metrics = {name: self._metric(name, cells) for name in self._metrics}
        return {"status": cells["status"]} | metrics | self._milestones(cells)

    def _metric(self, name: str, cells: dict[str, Any]) -> Any:
        if name in _PATHS:
            return cells[_PATHS[name]]
        return self._extreme(name, cells) if name in _PEAKS else self._economy(name, cells)

    def _economy(self, name: str, cells: dict[str, Any]) -> Any:
        distance = abs(cells[_PATHS["end_position"]] + self._values["initial.rollout"])
        use = cells[_PATHS["battery_energy"]] / np.where(distance > 0, distance, math.nan)
        if name == "energy_per_distance":
            return use
        return self._values.get("battery.capacity", math.nan) / np.where(use > 0, use, math.nan)

    def _extreme(self, name: str, cells: dict[str, Any]) -> Any:
        best = np.maximum.reduce([cells[f"{self._peaks[peak]}.best"] for peak in _peaks_of(name)])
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
                clock_start = np.where(self._values["initial.rollout"] > 0, time, 0.0)
            elif level.names:
                other = "speed" if level.state == POSITION else "position"
                # A run that starts on a position is there at once, though it never crosses it.
                at_start = level.state == POSITION and level.status is None
                at_start = at_start & (level.value == -self._values["initial.rollout"])
                found[level.names[0]] = np.where(at_start, 0.0, time) - clock_start
                reading = cells[f"levels.{i}.{other}"]
                found[level.names[1]] = np.where(at_start, self._values["initial.speed"], reading)
        failed = cells["status"] == FAILED
        return {name: np.where(failed, math.nan, value) for name, value in found.items()}
