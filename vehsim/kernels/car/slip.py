"""The rear tire's slip: as it is, as the tire feels it, and as the traction control reads it."""

from ..jit import kernel
from ..lanes.primitives import fma, maximum
from ..tire.block import BRUSH
from .block import Car
from .smooth import ROLLING_SPEED, moving, reverse_share, smooth_max

# The carcass slip at which the relaxation length has halved. That bounds its wind-up at rest.
SLIDING_SLIP = 0.1


@kernel
def _relax(car: Car, speed: float) -> None:
    """A carcass spring and damper, in series with the contact patch."""
    carcass, tire = car.state.carcass_slip, car.tire
    shortening = fma(carcass, carcass * (1 / (SLIDING_SLIP * SLIDING_SLIP)), 1.0)
    length = tire.relaxation_length / shortening
    rate = speed * (car.now.slip - carcass) / fma(speed, tire.damping_time, length)
    car.rate.carcass_slip = rate
    car.felt_slip = car.tire_slip = fma(tire.damping_time, rate, carcass)


@kernel
def sliding_speed(car: Car) -> float:
    return fma(car.state.wheel_speed, car.vehicle.wheel_radius, -car.state.speed)


@kernel
def set_slip(car: Car) -> None:
    v, slip, sliding = car.state.speed, car.slip, sliding_speed(car)
    speed = smooth_max(abs(v), slip.vxlow, slip.smoothing)
    car.now.slip = car.tire_slip = car.controlled_slip = sliding / speed
    if car.uses.extra_states and car.uses.traction_control:
        # Acting through a lag or a spring, the control would chatter on the true slip at rest.
        least = maximum(ROLLING_SPEED, slip.vxlow)
        car.controlled_slip = sliding / smooth_max(abs(v), least, slip.smoothing)
    if car.uses.relaxation:
        _relax(car, speed)
    if car.uses.slip_limits:
        above_least = smooth_max(car.tire_slip, slip.min, slip.smoothing)
        car.tire_slip = -smooth_max(-above_least, -slip.max, slip.smoothing)
    if car.tire.has_shifts:
        car.tire.shift_scale = moving(v)
    if car.tire.kind == BRUSH:
        car.tire.heading = 1.0 - 2.0 * reverse_share(v)
