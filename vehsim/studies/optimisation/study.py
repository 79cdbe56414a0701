"""The whole optimisation: a search, and its winner confirmed on Radau."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...config.config import Config
from ...config.load import Source, load
from ...config.resolved import as_mapping
from ...config.text.entry import canonical
from ...declarations.outputs import FRONT_LIFT, STATUSES
from ...errors import InputError, SolverError
from ...results.config_file import save_config
from ...results.files import Destination
from ...simulation.single import simulate
from ..ranges import Ranges, read_ranges, reporting
from .goal import Goal, read_limit
from .search import ACTIVE, SURVEY, Search

Numbers = dict[str, float]

# The winner is rounded to these before it is confirmed, so that what is printed holds.
DIGITS = 7
# Shares of the objective's size: by which the solvers may differ, and by which to back off in turn.
AGREEMENT = 1e-4
BACK_OFFS = np.append(0, np.geomspace(1e-8, 1, 17))
TIGHT = {"solver.rtol": 1e-10, "solver.atol": 1e-12}


@dataclass(frozen=True)
class Optimum:
    """The winner, with its values on Radau. If nothing is feasible, `reason` says why."""

    objective: str
    cases: int
    start: Numbers
    """The varied keys, the objective and the limited metrics of the config as given."""
    parameters: Numbers | None = None
    value: float | None = None
    limited: Numbers = field(default_factory=dict)
    active: tuple[str, ...] = ()
    reason: str = ""
    config: Config | None = field(default=None, repr=False)

    @property
    def feasible(self) -> bool:
        return self.parameters is not None

    def save(self, path: Destination, *, force: bool = False) -> None:
        """Write a YAML config that runs the winner and needs no other file."""
        if self.config is None:
            raise InputError(f"there is no winner to save: {self.reason}")
        save_config(self.config, path, force)


def _number(config: Config, key: str) -> float:
    """A key's value, or NaN if the config has no single number for it."""
    return float(config[key]) if isinstance(config[key], float | int) else np.nan


def _on_radau(config: Config, goal: Goal, overrides: Mapping[str, Any]) -> Numbers:
    """The objective and the limited metrics; NaN if the run fails or lifts."""
    config = load(as_mapping(config), {**overrides, "solver.method": "Radau"})
    try:
        run = simulate(config)
    except SolverError as error:
        run = error.run
    if STATUSES.index(run.status) >= FRONT_LIFT:
        return dict.fromkeys(goal.names, np.nan)
    return {name: run[name] if name in run else _number(config, name) for name in goal.names}


def _confirmed(
    config: Config, ranges: Ranges, goal: Goal, search: Search
) -> tuple[Numbers, Numbers] | None:
    """The best point that holds on Radau too, backing off from any cliff; and its values there."""
    points, costs = search.ranked()
    if not len(costs):
        return None
    size = max(abs(costs[0]), 0.01 * (costs[-1] - costs[0]))
    for rank in np.unique(
        np.searchsorted(costs, costs[0] + BACK_OFFS * size).clip(max=len(costs) - 1)
    ):
        rounded = np.clip([float(f"{x:.{DIGITS}g}") for x in points[rank]], search.low, search.high)
        parameters = dict(zip(ranges, rounded.tolist(), strict=True))
        values, ceiling = _on_radau(config, goal, parameters), costs[rank] + AGREEMENT * size
        if goal.cost(values) <= ceiling and (
            not goal.limits or goal.cost(_on_radau(config, goal, parameters | TIGHT)) <= ceiling
        ):
            return parameters, values
    return None


def _active(parameters: Numbers, values: Numbers, goal: Goal, search: Search) -> tuple[str, ...]:
    found = [limit.text for limit in goal.limits if limit.excess(values) > -ACTIVE]
    point, steps = np.array(list(parameters.values())), np.diag(search.near)
    for side, bounds in (("lower", search.low), ("upper", search.high)):
        touching = zip(parameters, abs(point - bounds) < search.near, strict=True)
        found += [f"{key} at its {side} bound" for key, touches in touching if touches]
    found += search.obstacles(
        np.vstack([point - steps, point + steps]).clip(search.low, search.high)
    )
    return tuple(dict.fromkeys(found))


def optimize(
    config: Source,
    vary: Mapping[str, Any],
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    require: Iterable[str] = (),
    seed: int = 0,
    workers: int = 1,
) -> Optimum:
    """Search `vary`, which maps keys to (low, high), for the best of a metric or a varied key.

    `require` holds limits such as "peak_slip<=0.2". A case is infeasible if it fails, lifts, or
    misses a milestone that the objective or a limit names.
    """
    if (minimize is None) == (maximize is None):
        raise InputError("give one of --minimize and --maximize")
    limits = [read_limit(text) for text in ([require] if isinstance(require, str) else require)]
    goal = Goal(canonical(minimize or maximize), 1 if minimize else -1, limits)
    config, ranges = reporting(load(config), goal.names), read_ranges(vary)
    search = Search(config, ranges, goal, workers)
    search.explore(seed)

    start = _on_radau(config, goal, {}) | {key: _number(config, key) for key in ranges}
    if (winner := _confirmed(config, ranges, goal, search)) is None:
        causes = ", ".join(f"{what} ({count:,})" for what, count in search.obstacles().items())
        reason = f"nothing within the bounds is feasible. {SURVEY:,} cases spread over them met: "
        return Optimum(goal.objective, search.cases, start, reason=f"{reason}{causes or 'Radau'}.")
    parameters, values = winner
    return Optimum(
        goal.objective,
        search.cases,
        start,
        parameters,
        value=values[goal.objective],
        limited={limit.name: values[limit.name] for limit in limits},
        active=_active(parameters, values, goal, search),
        config=load(as_mapping(config), parameters),
    )
