"""A driver who looks a moment ahead along a target speed, and has no state."""

from ..jit import kernel
from ..lanes.maths import clip
from ..lanes.primitives import fma, maximum, minimum, select
from .block import Car
from .road import running_resistance
from .smooth import ROLLING_SPEED, fade


@kernel
def driver_demand(car: Car, gearing_speed: float, limit: float) -> float:
    """The motor torque that would reach the previewed speed on time."""
    driver, radius, efficiency = car.driver, car.vehicle.wheel_radius, car.drive.efficiency
    acceleration = (driver.speed.now - car.state.speed) / driver.preview
    wanted = radius * fma(car.effective_mass, acceleration, running_resistance(car))
    car.wanted_torque = wanted
    regen = driver.regen * fade(1.0 - gearing_speed * radius * (1 / ROLLING_SPEED))
    share = select(wanted < 0.0, regen * efficiency, car.inverse_efficiency)
    return clip(wanted * share / car.ratio, -limit, limit)


@kernel
def apply_brakes(car: Car, motor_command: float) -> None:
    """The friction brakes make up what the motor does not."""
    regenerated = minimum(motor_command, 0.0) * car.ratio * car.inverse_efficiency
    friction = maximum(0.0, regenerated - car.wanted_torque)
    car.brakes.front_torque.now = friction * car.driver.front_brake_share
    car.brakes.rear_torque.now = friction - car.brakes.front_torque.now
