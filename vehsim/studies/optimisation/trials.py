"""Candidates put to the test in every condition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...config.config import Config
from ...config.load import load_resolved
from ...declarations.block import Array
from ...declarations.outputs import STATUSES, ended_well
from ...errors import InputError
from ...results.run import Run
from ..calibration.replay import Replay, Window
from ..calibration.unknowns import Unknown
from ..candidates import OUTCOMES, in_parts, run_anyway, solve_possible
from .goal import Goal, Values


@dataclass(frozen=True, eq=False)
class Trials:
    """Points are (case, key). A case that fails, lifts or is impossible has NaN for every name."""

    configs: Sequence[Config]
    """One for each condition."""
    unknowns: Sequence[Unknown]
    goal: Goal
    workers: int
    window: Window = field(default_factory=dict)
    """The samples for each RMS error that the goal names, which all candidates share."""

    def with_solver(self, settings: Mapping[str, Any]) -> "Trials":
        return replace(self, configs=[config.with_values(settings) for config in self.configs])

    def _columns(self, points: Array) -> dict[str, Any]:
        return {unknown.key: x for unknown, x in zip(self.unknowns, points.T, strict=True)}

    def _log_errors(self, config: Config, points: Array) -> dict[str, Array]:
        if not self.window:
            return {}
        residuals = Replay(config, self.unknowns).residuals(points, self.window)
        return {f"rmse_{name}": np.sqrt((r**2).mean(axis=1)) for name, r in residuals.items()}

    def _named(self, found: Mapping[str, Any], status: Any) -> dict[str, Array]:
        sound = {n: np.where(ended_well(status), found[n], np.nan) for n in self.goal.names}
        return sound | {"status": status}

    def _solve(self, config: Config, points: Array) -> dict[str, Array]:
        columns, errors = self._columns(points), self._log_errors(config, points)
        metrics = [name for name in self.goal.names if name not in columns | errors]
        if not any(name.startswith(("rmse_", "samples_")) for name in metrics):
            config = replace(config, measured={})
        solved = solve_possible(config, columns, len(points), metrics)
        return self._named(solved | columns | errors, solved["status"])

    def values(self, points: Array) -> Values:
        """Each of the goal's names, and the status."""
        rows = Replay(self.configs[0], self.unknowns).rows if self.window else 1
        parts = in_parts(
            lambda part: [self._solve(config, part) for config in self.configs],
            points,
            self.workers,
            rows,
        )
        return {
            name: np.hstack([[condition[name] for condition in part] for part in parts])
            for name in parts[0][0]
        }

    def cost(self, points: Array) -> Any:
        return self.goal.cost(self.values(points))

    def runs(self, point: Array | None) -> tuple[list[Run], Values]:
        """Whole runs of one point, or of the configs as they are, and their values."""
        parameters = {} if point is None else self._columns(point)
        runs, conditions = [], []
        for config in self.configs:
            car = load_resolved(config, {key: float(x) for key, x in parameters.items()})
            runs.append(run := run_anyway(car))
            found = run.metrics | {u.key: parameters.get(u.key, u.given) for u in self.unknowns}
            found |= replace(self, unknowns=())._log_errors(car, np.empty((1, 0)))
            conditions.append(self._named(found, np.array([STATUSES.index(run.status)])))
        return runs, {name: np.array([c[name] for c in conditions]) for name in conditions[0]}

    def refusal(self, points: Array) -> str:
        """Why the first impossible car among some points is so, if there is one."""
        try:
            for config in self.configs:
                config.case_values(self._columns(points))
        except InputError as error:
            return str(error)
        return ""

    def obstacles(self, points: Array) -> dict[str, int]:
        """How many of some points each thing makes infeasible, in any condition."""
        values = self.values(points)
        status = values["status"]
        stopped = {name: status == i for i, name in enumerate(OUTCOMES) if not ended_well(i)}
        for name in self.goal.names:
            stopped[f"no {name}"] = ended_well(status) & np.isnan(values[name])
        stopped |= {limit.text: limit.excess(values) > 0 for limit in self.goal.limits}
        return {
            what: int(cases.any(axis=0).sum()) for what, cases in stopped.items() if cases.any()
        }
