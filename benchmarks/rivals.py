"""Other solvers on the raced cars: the SciPy script that people write, and CyRK inside numba.

Each gives the four states as (case, state, time), with NaN where a case failed.
"""

import math
from functools import cache
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
import rival_cars
from CyRK import MAX_SIZE, NbCySolverResult, find_ode_method_int
from CyRK.nb.numba_solver import c_numba_cysolve_ivp
from rival_cars import CAR, fade, force_and_slope, slip_speed, torque_limit, upshift_level
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

CYRK_METHODS = ["LSODA", "BDF", "Radau", "RK23", "RK45", "Tsit5", "DOP853", "Vern7", "Vern8"]
MOST_STEPS = 20_000


def plain_scipy(cars: Any, times: Any, rtol: float, atol: float) -> Any:
    def rhs(t: float, y: Any, car: Any) -> list[float]:
        _, v, _, omega = y.tolist()
        slip, moving = (omega * car.wheel_radius - v) / slip_speed(v), fade(1 - abs(v) / 0.1)
        static = car.mass * car.gravity / 2

        def force_at(load: float) -> float:
            return force_and_slope(load, slip, moving, car, False)[0]

        def residual(load: float) -> float:
            return static + force_at(load) * car.transfer - load

        force = force_at(brentq(residual, static / 2, 2 * static, rtol=1e-12))
        spin = (car.torque - car.wheel_radius * force) / car.wheel_inertia
        return [v, force / car.mass, omega, spin]

    def solve(car: Any) -> Any:
        y0, options = [0, car.speed, 0, car.speed / car.wheel_radius], {"rtol": rtol, "atol": atol}
        return solve_ivp(rhs, times[[0, -1]], y0, "Radau", times, args=(car,), **options).y

    rows = (dict(zip(CAR.names, row, strict=True)) for row in cars.tolist())
    return np.array([solve(SimpleNamespace(**row)) for row in rows])


@numba.njit
def _solve(problem: Any, span: Any, y: Any, times: Any, dense: bool, first_step: float) -> Any:
    """The call that `nbsolve2_ivp` makes, less its parsing of the method's name at each restart."""
    rates, args, method, rtol, atol = problem
    room = 256 if dense else len(times) + 8
    return NbCySolverResult(
        c_numba_cysolve_ivp(
            rates, span[0], span[1], y.ctypes.data, len(y), method, room, 0,
            args.ctypes.data, args.nbytes, MOST_STEPS, 2000, dense, times.ctypes.data, len(times),
            0, 0, 0, rtol.ctypes.data, 1, atol.ctypes.data, 1, MAX_SIZE, first_step, dense,
        )
    )  # fmt: skip


@numba.njit(inline="always")
def _copy(source: Any, target: Any) -> None:
    """A loop is several times quicker than numba's slice assignment."""
    for index in range(len(target)):
        target[index] = source[index]


@numba.njit
def _in_one_go(problem: Any, car: Any, times: Any, states: Any) -> bool:
    y0 = np.array([0.0, car.speed, 0.0, car.speed / car.wheel_radius])
    solution = _solve(problem, (0.0, times[-1]), y0, times, False, 0.0)
    solved = solution.success
    if solved:
        y = solution.y
        for moment in range(len(times)):
            _copy(y[:, moment], states[moment])
    solution.free()
    return solved


@numba.njit
def _crossing(solution: Any, step: int, spin: float, car: Any) -> float:
    """Where the upshift's level passes 0 in a step, by the Illinois method on the dense output."""
    t, y = solution.t, solution.y
    early, other = t[step - 1], upshift_level(y[1, step - 1], y[3, step - 1] + spin, car)
    late, level = t[step], upshift_level(y[1, step], y[3, step] + spin, car)
    for _ in range(50):
        moment = late - level * (late - early) / (level - other)
        state = solution.call(moment)
        found = upshift_level(state[1, 0], state[3, 0] + spin, car)
        early, other = (late, level) if found * level < 0 else (early, other / 2)
        late, level = moment, found
        if abs(found) < 1e-7:
            break
    return late


@numba.njit
def _first_shift(solution: Any, car: Any) -> float:
    """When the upshift falls due, or infinity.

    As a spinning wheel regains grip, the shift may be due for less than a step. So the moment at
    which the car becomes fast enough, were its wheel spinning without limit, is tried too.
    """
    y, fast_enough = solution.y, True
    for step in range(y.shape[1]):
        was_fast_enough, fast_enough = fast_enough, upshift_level(y[1, step], math.inf, car) >= 0
        if fast_enough and not was_fast_enough:
            moment = _crossing(solution, step, math.inf, car)
            if car.ratio * solution.call(moment)[3, 0] >= car.shift_speed:
                return moment
        if fast_enough and upshift_level(y[1, step], y[3, step], car) >= 0:
            return _crossing(solution, step, 0.0, car)
    return math.inf


