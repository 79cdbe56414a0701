"""The Jacobian of the car's rates.

The one source of the physics is differenced at fixed load, and the load's own change follows from
the implicit function theorem. Nothing is differenced across the root-find.
"""

from typing import Annotated

from ...declarations.block import Block
from ...declarations.states import CORE_STATES, MOST_STATES, POSITION, SPEED, WHEEL_SPEED
from ..car.block import Car
from ..car.loads import load_residual, residual_with
from ..car.motion import set_conditions, set_rates
from ..car.smooth import CREEP_SPEED, smooth_max_slope
from ..car.states import SIZES, Packed, rate_of, set_state, slot
from ..jit import inlined_kernel, kernel
from ..lanes.memory import cells
from ..lanes.primitives import copysign, fma, minimum, select
from ..tire.forces import depends_on_speed

RELATIVE_STEP, TYPICAL_SLIP = 1e-8, 0.1
# Inputs are nearly linear over a piece, so a longer step loses less to rounding.
SHARE_OF_PIECE = 1e-7
FEW_ULP = 1e-15


class Jacobian(Block):
    """Each column says how the rates of the coupled states change with one variable."""

    by_time: Packed
    by_state: Annotated[list[Packed], MOST_STATES]

    time: float
    state: Packed
    rate: Packed
    load: float
    force: float
    slip: float
    residual: float
    slope: float
    """How the residual falls with the load."""
    force_by_slip: float
    by_residual: Packed
    """What the load's response to a unit of residual does."""


@inlined_kernel
def coupled_count(car: Car) -> int:
    """x and φ only add up v and ω. The other states are coupled."""
    return car.state_count - 2


@inlined_kernel
def coupled(i: int) -> int:
    return SPEED if i == 0 else i + 2


@kernel
def _difference(
    car: Car, jacobian: Jacobian, column: list[float], step: float, new_tire: bool
) -> None:
    """Fill a column from the state to which the car was nudged.

    Unless the nudge has changed the tire itself, its force follows from its slip.
    """
    set_conditions(car)
    if new_tire:
        load_residual(car, jacobian.load)
    else:
        force = fma(jacobian.force_by_slip, car.tire_slip - jacobian.slip, jacobian.force)
        residual_with(car, jacobian.load, force)
    residual = car.residual - jacobian.residual
    set_rates(car)
    per_step = 1.0 / step
    for i in range(coupled_count(car)):
        n = coupled(i)
        change = rate_of(car, n) - jacobian.rate[n]
        column[n] = fma(residual, jacobian.by_residual[n], change) * per_step


@kernel
def _nudge(car: Car, name: int) -> None:
    """Move one state a little, and with it each speed that slips against it.

    The car moves along the line on which its slips hold still, where two large derivatives cancel.
    Differenced apart, their errors would not.
    """
    state, radius = car.state, car.vehicle.wheel_radius
    v, omega, gearing_speed = state.speed, state.wheel_speed, state.gearing_speed
    if name == SPEED:
        growth = smooth_max_slope(abs(v), car.slip.vxlow, car.slip.smoothing)
        state.speed = fma(RELATIVE_STEP, abs(v) + CREEP_SPEED, v)
        # A locked wheel does not follow, and its brake is too sharp to be nudged that far.
        rolling = minimum(1.0, fma(2.0 * radius, abs(omega), CREEP_SPEED) / (abs(v) + CREEP_SPEED))
        tread_change = rolling * fma(car.now.slip, copysign(growth, v), 1.0) * (state.speed - v)
        state.wheel_speed = omega + tread_change / radius
    elif name == WHEEL_SPEED:
        size = abs(omega) + fma(0.01, abs(v), CREEP_SPEED) / radius
        state.wheel_speed = fma(RELATIVE_STEP, size, omega)
    else:
        value = cells(state)[name]
        cells(state)[name] = value + fma(1e3 * FEW_ULP, abs(value), RELATIVE_STEP * SIZES[name])
    turn = state.wheel_speed - omega
    if car.uses.shaft:
        state.gearing_speed += turn
        turn = state.gearing_speed - gearing_speed
    if car.uses.clutch:
        state.motor_speed += car.ratio * turn


@kernel
def _moved(car: Car, jacobian: Jacobian, n: int) -> float:
    return cells(car.state)[slot(car, n)] - jacobian.state[n]


@inlined_kernel
def _in_turn(car: Car, turn: int) -> int:
    """The options' states, then ω, then v."""
    n = CORE_STATES + turn
    return n if n < car.state_count else WHEEL_SPEED if n == car.state_count else SPEED


@kernel
def _difference_states(car: Car, jacobian: Jacobian) -> None:
    """From the motor's end of the driveline to the road's, as a nudge takes that end along."""
    count = coupled_count(car)
    for turn in range(count):
        n = _in_turn(car, turn)
        set_state(car, jacobian.time, jacobian.state)
        _nudge(car, slot(car, n))
        column, step = jacobian.by_state[n], _moved(car, jacobian, n)
        _difference(car, jacobian, column, step, n == SPEED and depends_on_speed(car.tire))
        for earlier in range(turn):
            follower = _in_turn(car, earlier)
            share = -_moved(car, jacobian, follower) / step
            for i in range(count):
                row = coupled(i)
                column[row] = fma(share, jacobian.by_state[follower][row], column[row])


@kernel
def _difference_tire(car: Car, jacobian: Jacobian) -> None:
    load, slip = jacobian.load, jacobian.slip
    car.tire_slip = fma(RELATIVE_STEP, abs(slip) + TYPICAL_SLIP, slip)
    load_residual(car, load)
    jacobian.force_by_slip = (car.now.tire_force - jacobian.force) / (car.tire_slip - slip)
    car.tire_slip, heavier = slip, fma(RELATIVE_STEP, car.static_load, load)
    fall = jacobian.residual - load_residual(car, heavier)
    jacobian.slope = fall / (heavier - load)
    per_fall = select((load > 0.0) & (load < car.total_load), 1.0 / fall, 0.0)
    set_rates(car)
    for i in range(coupled_count(car)):
        n = coupled(i)
        jacobian.by_residual[n] = (rate_of(car, n) - jacobian.rate[n]) * per_fall


@kernel
def linearise(car: Car, jacobian: Jacobian) -> None:
    """Fill in the Jacobian, straight after `evaluate`."""
    t, x = car.time, car.state.position
    jacobian.time, jacobian.load, jacobian.residual = t, car.now.rear_load, car.residual
    jacobian.force, jacobian.slip = car.now.tire_force, car.tire_slip
    for n in range(car.state_count):
        jacobian.state[n], jacobian.rate[n] = cells(car.state)[slot(car, n)], rate_of(car, n)
    _difference_tire(car, jacobian)
    car.differencing = 1
    _difference_states(car, jacobian)
    car.differencing = 0
    tire_varies = car.uses.varying_tire or car.uses.slip_angle
    if car.uses.time:
        moved = t + fma(SHARE_OF_PIECE, car.pieces.shortest_time, FEW_ULP * abs(t))
        set_state(car, moved, jacobian.state)
        _difference(car, jacobian, jacobian.by_time, moved - t, tire_varies)
    if car.uses.distance:
        set_state(car, t, jacobian.state)
        length = minimum(1.0, car.pieces.ahead - car.pieces.behind)
        car.state.position += fma(SHARE_OF_PIECE, length, FEW_ULP * abs(x))
        _difference(car, jacobian, jacobian.by_state[POSITION], car.state.position - x, tire_varies)
