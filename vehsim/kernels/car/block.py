"""A car as the kernels hold it."""

from typing import Annotated

from ...declarations.block import Block, declared
from ...declarations.outputs import Outputs
from ...declarations.parameters import Input, Parameters
from ...declarations.states import MOST_STATES, State
from ..lanes.memory import member
from ..tire.block import TireBlock

MOST_VARYING = sum(annotation is Input for _, annotation, _ in declared(Parameters))


class Uses(Block):
    """Which options a batch has. Each is an exact no-op at its neutral value."""

    time: bool
    distance: bool
    varying_tire: bool
    varying_grade: bool
    slip_limits: bool
    slip_angle: bool
    aero: bool
    motor_limit: bool
    torque_curve: bool
    throttle: bool
    traction_control: bool
    efficiency: bool
    front_resistance: bool
    rear_resistance: bool
    anti_lock: bool


class Pieces(Block):
    """The stretch of time and road over which every signal is smooth."""

    next_time: float
    shortest_time: float
    behind: float
    ahead: float


class Car(Parameters):
    """A car's parameters, values derived from them, and all that holds at one moment."""

    tire: TireBlock
    uses: Uses
    varying_count: int
    varying_rows: Annotated[list[int], MOST_VARYING]
    """Where the signals that vary with time or distance are."""
    state_count: int
    state_slots: Annotated[list[int], MOST_STATES]
    pieces: Pieces
    horizon: float
    """A time at which a step must end, besides the knots."""

    transfer: float
    """h/l."""
    per_tire: float
    inverse_mass: float
    inverse_inertia: float
    overshoot: float
    normal_weight: float
    slope_force: float

    time: float
    state: State
    rate: State
    now: Outputs
    tire_slip: float
    total_load: float
    static_load: float
    """The rear load with no load transfer."""
    front_sign: float
    rear_sign: float
    overrun: float
    """Slip along the motion, faded out at rest."""
    residual: float
    root_calls: float
    least_load: float
    """The least load on either axle since it was last cleared."""


input_at = member(Input)
