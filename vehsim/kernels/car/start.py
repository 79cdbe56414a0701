"""A car before its run: what follows from its parameters, and its state at time 0."""

import math

from ...declarations.states import MOST_STATES
from ..jit import kernel
from ..lanes.memory import cells
from .battery import forget_patch
from .block import Car, input_at
from .controller import copy_cells
from .gearbox import set_gear, starting_gear
from .loads import prepare_search
from .motion import set_tire
from .road import set_weight


@kernel
def prepare_car(car: Car) -> None:
    """Work out what follows from the parameters alone, and forget the last case."""
    vehicle, radius = car.vehicle, car.vehicle.wheel_radius
    car.transfer = vehicle.com_height / vehicle.wheelbase
    car.per_tire, car.inverse_radius = 1.0 / car.tire.count, 1.0 / radius
    car.moving_mass = vehicle.mass + vehicle.front_inertia / (radius * radius)
    car.inverse_mass, car.inverse_efficiency = 1.0 / car.moving_mass, 1.0 / car.drive.efficiency
    for i in range(car.varying_count):
        signal = input_at(car, car.varying_rows[i])
        signal.low = signal.high = signal.now = 0.0
    if car.uses.clutch:
        car.inverse_motor_inertia = 1.0 / car.drive.motor_inertia
    if car.uses.driver:
        car.driver.speed.lead = car.driver.preview
    if car.uses.battery:
        forget_patch(car.working_patch)
        forget_patch(car.limiting_patch)
    car.held.gear, car.limit_piece.low = 1.0, math.inf
    set_gear(car)
    set_tire(car)
    set_weight(car)
    prepare_search(car)


@kernel
def _given(value: float, otherwise: float) -> float:
    return otherwise if math.isnan(value) else value


@kernel
def start_car(car: Car) -> None:
    """Set one lane's state and held values. Each that is not named here starts at 0."""
    initial, state, held = car.initial, car.state, car.held
    prepare_car(car)
    for i in range(MOST_STATES):
        cells(state)[i] = 0.0
    state.position, state.speed = 0.0 - initial.rollout, initial.speed
    state.wheel_speed = _given(initial.wheel_speed, initial.speed / car.vehicle.wheel_radius)
    state.gearing_speed = state.wheel_speed
    if car.uses.gearbox:
        held.gear = _given(initial.gear, starting_gear(car))
        held.shifting = held.shift_end = 0.0
        set_gear(car)
    if car.uses.clutch:
        turning, launch_speed = car.ratio * state.wheel_speed, car.drive.clutch.launch_speed
        usual = max(turning, launch_speed) if launch_speed > 0.0 else turning
        state.motor_speed = _given(initial.motor_speed, usual)
    if car.uses.controller:
        held.samples = held.torque = held.rear_brake = 0.0
        copy_cells(car, car.law.starts)
