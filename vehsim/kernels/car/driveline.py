"""From what is asked of the motor to the torque on the rear wheels."""

from ..jit import inlined_kernel, kernel
from ..lanes.maths import clip, sign
from ..lanes.primitives import copysign, fma, maximum, select
from .block import Car
from .driver import apply_brakes, driver_demand
from .motor import configured_demand, held_torque_limit, torque_limit
from .smooth import fade, reverse_share, saturation, within_slip

# rad/s: the clutch's friction turns round over the first, and it bites over the second.
CLUTCH_CREEP, BITING_RANGE = 0.5, 20.0
# s: the time constant with which a downshift's blip matches the engine's speed.
BLIP_TIME = 0.02


@inlined_kernel
def gearing_speed(car: Car) -> float:
    """ω_d: the speed at the gearing's output."""
    return car.state.gearing_speed if car.uses.shaft else car.state.wheel_speed


@inlined_kernel
def clutch_slip(car: Car) -> float:
    return fma(-car.ratio, gearing_speed(car), car.state.motor_speed)


@inlined_kernel
def _allowed(car: Car, torque: float) -> float:
    """The share of a torque that the traction control lets through."""
    if car.uses.traction_control:
        return within_slip(car.drive.traction_control, car.controlled_slip * sign(torque))
    return 1.0


@inlined_kernel
def _limited(car: Car, torque: float, limit: float, at_limit: float) -> tuple[float, float]:
    """A torque that follows the limit settles on this corner, which no difference may cross."""
    if not car.differencing:
        at_limit = select(abs(torque) >= limit, 1.0, 0.0)
    return select(at_limit > 0.0, limit * copysign(1.0, torque), torque), at_limit


@kernel
def _bite(car: Car) -> float:
    """A launching driver lets the clutch in only as the engine rises above the launch speed."""
    launch_speed = car.drive.clutch.launch_speed
    speed = maximum(car.state.motor_speed, car.ratio * gearing_speed(car))
    launching = (launch_speed > 0.0) & (car.held.gear == 1.0)
    return select(launching, 1.0 - fade((speed - launch_speed) * (1 / BITING_RANGE)), 1.0)


@kernel
def _clutched_command(car: Car, command: float, bite: float, limit: float) -> float:
    # An engine behind a clutch brakes only while it turns, so such a car has no reverse.
    turning = 1.0 - fade(car.state.motor_speed * (1 / BITING_RANGE))
    command = select(command < 0.0, command * bite * turning, command)
    if car.uses.gearbox:
        shortfall = -car.drive.motor_inertia * clutch_slip(car)
        if car.uses.lag:
            shortfall = fma(-car.state.lagged_torque, car.drive.time_constant, shortfall)
        blip = clip(shortfall * (1 / BLIP_TIME), 0.0, limit)
        command = select(car.held.shifting > 0.0, blip, command)
    return command


@kernel
def _through_clutch(car: Car, bite: float) -> float:
    clutch, slip = car.drive.clutch, clutch_slip(car)
    grip = clutch.capacity * clutch.engagement.now * bite * (1.0 - car.held.shifting)
    torque = grip * _allowed(car, slip) * saturation(slip * (1 / CLUTCH_CREEP))
    car.rate.motor_speed = (car.now.motor_torque - torque) * car.inverse_motor_inertia
    car.now.clutch_torque = torque
    return torque


@inlined_kernel
def _through_gearing(car: Car, torque: float) -> float:
    if not car.uses.efficiency:
        return car.ratio * torque
    # The loss follows the flow of power.
    driven_back = reverse_share(gearing_speed(car) * car.vehicle.wheel_radius * sign(torque))
    efficiency = car.drive.efficiency
    return car.ratio * torque * fma(car.inverse_efficiency - efficiency, driven_back, efficiency)


@kernel
def _through_shaft(car: Car) -> None:
    shaft, twisting = car.drive.shaft, car.state.gearing_speed - car.state.wheel_speed
    torque = car.now.shaft_torque = fma(shaft.stiffness, car.state.twist, shaft.damping * twisting)
    car.rate.twist = twisting
    car.rate.gearing_speed = (car.now.drive_torque - torque) * car.inverse_gearing_inertia


@kernel
def set_drive_torque(car: Car) -> None:
    now, bite = car.now, 1.0
    now.motor_speed = car.state.motor_speed if car.uses.clutch else car.ratio * gearing_speed(car)
    limit, request = car.drive.power_limit, car.drive.torque.now
    if car.uses.motor_limit:
        speed = now.motor_speed
        limit = held_torque_limit(car, speed) if car.uses.held_limit else torque_limit(car, speed)
        request = configured_demand(car, limit)
    if car.uses.driver:
        request = driver_demand(car, gearing_speed(car), limit)
    if car.uses.controller:
        car.demand = request
        if car.uses.held_torque:
            request, car.held_at_limit = _limited(car, car.held.torque, limit, car.held_at_limit)

    command = request * _allowed(car, request)
    if car.uses.clutch:
        bite = _bite(car)
        command = _clutched_command(car, command, bite, limit)
    if car.uses.driver:
        apply_brakes(car, command)

    now.motor_torque = command
    if car.uses.lag:
        car.rate.lagged_torque = (command - car.state.lagged_torque) / car.drive.time_constant
        now.motor_torque, car.lag_at_limit = _limited(
            car, car.state.lagged_torque, limit, car.lag_at_limit
        )
    torque = _through_clutch(car, bite) if car.uses.clutch else now.motor_torque
    now.drive_torque = _through_gearing(car, torque)
    if car.uses.shaft:
        _through_shaft(car)
