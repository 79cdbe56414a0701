"""Extremes and the energy ledger, found on the solution within each step."""

import math

from ...declarations.states import SPEED, WHEEL_SPEED
from ..car.block import Car
from ..car.loads import front_demands
from ..car.motion import describe, evaluate, rear_rolling_torque
from ..jit import kernel
from ..lanes.maths import TINY
from ..lanes.memory import cells
from ..lanes.primitives import any_of, fma, maximum, select, spread
from ..lanes.search import brent, maximise
from .block import SAMPLE_NODES, SAMPLE_WEIGHTS, Extreme, RunState
from .step import move_to, value_at


@kernel
def _visit(run: RunState, share: float) -> None:
    """Put the car at a share of the way through the part of the step that counts."""
    move_to(run.car, run.step, share * run.accepted_share)
    evaluate(run.car, run.load_guess)
    describe(run.car)


@kernel
def _height(car: Car, extreme: Extreme) -> float:
    return extreme.sign * cells(car)[extreme.row]


@kernel
def _height_at(context: tuple[RunState, Extreme], share: float) -> float:
    run, extreme = context
    _visit(run, share)
    return _height(run.car, extreme)


@kernel
def _speed_at(run: RunState, share: float) -> float:
    return value_at(run.step, SPEED, share * run.accepted_share)


@kernel
def _book(total: float, power: float, duration: float) -> float:
    return select(duration > 0.0, fma(power, duration, total), total)


@kernel
def _book_powers(run: RunState, duration: float) -> None:
    car, now, ledger = run.car, run.car.now, run.ledger
    v, omega = now.speed, now.wheel_speed
    brake, rolling = front_demands(car, now.front_load)
    front_rolling = now.front_force * v * rolling / (brake + rolling + TINY)
    rolling = rear_rolling_torque(car) * omega + front_rolling
    braking = now.rear_brake_torque * omega + now.front_force * v - front_rolling
    slipping = now.tire_force * fma(omega, car.vehicle.wheel_radius, -v)
    gearing = now.motor_torque * now.motor_speed - now.drive_power
    ledger.drive_work = _book(ledger.drive_work, now.drive_power, duration)
    ledger.potential_energy = _book(ledger.potential_energy, car.slope_force * v, duration)
    ledger.slip_loss = _book(ledger.slip_loss, slipping, duration)
    ledger.drag_loss = _book(ledger.drag_loss, now.drag_force * v, duration)
    ledger.rolling_loss = _book(ledger.rolling_loss, rolling, duration)
    ledger.brake_loss = _book(ledger.brake_loss, braking, duration)
    ledger.driveline_loss = _book(ledger.driveline_loss, gearing, duration)


@kernel
def kinetic_energy(run: RunState) -> float:
    v, omega = run.step.first[SPEED], run.step.first[WHEEL_SPEED]
    return 0.5 * (v * v / run.car.inverse_mass + omega * omega / run.car.inverse_inertia)


@kernel
def _sample_standstill(run: RunState, accepted: bool) -> None:
    """A spinning wheel's slip has a spike where the car turns round, too narrow for samples."""
    start, end = spread(0.0, run.accepted_share), spread(1.0, run.accepted_share)
    before, after = run.step.first[SPEED], _speed_at(run, end)
    turning = accepted & (before * after < 0.0)
    if any_of(turning):
        after = select(turning, after, 0.0)
        _visit(run, brent(_speed_at, run, start, before, end, after, 1e-14, 0.0)[0])
        for i in range(run.extreme_count):
            extreme = run.extremes[i]
            higher = maximum(_height(run.car, extreme), extreme.best)
            extreme.best = select(turning, higher, extreme.best)


@kernel
def measure(run: RunState, accepted: bool) -> None:
    duration = select(accepted, run.accepted_share * (run.step.end - run.step.start), 0.0)
    for node in range(len(SAMPLE_NODES)):
        _visit(run, spread(SAMPLE_NODES[node], run.accepted_share))
        for i in range(run.extreme_count):
            run.extremes[i].samples[node] = _height(run.car, run.extremes[i])
        if run.keeps_ledger and SAMPLE_WEIGHTS[node] > 0.0:
            _book_powers(run, SAMPLE_WEIGHTS[node] * duration)
    for i in range(run.extreme_count):
        extreme = run.extremes[i]
        floor = select(accepted, extreme.best, math.inf)
        _, height = maximise(_height_at, (run, extreme), SAMPLE_NODES, extreme.samples, floor)
        extreme.best = select(height > floor, height, extreme.best)
    _sample_standstill(run, accepted)
