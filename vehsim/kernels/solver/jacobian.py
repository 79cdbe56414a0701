"""The Jacobian of the car's accelerations.

The one source of the physics is differenced at fixed load, and the load's own change follows from
the implicit function theorem. Nothing is differenced across the root-find.
"""

from ...declarations.block import Block
from ..car.block import Car
from ..car.loads import load_residual
from ..car.motion import accelerations, set_conditions
from ..car.smooth import CREEP_SPEED, smooth_max_slope
from ..jit import kernel
from ..lanes.primitives import copysign, fma, minimum, select

RELATIVE_STEP = 1e-8
# Outputs are nearly linear over a piece, so a longer step loses less to rounding.
SHARE_OF_PIECE = 1e-7
FEW_ULP = 1e-15


class Gradient(Block):
    """How dv/dt and dω/dt change with one variable."""

    body: float
    wheel: float


class Jacobian(Block):
    time: Gradient
    position: Gradient
    speed: Gradient
    wheel_speed: Gradient

    load: float
    residual: float
    at_root: Gradient
    per_residual: Gradient
    """What the load's response to a unit of residual does."""


@kernel
def _difference(
    car: Car, jacobian: Jacobian, gradient: Gradient, moved: tuple[float, ...], step: float
) -> None:
    set_conditions(car, moved[0], moved[1], moved[2], moved[3])
    residual = load_residual(car, jacobian.load) - jacobian.residual
    body, wheel = accelerations(car)
    at_root, per_residual, per_step = jacobian.at_root, jacobian.per_residual, 1.0 / step
    gradient.body = fma(residual, per_residual.body, body - at_root.body) * per_step
    gradient.wheel = fma(residual, per_residual.wheel, wheel - at_root.wheel) * per_step


@kernel
def _difference_speeds(
    car: Car, jacobian: Jacobian, t: float, x: float, v: float, omega: float
) -> None:
    """Along ω, and along the line on which slip holds still.

    The car moves along that line, where the two large derivatives cancel. Differenced apart, their
    errors would not.
    """
    radius, by_speed, by_wheel = car.vehicle.wheel_radius, jacobian.speed, jacobian.wheel_speed
    growth = smooth_max_slope(abs(v), car.slip.vxlow, car.slip.smoothing)
    faster = fma(RELATIVE_STEP, abs(v) + CREEP_SPEED, v)
    # A locked wheel does not follow, and its brake is too sharp to be nudged that far.
    rolling = minimum(1.0, fma(2.0 * radius, abs(omega), CREEP_SPEED) / (abs(v) + CREEP_SPEED))
    tread_change = rolling * fma(car.now.slip, copysign(growth, v), 1.0) * (faster - v)
    following = omega + tread_change / radius
    spun = fma(RELATIVE_STEP, abs(omega) + fma(0.01, abs(v), CREEP_SPEED) / radius, omega)
    _difference(car, jacobian, by_wheel, (t, x, v, spun), spun - omega)
    _difference(car, jacobian, by_speed, (t, x, faster, following), faster - v)
    wheel_share = (omega - following) / (faster - v)
    by_speed.body = fma(wheel_share, by_wheel.body, by_speed.body)
    by_speed.wheel = fma(wheel_share, by_wheel.wheel, by_speed.wheel)


@kernel
def linearise(car: Car, jacobian: Jacobian, t: float, x: float, v: float, omega: float) -> None:
    """Fill in the Jacobian, straight after `evaluate` at the same point."""
    load, at_root = car.now.rear_load, jacobian.at_root
    jacobian.load, jacobian.residual = load, car.residual
    at_root.body, at_root.wheel = car.now.acceleration, car.now.wheel_acceleration

    grounded = (load > 0.0) & (load < car.total_load)
    fall = jacobian.residual - load_residual(car, fma(RELATIVE_STEP, car.static_load, load))
    per_fall = select(grounded, 1.0 / fall, 0.0)
    body, wheel = accelerations(car)
    jacobian.per_residual.body = (body - at_root.body) * per_fall
    jacobian.per_residual.wheel = (wheel - at_root.wheel) * per_fall

    _difference_speeds(car, jacobian, t, x, v, omega)
    if car.uses.time:
        moved = t + fma(SHARE_OF_PIECE, car.pieces.shortest_time, FEW_ULP * abs(t))
        _difference(car, jacobian, jacobian.time, (moved, x, v, omega), moved - t)
    if car.uses.distance:
        length = minimum(1.0, car.pieces.ahead - car.pieces.behind)
        moved = x + fma(SHARE_OF_PIECE, length, FEW_ULP * abs(x))
        _difference(car, jacobian, jacobian.position, (t, moved, v, omega), moved - x)
