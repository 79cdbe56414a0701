"""The whole optimisation: a search on Rodas5P, and its winner confirmed on Radau."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...config.config import Config
from ...config.load import Source, load, load_resolved
from ...declarations.block import Array
from ...declarations.methods import COMPILED, MANY_KNOTS
from ...errors import InputError
from ...results.config_file import save_config
from ...results.files import Destination
from ...results.remarks import remarks_on
from ..calibration.fit import best_fit
from ..calibration.replay import Replay
from ..calibration.study import assess
from ..calibration.unknowns import bounds_of, car_unknowns
from ..ranges import reporting
from ..search import ACTIVE, POPULATION, Search
from .conditions import described, read_conditions
from .confirmation import FINE, Winner, confirmed
from .goal import Goal, read_goal
from .trials import Trials

Numbers = dict[str, float]

SURVEY = 4096


@dataclass(frozen=True)
class Condition:
    """The objective and the limited metrics in one condition: the winner's, and as given."""

    settings: dict[str, Any]
    best: Numbers
    start: Numbers


@dataclass(frozen=True)
class Optimum:
    """The winner, with its values on Radau. If nothing is feasible, `reason` says why.

    Over several conditions, `value` is their mean or worst, and `limited` is nearest each limit.
    """

    objective: str
    cases: int
    """How many the search tried."""
    start: Numbers
    """The varied keys, the objective and the limited metrics of the config as given."""
    parameters: Numbers | None = None
    """The winner's value of each varied key."""
    value: float | None = None
    limited: Numbers = field(default_factory=dict)
    active: tuple[str, ...] = ()
    """The limits, bounds and cliffs that the winner lies against, in words."""
    reason: str = ""
    config: Config | None = field(default=None, repr=False)
    converged: bool = False
    worst: bool = False
    conditions: tuple[Condition, ...] = ()
    samples: dict[str, int] = field(default_factory=dict)
    """For each RMS error, on how many of its log's samples every candidate was judged."""
    remarks: tuple[str, ...] = ()

    @property
    def feasible(self) -> bool:
        """Whether there is a winner."""
        return self.parameters is not None

    def save(self, path: Destination, *, force: bool = False) -> None:
        """Write a YAML config that runs the winner without the files that it came from."""
        if self.config is None:
            raise InputError(f"there is no winner to save: {self.reason}")
        save_config(self.config, path, force)


def _survey(config: Config, low: Array, high: Array, seed: int) -> Array:
    from scipy.stats import qmc

    # A drive cycle costs as much as hundreds of sprints, so it gets only what its keys need.
    count = min(SURVEY, POPULATION * 2 ** len(low)) if config.knot_count > MANY_KNOTS else SURVEY
    return np.asarray(qmc.scale(qmc.Sobol(len(low), rng=seed).random(count), low, high))


def _active(winner: Winner, trials: Trials, search: Search) -> tuple[str, ...]:
    point, steps = winner.point, np.diag(search.near)
    found = [x.text for x in trials.goal.limits if x.excess(winner.values).max() > -ACTIVE]
    for side, bounds in (("lower", search.low), ("upper", search.high)):
        touching = zip(trials.unknowns, abs(point - bounds) < search.near, strict=True)
        found += [f"{unknown.key} at its {side} bound" for unknown, touches in touching if touches]
    found += trials.obstacles(
        np.vstack([point - steps, point + steps]).clip(search.low, search.high)
    )
    return tuple(dict.fromkeys(found))


def _remarks(winner: Winner, conditions: Sequence[Mapping[str, Any]]) -> list[str]:
    return [
        f"With {described(settings)}: {remark}" if settings else remark
        for settings, run in zip(conditions, winner.runs, strict=True)
        for remark in remarks_on(run)
    ]


def _with_only_logs_of(goal: Goal, config: Config) -> Config:
    logs = {name: log for name, log in config.measured.items() if f"rmse_{name}" in goal.names}
    return replace(config, measured=logs)


def optimize(
    config: Source,
    vary: Mapping[str, Any],
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    require: Iterable[str] = (),
    over: Mapping[str, Any] | None = None,
    worst: bool = False,
    seed: int = 0,
    workers: int = 1,
) -> Optimum:
    """Search `vary`, which maps keys to (low, high), for the best of a metric or a varied key.

    `require` holds limits such as "peak_slip<=0.2". A case is infeasible if it is impossible,
    fails, lifts, or misses a milestone that the objective or a limit names.

    `over` maps keys to lists of values, such as {"road.friction": [0.6, 1, 1.4]}. A candidate is
    then judged by its mean over every combination, or its `worst`, and must be feasible in all.

    Give one of `minimize` and `maximize`. The same `seed` gives the same winner.
    """
    if worst and not over:
        raise InputError("--worst needs conditions. Give them with --over KEY=A,B,C.")
    goal, given = read_goal(minimize, maximize, require, worst), load(config)
    unknowns = car_unknowns(given, vary)
    conditions = read_conditions(over or {}, [unknown.key for unknown in unknowns])
    config = reporting(given, goal.names)
    configs = [reporting(load(given, settings), goal.names) for settings in conditions]
    trials = Trials(configs, unknowns, goal, workers).with_solver({"solver.method": COMPILED})
    low, high = bounds_of(unknowns)
    survey, doubts = _survey(config, low, high, seed), []
    if (logged := _with_only_logs_of(goal, config)).measured:
        fit = best_fit([Replay(logged, unknowns)], seed, workers)
        trials = replace(trials, window=fit.misfit.windows[0])
        survey[-1] = fit.misfit.values_at(fit.point)
        if goal.objective.startswith("rmse_"):
            doubts = assess(fit, [logged]).doubts
    search = Search(trials.cost, low, high)
    converged = search.evolve(survey, seed)

    as_given = trials.with_solver(FINE).runs(None)[1]
    start = goal.limited(as_given) | {goal.objective: goal.value(as_given)}
    start |= {unknown.key: unknown.given for unknown in unknowns}
    optimum = Optimum(goal.objective, search.cases, start, worst=worst)
    if (winner := confirmed(trials, search)) is None:
        causes = ", ".join(f"{what} ({n:,})" for what, n in trials.obstacles(survey).items())
        reason = f"nothing within the bounds is feasible. {len(survey):,} cases spread over them"
        reason += f" met: {causes or 'Radau'}."
        if refusal := trials.refusal(survey):
            reason += f" One impossible car: {refusal}"
        return replace(optimum, reason=reason)
    parameters = {u.key: x for u, x in zip(unknowns, winner.point.tolist(), strict=True)}
    return replace(
        optimum,
        parameters=parameters,
        value=goal.value(winner.values),
        limited=goal.limited(winner.values),
        active=_active(winner, trials, search),
        config=load_resolved(config, parameters),
        converged=converged,
        conditions=tuple(
            Condition(settings, goal.in_condition(winner.values, i), goal.in_condition(as_given, i))
            for i, settings in enumerate(conditions if over else ())
        ),
        samples={f"rmse_{name}": int(mask.sum()) for name, mask in trials.window.items()},
        remarks=(*_remarks(winner, conditions), *doubts),
    )
