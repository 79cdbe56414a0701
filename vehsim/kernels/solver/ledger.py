"""Energies, and times spent in some condition, added up along each step.

The tire's force is the one that the solution's own acceleration implies, so no load root is needed.
"""

from ...declarations.outputs import Durations
from ...declarations.states import SPEED
from ..car.block import Car
from ..car.brakes import rear_rolling_torque
from ..car.driveline import CLUTCH_CREEP, clutch_slip, gearing_speed
from ..car.motion import describe_drive, infer_forces, set_conditions
from ..car.slip import sliding_speed
from ..car.smooth import ROLLING_SPEED
from ..jit import inlined_kernel, kernel
from ..lanes.maths import TINY, clip
from ..lanes.memory import cells, rows_in
from ..lanes.primitives import any_of, fma, maximum, minimum, select, spread
from ..tire.forces import past_peak
from .block import SAMPLE_NODES, SAMPLE_WEIGHTS, RunState
from .step import move_to, slope_at

DURATION_ROWS = rows_in(Durations)
# A clutch slips once it is this near to all that it can pass, while it passes anything much.
SLIPPING_SPEED, SLIPPING_SHARE = 4 * CLUTCH_CREEP, 0.01
MAP_PARTS, FINE_RTOL = 6.0, 1e-5


@inlined_kernel
def _book(total: float, power: float, duration: float) -> float:
    return select(duration > 0.0, fma(power, duration, total), total)


@kernel
def _book_drive(run: RunState, duration: float) -> None:
    car, now, ledger = run.car, run.car.now, run.ledger
    describe_drive(car)
    motor = now.motor_torque * now.motor_speed
    work = now.drive_power
    if car.uses.clutch:
        rubbing = now.clutch_torque * clutch_slip(car)
        ledger.clutch_loss = _book(ledger.clutch_loss, rubbing, duration)
        work += motor - now.clutch_torque * car.ratio * gearing_speed(car)
    ledger.driving_work = _book(ledger.driving_work, maximum(motor, 0.0), duration)
    ledger.regenerating_work = _book(ledger.regenerating_work, maximum(-motor, 0.0), duration)
    ledger.drive_work = _book(ledger.drive_work, work, duration)
    ledger.driveline_loss = _book(ledger.driveline_loss, motor - work, duration)
    if car.uses.shaft:
        damping = car.drive.shaft.damping * car.rate.twist * car.rate.twist
        ledger.shaft_loss = _book(ledger.shaft_loss, damping, duration)
    if car.uses.battery:
        power = now.battery_power
        ledger.battery_energy = _book(ledger.battery_energy, power, duration)
        ledger.regenerated_energy = _book(ledger.regenerated_energy, maximum(-power, 0.0), duration)
        heating = power - car.battery.auxiliary_power - motor
        ledger.motor_loss = _book(ledger.motor_loss, heating, duration)
        drawn = car.battery.auxiliary_power
        ledger.auxiliary_energy = _book(ledger.auxiliary_energy, drawn, duration)


@kernel
def _book_road(run: RunState, duration: float) -> None:
    car, now, ledger = run.car, run.car.now, run.ledger
    v, omega = car.state.speed, car.state.wheel_speed
    asked = car.vehicle.rolling_resistance * (car.total_load - now.rear_load)
    front_rolling = now.front_force * v * asked / (car.front_brake_force + asked + TINY)
    rolling = rear_rolling_torque(car) * omega + front_rolling + car.coasting_friction * v
    braking = now.rear_brake_torque * omega + now.front_force * v - front_rolling
    ledger.potential_energy = _book(ledger.potential_energy, car.slope_force * v, duration)
    ledger.slip_loss = _book(ledger.slip_loss, now.tire_force * sliding_speed(car), duration)
    ledger.drag_loss = _book(ledger.drag_loss, now.drag_force * v, duration)
    ledger.rolling_loss = _book(ledger.rolling_loss, rolling, duration)
    ledger.brake_loss = _book(ledger.brake_loss, braking, duration)


@kernel
def book_stores(run: RunState, sign: float) -> None:
    """Add what the car holds in motion and in twist, with a sign for the start or the end."""
    car, state, ledger = run.car, run.car.state, run.ledger
    v, omega = state.speed, state.wheel_speed
    twice = v * v * car.moving_mass + omega * omega / car.inverse_inertia
    if car.uses.clutch:
        twice += state.motor_speed * state.motor_speed * car.drive.motor_inertia
    if car.uses.shaft:
        twice += state.gearing_speed * state.gearing_speed / car.inverse_gearing_inertia
        spring = car.drive.shaft.stiffness * state.twist * state.twist
        ledger.potential_energy += 0.5 * sign * spring
    ledger.kinetic_energy += 0.5 * sign * twice


@kernel
def _set_margins(car: Car, margins: Durations) -> None:
    """Each is above 0 while its condition holds."""
    beyond = past_peak(car.tire, car.now.rear_load * car.per_tire, car.tire_slip)
    margins.past_peak_time = minimum(beyond, abs(sliding_speed(car)) - ROLLING_SPEED)
    margins.limiter_time = abs(car.now.motor_speed) - car.last_curve_speed
    if car.uses.clutch:
        share = abs(car.now.clutch_torque) / car.drive.clutch.capacity - SLIPPING_SHARE
        margins.clutch_slip_time = minimum(abs(clutch_slip(car)) - SLIPPING_SPEED, 100.0 * share)


@kernel
def _book_durations(run: RunState, interval: float) -> None:
    """For the time since the last sample, over which each margin is taken as linear."""
    _set_margins(run.car, run.condition_margins)
    for i in range(DURATION_ROWS):
        before, after = cells(run.earlier_margins)[i], cells(run.condition_margins)[i]
        share = clip(maximum(before, after) / (abs(after - before) + TINY), 0.0, 1.0)
        cells(run.durations)[i] = _book(cells(run.durations)[i], share, interval)
        cells(run.earlier_margins)[i] = after


@kernel
def _book_stretch(run: RunState, start: float, share: float, accepted: bool) -> None:
    """Book a share of the step, from a θ on."""
    car, step = run.car, run.step
    length = step.end - step.start
    duration = select(accepted, share * length, 0.0)
    for node in range(len(SAMPLE_NODES)):
        weight, theta = SAMPLE_WEIGHTS[node], fma(SAMPLE_NODES[node], share, start)
        if weight == 0.0 and not run.keeps_durations:
            continue
        move_to(car, step, theta)
        set_conditions(car)
        if run.keeps_road_ledger or run.keeps_durations:
            infer_forces(car, slope_at(step, SPEED, theta) / length)
        if run.keeps_drive_ledger:
            _book_drive(run, weight * duration)
        if run.keeps_road_ledger:
            _book_road(run, weight * duration)
        if run.keeps_durations:
            _book_durations(run, (SAMPLE_NODES[node] - SAMPLE_NODES[max(node - 1, 0)]) * duration)


@kernel
def book_step(run: RunState, accepted: bool) -> None:
    """The solver does not see an efficiency map's corners, so with one a step is taken in parts."""
    car, parts = run.car, spread(1.0, run.accepted_share)
    if car.uses.battery and car.battery.motor_efficiency.speed_count:
        parts = select(car.solver.rtol < FINE_RTOL, MAP_PARTS, parts)
    share, part = run.accepted_share / parts, 0.0
    while any_of(part < parts):
        _book_stretch(run, part * share, share, accepted & (part < parts))
        part += 1.0
