"""The car's equations, for anyone's own solver."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..config.car.inputs import Cosine, Table
from ..config.load import Source, load
from ..declarations.block import Array
from ..declarations.keys import INPUT_KEYS
from ..declarations.outputs import STATUSES
from ..declarations.states import SPEED, STATES
from ..errors import InputError
from ..kernels.solver import scipy_entries
from ..kernels.solver.events import standstill_speed
from .job import Job
from .milestones import Level
from .pieces import linear_form
from .scipy_driver import derivatives
from .signals import all_signals, derive, parts_of


@dataclass(frozen=True)
class Event:
    """A function of (t, y) that is 0 where the run ends with `status`, as `solve_ivp` takes it."""

    status: str
    function: Callable[[float, Any], float]
    direction: int = 0
    terminal: bool = True

    def __call__(self, t: float, y: Any) -> float:
        return self.function(t, y)


class Model:
    """y = [x, v, φ, ω]. Every method depends on its arguments alone.

    Restart a solver at each of `knots` (times) and `distance_knots`, and stop it at `events`.
    """

    def __init__(self, config: Source) -> None:
        self.config = load(config)
        self.t_end = float(self.config["stop.time"])
        times = self._knots("time")
        self.knots = times[(times > 0) & (times < self.t_end)]
        self.distance_knots = self._knots("distance")
        self._job = Job(self.config, None)
        memory = self._job.memory()
        scipy_entries.start_run[self._job.build](memory)
        self.y0: Array = memory[self._job.present[1:]]
        self._rhs, self._jacobian = derivatives(self._job, memory, in_run=False)
        stops = [self._stop(level) for level in self._job.levels if level.status is not None]
        self.events = [*stops, self._lift("front_lift", -1), self._lift("rear_lift", 1)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.config,)

    def rhs(self, t: float, y: Any) -> Array:
        """dy/dt."""
        return self._rhs(t, _state(y))

    def jacobian(self, t: float, y: Any) -> Array:
        """∂(dy/dt)/∂y, through the load's root."""
        return self._jacobian(t, _state(y))

    def outputs(self, t: Any, y: Any) -> dict[str, Any]:
        """Every signal at one moment, or along times with y as (4, time)."""
        states = np.array(y, float, order="C")
        if states.ndim not in (1, 2) or len(states) != len(STATES):
            raise InputError(f"y has shape {states.shape}, and must be (4,) or (4, time)")
        times = np.array(np.broadcast_to(t, states.shape[1:]), float).ravel()
        signals = all_signals(self._job, times, states.reshape(len(STATES), -1))
        return {name: signal.reshape(states.shape[1:])[()] for name, signal in signals.items()}

    def _knots(self, axis: str) -> Array:
        knots = [np.empty(0)]
        for signal in map(self.config.values.get, INPUT_KEYS):
            if isinstance(signal, Table) and signal.axis == axis:
                knots.append(linear_form(signal)[0])
            elif isinstance(signal, Cosine) and axis == "time" and signal.angular_frequency:
                knots.append(_crests(signal, self.t_end))
        places = np.unique(np.concatenate(knots))
        return places[np.diff(places, prepend=-np.inf) > 1e-14 * abs(places)]

    def _stop(self, level: Level) -> Event:
        status, state, value = STATUSES[level.status or 0], level.state, level.value
        standstill = float(standstill_speed(self.config["slip.vxlow"]))
        # Signed by the first direction of travel, so that a step through rest is seen.
        heading = np.sign(self.y0[SPEED]) * (abs(self.y0[SPEED]) > standstill)

        def above_rest(t: float, y: Any) -> float:
            return float(heading * y[SPEED] if heading else abs(y[SPEED])) - standstill

        def past_level(t: float, y: Any) -> float:
            # Starting on the level is not crossing it.
            return math.nan if t == 0 and y[state] == value else float(y[state] - value)

        to_rest = state == SPEED and value == 0
        return Event(status, above_rest, -1) if to_rest else Event(status, past_level)

    def _lift(self, status: str, residual_sign: int) -> Event:
        load = status.replace("lift", "load")

        def margin(t: float, y: Any) -> float:
            states = np.array(_state(y), float)[:, None]
            found = derive(self._job, (load, "residual"), np.array([t], float), parts_of(states))
            return float(found[load][0] + residual_sign * found["residual"][0])

        return Event(status, margin, -1)


def _crests(cosine: Cosine, end: float) -> Array:
    """The times of a cosine's crests and troughs."""
    first, last = sorted((cosine.phase, cosine.phase + cosine.angular_frequency * end))
    angles = np.pi * np.arange(math.ceil(first / np.pi), math.floor(last / np.pi) + 1)
    return np.asarray((angles - cosine.phase) / cosine.angular_frequency)


def _state(y: Any) -> Any:
    if np.shape(y) != (len(STATES),):
        raise InputError(f"y has shape {np.shape(y)}, and must be (4,)")
    return y