@numba.njit
def _gear_by_gear(problem: Any, car: Any, times: Any, states: Any) -> bool:
    """Restart at the beginning and the end of each shift. At full throttle none is downwards."""
    y, now, gear, written = np.array([0.0, 0.0, 0.0, 0.0, car.launch_speed]), 0.0, 0, 0
    car.shifting = False
    while now < times[-1]:
        car.ratio, car.next_ratio = car.ratios[gear], car.ratios[gear + 1]
        car.in_first, car.past_shift = gear == 0, math.inf
        watching = not car.shifting and car.next_ratio > 0
        if watching and upshift_level(y[1], y[3], car) >= 0:
            gear, car.shifting = gear + 1, True
            continue
        end = min(now + car.shift_time, times[-1]) if car.shifting else times[-1]
        solution = _solve(problem, (now, end), y, times[:0], True, 0.0)
        if not solution.success:
            solution.free()
            return False
        shift = _first_shift(solution, car) if watching else math.inf
        reached = min(shift, end)
        upto = np.searchsorted(times, reached, side="right")
        found = solution.call_vectorize(np.append(times[written:upto], reached))
        solution.free()
        for moment in range(written, upto):
            _copy(found[:, moment - written], states[moment])
        _copy(found[:, -1], y)
        now, written, car.shifting = reached, upto, reached == shift
        gear += reached == shift
    return True


@numba.njit
def _sample_by_sample(problem: Any, car: Any, times: Any, states: Any) -> bool:
    """The law of `pi_traction`, compiled. Every output time is that of a sample."""
    y, filtered, integral, step = np.zeros(6), 0.0, 0.0, 0.0
    samples_a_row = round(times[1] / car.period)
    states[0] = 0
    for sample in range(1, samples_a_row * (len(times) - 1) + 1):
        demand = torque_limit(car.ratio * y[3], car)
        filtered += 0.6 * (y[3] - filtered)
        error = (y[1] * (1 + car.target) + 0.4) / car.wheel_radius - filtered
        wanted = car.feed_forward + car.kp * error + integral
        if 0 < wanted < demand:
            integral += car.ki * error * car.period
        car.command = min(max(wanted, 0.0), demand)
        solution = _solve(problem, (0.0, car.period), y, times[:0], False, step)
        if not solution.success:
            solution.free()
            return False
        _copy(solution.y[:, -1], y)
        # Begin the next sample with a little more than this one's first step. CyRK allows half.
        step = min(1.2 * solution.t[1], car.period / 2)
        solution.free()
        if sample % samples_a_row == 0:
            _copy(y, states[sample // samples_a_row])
    return True


_CYRK_CARS = {
    "reference": (rival_cars.core_rates, _in_one_go),
    "standing_start": (rival_cars.core_rates, _in_one_go),
    "sprint_75m": (rival_cars.sprint_rates, _in_one_go),
    "geared_sprint": (rival_cars.geared_rates, _gear_by_gear),
    "pi_traction": (rival_cars.lagged_rates, _sample_by_sample),
}
_compiled = cache(rival_cars.rates_for_cyrk)


@numba.njit
def _each_case(run: Any, rates: int, cars: Any, rows: Any, times: Any, solver: Any) -> Any:
    states = np.empty((len(cars), len(times), 4))
    for case in range(len(cars)):
        if not run((rates, rows[case], *solver), cars[case], times, states[case]):
            states[case] = np.nan
    return states


def cyrk(case: str, method: str, cars: Any, times: Any, rtol: float, atol: float) -> Any:
    (rates, run), cars = _CYRK_CARS[case], cars.copy()
    # Newton's error is about the square of its last change, and this keeps that under rtol.
    cars["load_tolerance"] = min(3 * math.sqrt(rtol), 1e-3)
    # CyRK takes its arguments as doubles, so `rows` is the records' memory seen that way.
    rows = cars.view(float).reshape(len(cars), -1)
    solver = find_ode_method_int(method), np.array([rtol]), np.array([atol])
    return _each_case(run, _compiled(rates).address, cars, rows, times, solver).transpose(0, 2, 1)
