"""The car's equations, for anyone's own solver."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..config.car.inputs import Table
from ..config.load import Source, load
from ..declarations.block import Array
from ..declarations.keys import INPUT_KEYS
from ..declarations.outputs import STATUSES
from ..declarations.states import SPEED
from ..errors import InputError, SolverError
from ..kernels.car.gearbox import MOST_SPIN
from ..kernels.lanes.primitives import LANES
from ..kernels.solver import model_entries, scipy_entries
from ..kernels.solver.guards import FRONT_LIFTS, REAR_LIFTS, SHIFTS
from .job import Job
from .layout import row, rows_of
from .pieces import linear_form
from .scipy_driver import derivatives
from .signals import all_signals

_UPSHIFT_SPEED = LANES * row("car.upshift_speed")


@dataclass(frozen=True)
class Event:
    """A function of (t, y) or (t, y, held) that passes through 0, as `solve_ivp` takes it.

    `status` is how the run then ends, or "shift" if it goes on after `Model.update`.
    """

    status: str
    function: Callable[..., float]
    direction: int = 0
    terminal: bool = True

    def __call__(self, t: float, y: Any, held: Any = None) -> float:
        return self.function(t, y, held)


class Model:
    """The car's equations, for your own solver. Solve from `y0` at time 0 to `t_end`.

    y = [x, v, φ, ω], and then any further `states`. Every method depends on its arguments alone.

    Restart a solver at each of `knots` (times) and `distance_knots`, and stop it at `events`.

    A gearbox or a controller also holds values that change only between steps, named in
    `held_names`. Then pass `held` to every method, starting from `held0`: solve up to `next_knot`
    or an event, and take the next `held` from `update`.
    """

    def __init__(self, config: Source) -> None:
        self.config = load(config)
        self.config.check_can_be_rerun()
        self._job = job = Job(self.config, None)
        self._memory, self._lock = job.layout.memory(), threading.Lock()
        self._held_cells = job.present[1 + len(job.states) :]
        scipy_entries.start_run[job.build](self._memory)
        self.t_end = float(self.config["stop.time"])
        self.states, self.held_names = job.states, tuple(job.held)
        self.y0: Array = self._memory[job.present[1 : 1 + len(job.states)]]
        self.held0: Array = self._memory[self._held_cells]
        self._rhs, self._jacobian = derivatives(job, self._memory, in_run=False)
        guards = {"front_lift": FRONT_LIFTS, "rear_lift": REAR_LIFTS}
        guards |= {"shift": SHIFTS} if "gear" in job.held else {}
        self.events = [
            *(self._stop(i) for i, level in enumerate(job.levels) if level.status is not None),
            *(Event(name, partial(self._room, guard), -1) for name, guard in guards.items()),
            *([Event("shift", self._past_road_speed_of_upshift, 1)] if "shift" in guards else []),
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.config,)

    def rhs(self, t: float, y: Any, held: Any = None) -> Array:
        """dy/dt."""
        if held is None and not self.held_names:
            return self._rhs(t, self._state(y))
        with self._holding(held):
            return self._rhs(t, self._state(y))

    def jacobian(self, t: float, y: Any, held: Any = None) -> Array:
        """∂(dy/dt)/∂y, through the load's root."""
        with self._holding(held):
            return self._jacobian(t, self._state(y))

    def outputs(self, t: Any, y: Any, held: Any = None) -> dict[str, Any]:
        """Every signal at one moment, or along times with y as (state, time)."""
        states, count = np.array(y, float), len(self.states)
        if states.ndim not in (1, 2) or len(states) != count:
            raise InputError(
                f"y has shape {states.shape}, and must be ({count},) or ({count}, time)"
            )
        times = np.array(np.broadcast_to(t, states.shape[1:]), float).ravel()
        values = np.broadcast_to(self._held(held).T, (len(times), len(self.held_names))).T
        kept = np.ascontiguousarray(np.vstack([states.reshape(count, -1), values]))
        signals = all_signals(self._job, times, kept)
        return {name: signal.reshape(states.shape[1:])[()] for name, signal in signals.items()}

    def next_knot(self, t: float, held: Any = None) -> float:
        """The first time after t at which to restart: a knot, a sample, a shift's end or t_end."""
        with self._holding(held):
            return model_entries.next_knot[self._job.build](self._memory, float(t))

    def update(self, t: float, y: Any, held: Any = None) -> Array:
        """The held values after any shift or sample that is due."""
        with self._holding(held):
            state = np.array(self._state(y), float)
            if not model_entries.update[self._job.build](self._memory, float(t), state):
                raise SolverError(
                    f"the controller's result is not finite at t = {t:.6g} s", t, state
                )
            return np.asarray(self._memory[self._held_cells])

    @cached_property
    def knots(self) -> Array:
        """The times before t_end at which an input has a corner or a jump."""
        if self.held_names:
            raise self._needs_held()
        times = [0.0]
        while times[-1] < self.t_end:
            times.append(self.next_knot(times[-1]))
        return np.array(times[1:-1])

    @cached_property
    def distance_knots(self) -> Array:
        """The positions at which an input has a corner or a jump."""
        tables = (t for t in map(self.config.values.get, INPUT_KEYS) if isinstance(t, Table))
        knots = (linear_form(table)[0] for table in tables if table.axis == "distance")
        return np.unique(np.concatenate([np.empty(0), *knots]))

    def _state(self, y: Any) -> Any:
        if np.shape(y) != self.y0.shape:
            names = ", ".join(self.states)
            raise InputError(f"y has shape {np.shape(y)}, and must be {self.y0.shape}: {names}")
        return y

    def _needs_held(self) -> InputError:
        return InputError(
            f"this car holds {', '.join(self.held_names)} between steps. Pass `held`, starting "
            "from model.held0, solve up to model.next_knot, and renew it with model.update."
        )

    def _held(self, held: Any) -> Array:
        values = np.array(() if held is None else held, float, ndmin=1)
        if len(values) != len(self.held_names):
            raise self._needs_held() if self.held_names else InputError("this car holds nothing")
        return values

    @contextmanager
    def _holding(self, held: Any) -> Iterator[None]:
        with self._lock:
            self._memory[self._held_cells] = self._held(held)
            yield

    def _room(self, guard: int, t: float, y: Any, held: Any) -> float:
        with self._holding(held):
            state = np.array(self._state(y), float)
            return -model_entries.guard_margin[self._job.build](
                self._memory, float(t), state, guard
            )

    def _past_road_speed_of_upshift(self, t: float, y: Any, held: Any) -> float:
        """With a spinning wheel, an upshift may be due from here on for less than a step."""
        with self._holding(held):
            state = np.array(self._state(y), float)
            model_entries.guard_margin[self._job.build](self._memory, float(t), state, SHIFTS)
            offset = float(MOST_SPIN * state[SPEED] / self._memory[_UPSHIFT_SPEED] - 1)
        # The jump puts a root-finder's answer past the root, where a restart won't meet it again.
        return offset + 1e-12 if offset >= 0 else offset - 1e-9

    def _stop(self, index: int) -> Event:
        level, cells = self._job.levels[index], (f"levels.{index}.{n}" for n in ("band", "side"))
        band, side = self._memory[LANES * rows_of(cells)]

        def outside_band(t: float, y: Any, held: Any) -> float:
            # Signed by the first direction of travel, so that a step through rest is seen.
            return float(side * y[level.state] if side else abs(y[level.state])) - float(band)

        def past_level(t: float, y: Any, held: Any) -> float:
            # Starting on the level is not crossing it.
            offset = float(y[level.state] - level.value)
            return math.nan if t == 0 and offset == 0 else offset

        status = STATUSES[level.status or 0]
        return Event(status, outside_band, -1) if band else Event(status, past_level)
